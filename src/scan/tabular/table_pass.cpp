#include "scan/tabular/table_pass.h"

#include <algorithm>

#include "data/tabular/derived.h"
#include "data/tabular/links.h"
#include "scan/selector.h"

namespace ck::scan {
namespace {

using tabular::ColumnId;
using tabular::Member;
using Function = star::Measure::Function;

Lookup lookup_of(const ColumnView& values, bool presence_only) {
  Lookup lookup{.nulls = {std::from_range, values.nulls}};
  if (presence_only || values.type == DataType::Text) {
    lookup.integers.resize(values.size);
    return lookup;
  }
  lookup.doubles.assign_range(values.doubles);
  lookup.integers.assign_range(values.integers);
  for (const Int128 units : values.decimals) {
    if (lookup.integers.emplace_back(static_cast<std::int64_t>(units)) == units) continue;
    throw Overflow(ErrorKind::Invalid, "A value is too large for the type Currency.");
  }
  return lookup;
}

Formula::Kind kind_of(Term::Kind kind) {
  switch (kind) {
    case Term::Kind::Add: return Formula::Kind::Add;
    case Term::Kind::Subtract: return Formula::Kind::Subtract;
    case Term::Kind::Multiply: return Formula::Kind::Multiply;
    default: return Formula::Kind::Divide;
  }
}

}  // namespace

TablePass::TablePass(const data::Tables& tables, tabular::TableId table)
    : tables_(tables), table_(tables.table(table)) {}

std::size_t TablePass::place_of(ColumnId column, Form form) {
  const data::Assembly::Want want{column, form};
  const std::size_t place = std::ranges::find(wants_, want) - wants_.begin();
  if (place == wants_.size()) wants_.push_back(want);
  return place;
}

const data::Runs* TablePass::map_of(const Reach& column) {
  return maps_.emplace_back(data::runs_along(tables_, column.path, column.column)).get();
}

void TablePass::keep(std::span<const Reach> columns, std::span<const Member> tuples) {
  const ColumnId own = start_of(columns.front());
  const std::size_t place = place_of(own, Form::Members);
  auto condition = std::ranges::find(pass_.conditions, place, &Pass::Condition::column);
  if (condition == pass_.conditions.end()) {
    condition = pass_.conditions.insert(condition, {place, CodeSet(table_.member_count(own))});
  }
  if (columns.front().path.empty()) return condition->codes.keep(tuples);
  std::vector<const data::Runs*> maps;
  for (const Reach& column : columns) maps.push_back(map_of(column));
  condition->codes.restrict({std::vector<star::Field>(columns.size()), {std::from_range, tuples}}, maps);
}

std::shared_ptr<const data::Runs> map_for(const data::Tables& tables, const TableRequest::Grouping& grouping) {
  const auto& [path, column] = grouping.column;
  auto whole = path.empty() ? nullptr : data::runs_along(tables, path, column);
  if (!grouping.stand_ins) return whole;
  auto map = std::make_shared<data::Runs>();
  if (whole) {
    for (std::size_t run = 0; run < whole->ends.size(); ++run)
      map->extend(whole->ends[run], grouping.stand_in(whole->members[run]));
  } else {
    const std::uint32_t count = tables.table(tables.model().columns[column].table).member_count(column);
    for (Member member = 0; member < count; ++member) map->extend(member + 1, grouping.stand_in(member));
  }
  return map;
}

void TablePass::group_by(const TableRequest::Grouping& grouping) {
  group_by(start_of(grouping.column), map_for(tables_, grouping));
}

void TablePass::group_by(ColumnId column, std::shared_ptr<const data::Runs> map) {
  groups_by_row_ |= column == table_.definition().row_number;
  pass_.groupings.push_back({place_of(column, Form::Members), table_.member_count(column), map.get()});
  maps_.push_back(std::move(map));
}

void TablePass::count_rows() { pass_.aggregates.push_back({Function::Count, DataType::Integer}); }

void TablePass::count_distinct(ColumnId column) {
  pass_.aggregates.push_back(
      {Function::DistinctCount, DataType::Integer, place_of(column, Form::Members), table_.member_count(column)});
}

void TablePass::add(Function function, DataType type, Formula formula) {
  // A lone column is summed as it is stored, which keeps a decimal source exact where the model says Double.
  if (formula.kind == Formula::Kind::Numbers) return pass_.aggregates.push_back({function, type, formula.column});
  pass_.aggregates.push_back({function, type, 0, 0, &formulas_.emplace_back(std::move(formula))});
}

Formula TablePass::stored(ColumnId column, Form form) {
  const DataType type = form == Form::RowCounts ? DataType::Integer : tables_.model().columns[column].type;
  return {Formula::Kind::Numbers, type, place_of(column, form)};
}

Formula TablePass::looked_up(const Reach& reach, bool presence_only) {
  const tabular::Column& column = tables_.model().columns[reach.column];
  const bool is_numbers =
      column.type != DataType::Null && column.type != DataType::Text && !table_.dictionary(reach.column);
  if (reach.path.empty() && is_numbers) return stored(reach.column, Form::Stored);
  const data::Table& owner = tables_.table(column.table);
  std::shared_ptr<const Lookup> lookup;
  if (reach.path.empty()) {
    const auto domain = owner.domain(reach.column);
    lookup = tables_.derived().get<Lookup>({"own numbers", {domain}, {presence_only}},
                                           [&] { return lookup_of(domain->values(), presence_only); });
  } else {
    const auto to_rows = data::runs_along(tables_, reach.path, owner.definition().row_number);
    lookup = tables_.derived().get<Lookup>({"related numbers", {to_rows}, {reach.column, presence_only}}, [&] {
      std::vector<Member> rows;
      for (std::size_t run = 0; run < to_rows->ends.size(); ++run)
        rows.resize(to_rows->ends[run], to_rows->members[run]);
      return lookup_of(owner.values_at(reach.column, rows).view(), presence_only);
    });
  }
  const DataType type = presence_only ? DataType::Integer : column.type;
  return {Formula::Kind::Codes, type, place_of(start_of(reach), Form::Members), std::move(lookup)};
}

Formula TablePass::presence_of(const Reach& column) {
  return {.kind = Formula::Kind::Presence, .operands = {looked_up(column, true)}};
}

Formula TablePass::formula_of(const Term& term) {
  if (term.kind == Term::Kind::Column) return looked_up(term.column, false);
  if (term.kind != Term::Kind::Constant) {
    return {
        kind_of(term.kind), term.type, 0, nullptr, {formula_of(term.operands.at(0)), formula_of(term.operands.at(1))}};
  }
  Column constant = data::empty_column({.type = term.type});
  const Value value = convert(term.constant, term.type);
  constant.append(value.type() == DataType::Decimal ? value.decimal().rescaled(constant.scale) : value);
  return {Formula::Kind::Constant, term.type, 0, std::make_shared<const Lookup>(lookup_of(constant.view(), false))};
}

// Each row is a group of its own, so nothing needs hashing.
Result TablePass::list_rows(const Job& job) const {
  std::vector<std::vector<std::uint64_t>> bitmaps;
  for (const Pass::Condition& condition : pass_.conditions) bitmaps.push_back(condition.codes.to_bitmap());
  Selector selector(pass_, bitmaps);
  Result result{0, std::vector<std::vector<Member>>(pass_.groupings.size())};
  for (std::size_t s = 0; s < pass_.segments.size(); ++s) {
    job.cancellation.poll();
    const store::Rows rows = selector.select(pass_.segments[s], pass_.zones[s]);
    for (std::size_t g = 0; g < pass_.groupings.size(); ++g) {
      data::append_members(pass_.segments[s], pass_.groupings[g].column, rows, result.members[g]);
    }
    result.rows += rows.count;
  }
  for (std::size_t g = 0; g < pass_.groupings.size(); ++g) {
    const data::Runs* map = pass_.groupings[g].map;
    if (map == nullptr) continue;
    for (Member& code : result.members[g])
      code = map->members[std::ranges::upper_bound(map->ends, code) - map->ends.begin()];
  }
  return result;
}

Result TablePass::run(std::span<const data::Table::Part> parts, bool with_blank_row, const Job& job) {
  data::Assembly assembly(table_, wants_);
  if (with_blank_row) assembly.add_blank_row();
  for (const data::Table::Part& part : parts) assembly.add(part);
  assembly.finish();
  pass_.segments.assign_range(assembly.segments());
  std::erase_if(pass_.conditions, [](const Pass::Condition& condition) { return condition.codes.is_everything(); });
  rows_read_ = prune(pass_);
  return groups_by_row_ && pass_.aggregates.empty() ? list_rows(job) : run_pass(pass_, job);
}

}  // namespace ck::scan
