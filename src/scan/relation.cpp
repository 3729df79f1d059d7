#include "scan/relation.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "scan/accumulator.h"
#include "scan/distinct_counter.h"
#include "scan/filters.h"

namespace ck::scan {
namespace {

using Function = star::Measure::Function;

constexpr std::size_t kMaxJoinedRows = std::size_t{1} << 29;

/// The totals of `count` groups, from the listed rows. `codes` are those of a distinct count, or null.
Totals combined(Function function, const Totals& totals, const std::vector<star::Member>* codes, std::size_t count,
                std::span<const std::uint32_t> groups, std::span<const std::uint32_t> rows) {
  if (codes != nullptr) {
    DistinctCounter counter(0, 0, 0);
    counter.add(groups, pick(*codes, rows).data(), 0);
    return counter.totals(sequence(count), totals.type);
  }
  check(function != Function::DistinctCount || groups.size() == count, "distinct counts are not added up");
  Accumulator accumulator(function, totals.type, NumberFormat::of(totals));
  accumulator.resize(count);
  accumulator.merge(groups, totals, rows);
  return std::move(accumulator.totals);
}

}  // namespace

Relation::Relation(const star::Schema& schema, const Request& request, const Result& result)
    : fact_(schema.facts[request.fact]), request_(request), result_(result), origins_(sequence(result.rows)) {
  for (std::size_t i = 0; i < request.group_by.size(); ++i) columns_[request.group_by[i]] = result.members[i];
}

MemberColumns Relation::columns(std::span<const star::Field> fields) const {
  MemberColumns found;
  for (const star::Field field : fields) found.emplace_back(column(field));
  return found;
}

void Relation::take(std::span<const std::uint32_t> rows) {
  origins_ = pick(origins_, rows);
  for (auto& [field, members] : columns_) members = pick(members, rows);
}

void Relation::derive(star::Field field, star::Field from, std::span<const star::Member> map) {
  std::vector<star::Member> members = column(from);
  for (star::Member& member : members) member = map[member];
  columns_[field] = std::move(members);
}

void Relation::keep(const Filter& filter) { take(passing_rows(filter, columns(filter.fields))); }

void Relation::join(std::span<const star::Field> inputs, std::span<const star::Field> outputs, const Result& table,
                    bool outer) {
  constexpr std::uint32_t kEnd = GroupTable::kMissing;
  const auto table_inputs = std::span(table.members).first(inputs.size());
  GroupTable index = GroupTable::for_columns(inputs.size());
  const std::vector<std::uint32_t> keys = index.add({table_inputs.begin(), table_inputs.end()}, table.rows);
  std::vector<std::uint32_t> first(index.size(), kEnd);
  std::vector<std::uint32_t> next(table.rows);
  for (std::uint32_t row = 0; row < table.rows; ++row) next[row] = std::exchange(first[keys[row]], row);

  const std::vector<std::uint32_t> found = index.find(columns(inputs), origins_.size());
  std::vector<std::uint32_t> ours;
  std::vector<std::uint32_t> theirs;
  for (std::uint32_t row = 0; row < found.size(); ++row) {
    if (found[row] == kEnd && outer) theirs.push_back(kEnd);
    for (auto match = found[row] == kEnd ? kEnd : first[found[row]]; match != kEnd; match = next[match]) {
      theirs.push_back(match);
    }
    ours.resize(theirs.size(), row);
    if (ours.size() > kMaxJoinedRows) {
      fail(ErrorKind::Limit, "A many-to-many join of measure group '{}' has over {} rows.", fact_.name, kMaxJoinedRows);
    }
  }
  take(ours);
  for (std::size_t o = 0; o < outputs.size(); ++o) {
    auto& members = columns_[outputs[o]] = theirs;
    for (star::Member& member : members) member = member == kEnd ? kNone : table.members[inputs.size() + o][member];
  }
}

Result Relation::group(std::span<const star::Field> fields, std::span<const star::MeasureId> measures) const {
  GroupTable table = GroupTable::for_columns(fields.size());
  const std::vector<std::uint32_t> row_groups = table.add(columns(fields), origins_.size());
  std::vector<std::uint32_t> first_rows;
  std::vector<std::uint32_t> last_origins(table.size(), GroupTable::kMissing);
  std::vector<std::uint32_t> groups;
  std::vector<std::uint32_t> origins;
  for (std::uint32_t row = 0; row < row_groups.size(); ++row) {
    const std::uint32_t group = row_groups[row];
    if (group == first_rows.size()) first_rows.push_back(row);
    if (std::exchange(last_origins[group], origins_[row]) == origins_[row]) continue;
    groups.push_back(group);
    origins.push_back(origins_[row]);
  }

  Result grouped{table.size()};
  for (const star::Field field : fields) grouped.members.push_back(pick(column(field), first_rows));
  const auto is_distinct = [&](star::MeasureId id) { return fact_.measures[id].function == Function::DistinctCount; };
  for (const star::MeasureId id : measures) {
    const auto place = std::ranges::find(request_.measures, id);
    const Totals& totals = result_.totals[place - request_.measures.begin()];
    const std::size_t code_column =
        request_.group_by.size() + std::count_if(request_.measures.begin(), place, is_distinct);
    const bool has_codes = is_distinct(id) && code_column < result_.members.size();
    grouped.totals.push_back(combined(fact_.measures[id].function, totals,
                                      has_codes ? &result_.members[code_column] : nullptr, table.size(), groups,
                                      origins));
  }
  return grouped;
}

Result regroup(const Result& parts, std::size_t width, std::span<const Function> functions) {
  const auto keys = std::span(parts.members).first(width);
  const std::vector<std::uint32_t> groups = number_rows({keys.begin(), keys.end()}, parts.rows);
  const std::vector<std::uint32_t> firsts = first_rows(groups);
  const std::vector<std::uint32_t> rows = sequence(parts.rows);
  Result grouped{firsts.size()};
  for (const std::vector<star::Member>& members : keys) grouped.members.push_back(pick(members, firsts));
  for (std::size_t t = 0, code_column = width; t < functions.size(); ++t) {
    const auto* codes = functions[t] == Function::DistinctCount ? &parts.members[code_column++] : nullptr;
    grouped.totals.push_back(combined(functions[t], parts.totals[t], codes, firsts.size(), groups, rows));
  }
  return grouped;
}

Result concatenate(std::span<const Result> results) {
  Result all{0, std::vector<std::vector<star::Member>>(results.front().members.size())};
  for (const Result& result : results) {
    all.rows += result.rows;
    for (std::size_t c = 0; c < all.members.size(); ++c) all.members[c].append_range(result.members[c]);
  }
  for (std::size_t m = 0; m < results.front().totals.size(); ++m) {
    NumberFormat format;
    for (const Result& result : results) format.include(NumberFormat::of(result.totals[m]));
    Accumulator accumulator(Function::Sum, results.front().totals[m].type, format);
    accumulator.resize(all.rows);
    std::uint32_t first = 0;
    for (const Result& result : results) {
      const std::size_t count = result.totals[m].numbers.size();
      accumulator.merge(sequence(count, first), result.totals[m], sequence(count));
      first += result.rows;
    }
    all.totals.push_back(std::move(accumulator.totals));
  }
  return all;
}

}  // namespace ck::scan
