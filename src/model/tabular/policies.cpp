#include "model/tabular/policies.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/date.h"
#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/tabular/lowering.h"

namespace ck::tmsl {
namespace {

constexpr std::string_view kStart = "RangeStart";
constexpr std::string_view kEnd = "RangeEnd";

/// Why a policy-range partition of the table cannot be loaded. Empty if it can.
std::string_view fault_of(const Object* policy, const RangedExpression& rows) {
  if (policy == nullptr) return "its table has no refreshPolicy";
  if (rows.uses_start() && rows.uses_end()) return "";
  return "the sourceExpression of the refreshPolicy does not filter by RangeStart and RangeEnd, so each partition "
         "would "
         "load the same rows";
}

}  // namespace

RangedExpression::RangedExpression(const m::Section& section, std::string_view expression) {
  std::map<std::string_view, std::string_view> shared;
  for (const m::Section::Shared& one : section.expressions) shared.emplace(one.name, one.expression);
  // By each name that is read: the shared expressions that read it.
  std::map<std::string, std::vector<std::string>, std::less<>> readers;
  for (std::vector<std::pair<std::string, std::string_view>> open{{"", expression}}; !open.empty();) {
    const auto [reader, text] = std::move(open.back());
    open.pop_back();
    for (const std::string& name : m::free_names(text)) {
      const auto [entry, is_new] = readers.try_emplace(name);
      if (!reader.empty()) entry->second.push_back(reader);
      if (is_new && name != kStart && name != kEnd && shared.contains(name)) open.emplace_back(name, shared.at(name));
    }
  }
  uses_start_ = readers.contains(kStart);
  uses_end_ = readers.contains(kEnd);

  std::set<std::string> dependent;
  for (std::vector open{std::string(kStart), std::string(kEnd)}; !open.empty();) {
    const std::string name = std::move(open.back());
    open.pop_back();
    for (const std::string& reader : readers[name]) {
      if (dependent.insert(reader).second) open.push_back(reader);
    }
  }
  // The expression comes first, so that errors give its own lines. A variable does not see itself as a shared
  // expression does, so each of those takes two.
  variables_ = ck::format("#\"(rows)\" = {}\n", expression);
  for (const std::string& name : dependent) {
    variables_ += ck::format(", #{0} = {1}\n, #{2} = #{0}", m::text_literal("(shared) " + name), shared.at(name),
                             m::text_literal(name));
  }
}

std::string RangedExpression::over(DateTime start, DateTime end) const {
  return ck::format("let {}, {} = {}, {} = {} in #\"(rows)\"", variables_, kStart, m_datetime(start), kEnd,
                    m_datetime(end));
}

std::string m_datetime(DateTime moment) {
  const Civil at = to_civil(moment);
  return ck::format("#datetime({}, {}, {}, {}, {}, {}{})", at.year, at.month, at.day, at.hour, at.minute, at.second,
                    at.microsecond == 0 ? "" : ck::format(".{:06}", at.microsecond));
}

std::string native_query(std::string_view source, std::string_view query) {
  return ck::format("Value.NativeQuery(#{}, {})", m::text_literal(source), m::text_literal(query));
}

bool is_policy_range(const Object& partition) {
  const Object* source = partition.child("source");
  return source != nullptr && source->text("type") == "policyRange";
}

std::string expression_under_policy(const Object& table) {
  const Object* policy = table.child("refreshPolicy");
  if (policy != nullptr && std::ranges::any_of(table.children("partitions"), is_policy_range))
    return std::string(policy->text("sourceExpression"));
  const std::string* rows = table.annotation(assl::kRows);
  const auto is_cut = [](const Object& partition) { return partition.annotation(assl::kRange) != nullptr; };
  return rows != nullptr && std::ranges::any_of(table.children("partitions"), is_cut)
             ? assl::SharedRows::read(*rows).expression
             : "";
}

void forget_policy_ranges(const Object& definition, tabular::Model& model) {
  for (std::size_t t = 0; t < model.tables.size(); ++t) {
    for (std::size_t p = 0; const Object& partition : definition.children("tables")[t].children("partitions")) {
      if (is_policy_range(partition)) model.tables[t].partitions[p].text.clear();
      ++p;
    }
  }
}

void lower_policy_ranges(const Object& definition, const m::Section& section, tabular::Model& model) {
  for (std::size_t t = 0; t < model.tables.size(); ++t) {
    const Object& table = definition.children("tables")[t];
    if (std::ranges::none_of(table.children("partitions"), is_policy_range)) continue;
    const Object* policy = table.child("refreshPolicy");
    const RangedExpression rows(section, policy != nullptr ? policy->text("sourceExpression") : "");
    for (std::size_t p = 0; const Object& partition : table.children("partitions")) {
      tabular::Partition& lowered = model.tables[t].partitions[p++];
      if (!is_policy_range(partition) || !lowered.text.empty() || !lowered.unsupported.empty()) continue;
      const auto start = parse_iso(partition.child("source")->text("start"));
      const auto end = parse_iso(partition.child("source")->text("end"));
      const std::string_view fault = start && end ? fault_of(policy, rows) : "it lacks a start or an end";
      if (fault.empty()) {
        lowered.text = rows.over(*start, *end);
      } else {
        lowered.unsupported =
            ck::format("The {} of {} cannot be refreshed: {}.", describe(partition), describe(table), fault);
      }
    }
  }
}

}  // namespace ck::tmsl
