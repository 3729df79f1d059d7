#include "refresh/totals/quantity.h"

#include <algorithm>

#include "data/keys.h"
#include "data/tabular/assembly.h"
#include "data/tabular/tables.h"
#include "refresh/totals/total.h"
#include "scan/pass.h"

namespace ck::refresh {
namespace {

using Function = Quantity::Function;

std::vector<Quantity> measures_of(const star::Schema& schema, star::FactId fact) {
  const data::Layout layout(schema, fact);
  std::vector<Quantity> quantities;
  for (std::size_t m = 0; m < layout.measure_columns.size(); ++m) {
    const star::Measure& measure = schema.facts[fact].measures[m];
    if (!layout.measure_columns[m]) continue;
    const Function function = measure.function == Function::Count ? Function::Sum : measure.function;
    quantities.push_back({measure.id, measure.name, function, measure.type, *layout.measure_columns[m]});
  }
  return quantities;
}

std::vector<Quantity> columns_of(const tabular::Model& model, tabular::TableId table) {
  std::vector<Quantity> quantities;
  for (const tabular::ColumnId id : model.tables[table].columns) {
    const tabular::Column& column = model.columns[id];
    const bool is_number = column.type >= DataType::Integer && column.type <= DataType::Decimal;
    const auto joins = [&](const tabular::Relationship& one) { return one.from == id || one.to == id; };
    if (column.kind != tabular::Column::Kind::Data || !is_number || column.is_key ||
        std::ranges::any_of(model.relationships, joins))
      continue;
    quantities.push_back({std::to_string(column.id), column.name, Function::Sum, column.type, id});
  }
  return quantities;
}

Value sum_as_doubles(std::span<const store::Segment> segments, std::size_t column, const Job& job) {
  Total total(Function::Sum);
  for (const store::Segment& segment : segments) {
    job.cancellation.poll();
    Column numbers{DataType::Double};
    data::append_numbers(segment, column, {.count = segment.rows()}, numbers);
    total.add(numbers.view());
  }
  return total.value();
}

Value scanned(std::vector<store::Segment> segments, const scan::Pass::Aggregate& aggregate, const Job& job) {
  scan::Pass pass{.segments = std::move(segments), .aggregates = {aggregate}};
  scan::prune(pass);
  scan::Result result;
  try {
    result = scan::run_pass(pass, job);
  } catch (const Error& error) {
    // The sum has too many digits. No query may ever ask for it, so that must not keep the rest from being compared.
    if (error.kind() != ErrorKind::Limit || aggregate.function != Function::Sum) throw;
    return sum_as_doubles(pass.segments, aggregate.column, job);
  }
  if (result.rows == 0) return {};
  scan::Totals& totals = result.totals.front();
  const bool is_present = totals.present.empty() || totals.present.front() != 0;
  // A query would round the total to the measure's type, which could hide a difference.
  if (is_present && totals.exact) return exact_value(totals.numbers.front().units, totals.scale, aggregate.type);
  totals.type = DataType::Double;
  return totals.value(0);
}

Value total_in_table(const data::Table& table, const Part& part, const Quantity& quantity, const Job& job) {
  const tabular::ColumnId column(quantity.column);
  std::vector<data::Table::Part> pieces;
  for (const data::Load& load : part.stored->loads) {
    for (const data::Piece& piece : load.pieces) {
      if (!data::place_of(piece, table.model().columns[column].storage)) return {};
      pieces.push_back({&piece});
    }
  }
  const data::Assembly assembly(table, {column}, pieces);
  const auto dictionary = table.dictionary(column);
  if (!dictionary) return scanned({std::from_range, assembly.segments()}, {Function::Sum, quantity.type}, job);
  Total total(Function::Sum);
  for (const store::Segment& segment : assembly.segments()) {
    job.cancellation.poll();
    std::vector<tabular::Member> members;
    data::append_members(segment, 0, {.count = segment.rows()}, members);
    total.add(dictionary->values_of(members).view());
  }
  return total.value();
}

}  // namespace

std::vector<Quantity> quantities_of(const Subject& subject, const Table& table) {
  if (table.kind == Table::Kind::Dimension) return {};
  return table.kind == Table::Kind::Tabular ? columns_of(*subject.model().tabular, tabular::TableId(table.index))
                                            : measures_of(subject.model().schema, star::FactId(table.index));
}

std::uint64_t stored_rows(const Part& part) {
  std::uint64_t rows = 0;
  for (const store::Segment& segment : data::segments_of(part.stored->loads)) rows += segment.rows();
  return rows;
}

Value stored_total(const Subject& subject, const Part& part, const Quantity& quantity, const Job& job) {
  const data::Snapshot& snapshot = *subject.snapshot();
  if (snapshot.tables())
    return total_in_table(snapshot.tables()->table(tabular::TableId(part.table->index)), part, quantity, job);
  scan::Pass::Aggregate aggregate{quantity.function, quantity.type, quantity.column};
  if (quantity.function == Function::DistinctCount)
    aggregate.code_count = snapshot.keys(star::FactId(part.table->index))->code_count(quantity.column);
  return scanned(data::segments_of(part.stored->loads), aggregate, job);
}

}  // namespace ck::refresh
