#include "process/key_errors.h"

#include "base/date.h"
#include "base/text.h"
#include "data/key_index.h"

namespace ck::process {
namespace {

using Reaction = star::ErrorPolicy::Reaction;

/// Reported errors past this number get no warning of their own.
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

std::string describe_value(const Value& value) {
  return value.is_null() ? "NULL" : format("'{}'", made_visible(format("{:.200}", data::display_text(value))));
}

std::string describe_row(const std::string& table, std::span<const star::Item> items, std::span<const ColumnView> keys,
                         std::size_t row) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < items.size(); ++i) {
    parts.push_back(format("column '{}', value {}", items[i].column, describe_value(keys[i].value(row))));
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

KeyErrors::KeyErrors(const star::ErrorPolicy& policy, const Job& job, const std::string& log_folder, std::string object)
    : policy_(policy), job_(job), object_(std::move(object)) {
  if (!policy.log_file.empty()) log_.emplace(log_folder, policy.log_file, object_);
}

std::string_view KeyErrors::outcome_of(Fault fault) const {
  if (fault == Fault::Duplicate) return "The second row was ignored.";
  return discards(fault) ? "The row was discarded." : "The row was sent to the unknown member.";
}

void KeyErrors::warn(const std::string& message, std::string_view outcome) const {
  job_.emit(
      {.object = object_, .text = format("{} It was met in {}. {}", message, object_, outcome), .key_error = true});
}

void KeyErrors::stop(Fault fault, const std::string& message, bool at_limit) {
  constexpr std::string_view kOutcome = "Processing stopped.";
  const std::string cause = at_limit ? format("The limit of {} key errors is used up. ", policy_.limit) : "";
  failure_.emplace(ErrorKind::Key, format("{} {}{}", message, cause, remedy(fault)));
  warn(message, kOutcome);
  if (log_) {
    log_->add(message, kOutcome);
    log_->flush();
  }
  throw Error(*failure_);
}

void KeyErrors::report(Fault fault, const std::function<std::string()>& message, std::string_view outcome) {
  const Reaction reaction = reaction_to(fault, policy_);
  const std::scoped_lock lock(mutex_);
  if (failure_) throw Error(*failure_);
  if (fault == Fault::Duplicate) ++duplicate_keys_;
  if (example_.empty()) example_ = message();
  if (reaction == Reaction::Ignore) return;
  if (reaction == Reaction::ReportAndStop) stop(fault, message(), false);
  if (policy_.limit >= 0 && reported_ >= policy_.limit) {
    if (policy_.stop_at_limit) stop(fault, message(), true);
    return;
  }
  const bool warns = ++reported_ <= kMaxWarnings;
  const bool logs = log_ && !log_->is_full();
  if (log_ && !logs) ++unlogged_;
  if (!warns && !logs) return;
  const std::string text = message();
  if (outcome.empty()) outcome = outcome_of(fault);
  if (warns) warn(text, outcome);
  if (logs) log_->add(text, outcome);
}

void KeyErrors::note_discarded(std::uint64_t rows, const std::string& example) {
  const std::scoped_lock lock(mutex_);
  discarded_rows += rows;
  if (example_.empty()) example_ = example;
}

data::Report KeyErrors::finish(std::uint64_t rows) {
  std::string note;
  if (log_ && reported_ > 0) note = format(" See the key error log '{}'.", log_->name());
  if (log_ && unlogged_ > 0) {
    const std::string cut = format("The log takes at most {} MiB from one load, so {}.",
                                   KeyErrorLog::kMaxObjectBytes >> 20, counted(unlogged_, "more error", "left out"));
    log_->add(cut, "");
    note += " " + cut;
  }
  if (log_) log_->flush();
  std::vector<std::string> parts;
  if (discarded_rows > 0) parts.push_back(counted(discarded_rows, "row", "discarded"));
  if (unknown_rows > 0) parts.push_back(counted(unknown_rows, "row", "sent to the unknown member"));
  if (orphans > 0) parts.push_back(counted(orphans, "member", "moved to the top level"));
  if (duplicate_keys_ > 0) parts.push_back(counted(duplicate_keys_, "duplicate key", "ignored"));
  if (!parts.empty()) {
    job_.emit({Event::Kind::Warning, object_,
               format("In {}, {}. The first: {}{}", object_, join(parts, " and "), example_, note)});
  }
  return {.processed_at = now_utc(),
          .rows = rows,
          .discarded_rows = discarded_rows,
          .unknown_rows = unknown_rows,
          .duplicate_keys = duplicate_keys_};
}

}  // namespace ck::process
