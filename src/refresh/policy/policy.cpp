#include "refresh/policy/policy.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/tabular/object.h"

namespace ck::refresh::policy {
namespace {

using Method = Policy::Method;

/// 1 January 1971. Earlier dates are usually stand-ins for none: 1753, 1899, 1900, and the zero of Unix time.
constexpr Day kFirstDay = 365;
constexpr Age kAhead{1, Grain::Year};

std::string read_text(const json::Value& value) {
  std::string text(trim(value.lines()));
  if (text.empty()) value.reject("'{}' must not be empty.", value.name);
  return text;
}

Grain read_grain(const json::Value& value) {
  if (const auto grain = parse_grain(value.string())) return *grain;
  value.reject("'{}' is '{:.100}', but it must be day, month, quarter or year.", value.name, value.string());
}

Age read_age(const json::Value& value) {
  if (const auto age = parse_age(value.text)) return *age;
  value.reject("'{}' is '{:.100}'. Write it as in \"7 days\", \"3 months\", \"2 quarters\" or \"5 years\".", value.name,
               value.text);
}

Day read_day(const json::Value& value) {
  if (const auto moment = parse_iso(trim(value.string()))) return day_of(*moment);
  value.reject("'{}' is '{:.100}'. Write it as in 2015-01-01.", value.name, value.string());
}

void read_method(const json::Value& value, Policy& policy) {
  constexpr std::pair<std::string_view, Method> kMethods[] = {
      {"poll", Method::Poll}, {"rowVersion", Method::RowVersion}, {"watermark", Method::Watermark}};
  for (const auto& [name, method] : kMethods) {
    const json::Value* witness = value.find(name);
    if (witness == nullptr) continue;
    if (policy.method != Method::Fingerprint) witness->reject("give only one of poll, rowVersion and watermark.");
    policy.method = method;
    policy.witness = read_text(*witness);
  }
}

Policy read_rolling(const tmsl::Object& object) {
  const auto read = [&](const std::string& prefix, std::int64_t least) {
    const std::string given = format("{} {}", object.integer(prefix + "Periods"), object.text(prefix + "Granularity"));
    const std::optional<Age> age = parse_age(given);
    if (object.has(prefix + "Granularity") && age && age->count >= least) return *age;
    fail(ErrorKind::Invalid, "It needs a {0}Granularity of day, month, quarter or year, and {0}Periods of {1} or more.",
         prefix, least);
  };
  const Age window = read("rollingWindow", 0);
  const Age increment = read("incremental", 1);
  if (trim(object.text("sourceExpression")).empty()) fail(ErrorKind::Invalid, "It has no sourceExpression.");
  const Age recent{increment.count - 1, increment.unit};
  const std::string_view poll = trim(object.text("pollingExpression"));
  return {.is_rolling = true,
          .is_hybrid = object.text("mode") == "hybrid",
          .offset = static_cast<int>(
              std::clamp<std::int64_t>(object.integer("incrementalPeriodsOffset"), INT32_MIN, INT32_MAX)),
          .by = increment.unit,
          .merge_after = recent,
          .merge_into = window.unit,
          .keep = window,
          .query = std::string(object.text("sourceExpression")),
          .look_back = recent,
          .method = poll.empty() ? Method::Fingerprint : Method::Poll,
          .witness = std::string(poll)};
}

/// The day from which its ages count.
Day head_of(const Policy& policy, Day today) {
  return policy.offset == 0 ? today : shifted(today, *policy.by, policy.offset);
}

}  // namespace

Horizon Policy::horizon(Day today) const {
  const Day head = head_of(*this, today);
  const Day merge = merge_after ? merge_after->start_before(head) : INT32_MIN;
  if (is_rolling) {
    const Day first = std::min(keep->start_before(head), merge);
    return {{first, shifted(head, *by, 1)}, {INT32_MIN, first}, merge};
  }
  const Day first = shifted(from.value_or(kFirstDay), *by, 0);
  const Day end = shifted(ahead.value_or(kAhead).end_after(head) - 1, *by, 1);
  if (!keep) return {{first, end}, {}, merge};
  const Day floor = shifted(keep->start_before(head), *by, 0);
  return {{std::max(first, floor), end}, {std::min(first, kFirstDay), floor}, merge};
}

std::optional<Day> Policy::window_start(Day today) const {
  return look_back ? std::optional(look_back->start_before(head_of(*this, today))) : std::nullopt;
}

std::string Policy::name_of(Span span) const {
  if (!grain_of(span)) return format("{} to {}", to_iso(span.from), to_iso(span.to - 1));
  const Civil first = to_civil(moment_of(span.from));
  const int quarter = (first.month + 2) / 3;
  const std::string rolling = format("{:04}Q{}{:02}{:02}", first.year, quarter, first.month, first.day);
  switch (grain_of(span).value()) {
    case Grain::Year: return rolling.substr(0, 4);
    case Grain::Quarter: return is_rolling ? rolling.substr(0, 6) : format("{:04}-Q{}", first.year, quarter);
    case Grain::Month: return is_rolling ? rolling.substr(0, 8) : to_iso(span.from).substr(0, 7);
    default: return is_rolling ? rolling : to_iso(span.from);
  }
}

std::vector<std::string> Policy::describe() const {
  std::vector<std::string> phrases;
  if (by) phrases.push_back(format("by {}{}", to_string(*by), is_rolling ? "" : format(" of '{}'", column)));
  if (by && merge_after) {
    phrases.push_back(
        format("merged up to {}s after {}", to_string(merge_into.value_or(Grain::Year)), merge_after->to_string()));
  }
  if (keep) phrases.push_back("kept for " + keep->to_string());
  if (is_hybrid) phrases.emplace_back("later rows read live");
  if (look_back) phrases.push_back("looking back " + look_back->to_string());
  switch (method) {
    case Method::Fingerprint: phrases.emplace_back("changes found by fingerprint"); break;
    case Method::Poll: phrases.emplace_back("changes found by polling"); break;
    case Method::RowVersion: phrases.push_back(format("changes found by the row version '{}'", witness)); break;
    case Method::Watermark: phrases.push_back(format("rows appended by the watermark '{}'", witness)); break;
  }
  return phrases;
}

Policy read_policy(const json::Value& value) {
  value.allow_only({"by", "column", "from", "ahead", "mergeAfter", "mergeInto", "keep", "query", "dataSource",
                    "lookBack", "poll", "rowVersion", "watermark"});
  Policy policy;
  // All these are about partitions by date.
  const auto read_dated = [&](std::string_view name, auto& target, const auto& read) {
    const json::Value* member = value.find(name);
    if (member == nullptr) return;
    if (value.find("by") == nullptr) member->reject("'{}' needs 'by': day, month, quarter or year.", member->name);
    target = read(*member);
  };
  read_dated("by", policy.by, read_grain);
  read_dated("column", policy.column, read_text);
  read_dated("from", policy.from, read_day);
  read_dated("ahead", policy.ahead, read_age);
  read_dated("mergeAfter", policy.merge_after, read_age);
  read_dated("mergeInto", policy.merge_into, read_grain);
  read_dated("keep", policy.keep, read_age);
  read_dated("query", policy.query, read_text);
  read_dated("dataSource", policy.data_source, read_text);
  if (const json::Value* window = value.find("lookBack")) policy.look_back = read_age(*window);
  read_method(value, policy);

  if (policy.by && policy.column.empty()) value.reject("'by' needs the 'column' that holds the date.");
  if (policy.merge_into && !policy.merge_after) value.reject("'mergeInto' needs 'mergeAfter'.");
  if (policy.merge_after && policy.merge_into.value_or(Grain::Year) <= *policy.by) {
    value.reject("partitions by {} cannot be merged into {}s.", to_string(*policy.by),
                 to_string(policy.merge_into.value_or(Grain::Year)));
  }
  if (!policy.data_source.empty() && policy.query.empty()) value.reject("'dataSource' needs a 'query'.");
  if (!policy.by && !policy.look_back && policy.method == Method::Fingerprint) {
    value.reject("a policy needs 'by', 'lookBack', 'poll', 'rowVersion' or 'watermark'.");
  }
  return policy;
}

std::optional<Policy> policy_of(const Table& table) {
  const std::string* own = table.annotations.find(assl::kPolicy);
  if (own == nullptr && !table.refresh_policy) return std::nullopt;
  if (own != nullptr && table.refresh_policy) {
    fail(ErrorKind::Invalid, "The {} has both a refreshPolicy and the annotation {}. Remove one.", table.describe(),
         assl::kPolicy);
  }
  try {
    if (table.kind == Table::Kind::Dimension) fail(ErrorKind::Invalid, "A dimension has no partitions.");
    return own != nullptr ? read_policy(json::parse(*own)) : read_rolling(*table.refresh_policy);
  } catch (const Error& error) {
    fail(error.kind(), "The {} of {} cannot be applied. {}", own != nullptr ? assl::kPolicy : "refreshPolicy",
         table.describe(), error.what());
  }
}

}  // namespace ck::refresh::policy
