#include "process/tabular/summary.h"

#include "process/segment_builder.h"
#include "scan/tabular/table_pass.h"

namespace ck::process {

scan::Result summarize(const data::Tables& tables, const data::AggregationShape& shape,
                       std::span<const data::Table::Part> parts, bool reads_aggregation, const Job& job) {
  using Form = scan::TablePass::Form;
  constexpr auto kSum = star::Measure::Function::Sum;
  scan::TablePass pass(tables, shape.table);
  for (std::size_t g = 0; g < shape.grains.size(); ++g) {
    const auto& [column, related] = shape.grains[g];
    pass.group_by(column, related.empty() ? nullptr : data::stand_ins(tables, shape, g));
  }
  for (const tabular::ColumnId column : shape.sums) {
    pass.add(kSum, tables.model().columns[column].type,
             reads_aggregation ? pass.stored(column, Form::Sums) : pass.formula_of({.column = {{}, column}}));
  }
  reads_aggregation ? pass.add(kSum, DataType::Integer, pass.stored({}, Form::RowCounts)) : pass.count_rows();
  return pass.run(parts, false, job);
}

void write_members(const data::Table& table, tabular::ColumnId column, std::span<const tabular::Member> members,
                   store::TableWriter& writer) {
  if (table.dictionary(column)) return writer.add(members);
  store::Numbers numbers = numbers_of(table.domain(column)->values_of(members).view(), 0, members.size());
  writer.add(numbers);
}

}  // namespace ck::process
