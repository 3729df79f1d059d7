#include "process/key_errors.h"

#include "base/date.h"
#include "base/text.h"
#include "data/key_index.h"

namespace ck::process {
namespace {

using Reaction = star::ErrorPolicy::Reaction;

/// Reported errors past this number are only counted.
constexpr std::int64_t kMaxWarnings = 20;

Reaction reaction_to(Fault fault, const star::ErrorPolicy& policy) {
  switch (fault) {
    case Fault::NotFound: return policy.key_not_found;
    case Fault::Duplicate: return policy.key_duplicate;
    case Fault::NullToUnknown: return policy.null_converted_to_unknown;
    default: return policy.null_not_allowed;
  }
}

std::string_view remedy(Fault fault) {
  switch (fault) {
    case Fault::NotFound:
      return "Add the member and process the dimension, or allow KeyNotFound in the ErrorConfiguration.";
    case Fault::Duplicate: return "Correct the source, or add columns to the attribute's key until it is unique.";
    default: return "Correct the source, or change the key's NullProcessing or the ErrorConfiguration.";
  }
}

std::string counted(std::uint64_t count, std::string_view noun, std::string_view outcome) {
  return format("{} {}{} {}", count, noun, count == 1 ? " was" : "s were", outcome);
}

}  // namespace

Fault null_fault(std::span<const star::Item> items, std::span<const ColumnView> keys, std::size_t row) {
  Fault fault = Fault::None;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!keys[i].is_null(row)) continue;
    if (items[i].nulls == star::NullProcessing::Error) return Fault::NullNotAllowed;
    if (items[i].nulls == star::NullProcessing::UnknownMember) fault = Fault::NullToUnknown;
  }
  return fault;
}

std::string describe_row(const std::string& table, std::span<const star::Item> items, std::span<const ColumnView> keys,
                         std::size_t row) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string value =
        keys[i].is_null(row) ? "null" : format("'{:.200}'", data::display_text(keys[i].value(row)));
    parts.push_back(format("column '{}', value {}", items[i].column, value));
  }
  return format("table '{}', {}", table, join(parts, "; "));
}

std::string describe(Fault fault, const std::string& table, std::span<const star::Item> items,
                     std::span<const ColumnView> keys, std::size_t row, const star::Dimension& dimension,
                     star::AttributeId attribute) {
  const std::string place = describe_row(table, items, keys, row);
  const std::string target =
      format("attribute '{}' of dimension '{}'", dimension.attributes[attribute].name, dimension.name);
  switch (fault) {
    case Fault::NotFound: return format("Key not found: {} is no member of {}.", place, target);
    case Fault::Duplicate:
      return format("Duplicate key: {} has more than one name, value or parent in {}.", place, target);
    case Fault::NullToUnknown: return format("Null key converted to the unknown member: {}, for {}.", place, target);
    default: return format("Null key not allowed: {}, for {}.", place, target);
  }
}

void KeyErrors::report(Fault fault, const std::function<std::string()>& message) {
  const Reaction reaction = reaction_to(fault, policy_);
  const std::scoped_lock lock(mutex_);
  if (fault == Fault::Duplicate) ++duplicate_keys_;
  if (example_.empty()) example_ = message();
  if (reaction == Reaction::Ignore) return;
  const bool over_limit = ++reported_ > policy_.limit && policy_.limit >= 0;
  if (reaction == Reaction::ReportAndStop) fail(ErrorKind::Key, "{} {}", message(), remedy(fault));
  if (over_limit && policy_.stop_at_limit) {
    fail(ErrorKind::Key, "{} The limit of {} key errors is used up. {}", message(), policy_.limit, remedy(fault));
  }
  if (!over_limit && reported_ <= kMaxWarnings) job_.emit({.kind = Event::Kind::Warning, .text = message()});
}

void KeyErrors::note_discarded(std::uint64_t rows, const std::string& example) {
  const std::scoped_lock lock(mutex_);
  discarded_rows += rows;
  if (example_.empty()) example_ = example;
}

data::Report KeyErrors::finish(std::uint64_t rows) const {
  std::vector<std::string> parts;
  if (discarded_rows > 0) parts.push_back(counted(discarded_rows, "row", "discarded"));
  if (unknown_rows > 0) parts.push_back(counted(unknown_rows, "row", "sent to the unknown member"));
  if (orphans > 0) parts.push_back(counted(orphans, "member", "moved to the top level"));
  if (duplicate_keys_ > 0) parts.push_back(counted(duplicate_keys_, "duplicate key", "ignored"));
  if (!parts.empty()) {
    job_.emit(
        {Event::Kind::Warning, object_, format("In {}, {}. The first: {}", object_, join(parts, " and "), example_)});
  }
  return {.processed_at = now_utc(),
          .rows = rows,
          .discarded_rows = discarded_rows,
          .unknown_rows = unknown_rows,
          .duplicate_keys = duplicate_keys_};
}

}  // namespace ck::process
