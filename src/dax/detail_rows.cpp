#include "dax/detail_rows.h"

#include <array>

#include "base/text.h"
#include "dax/binder.h"
#include "dax/evaluator.h"
#include "scan/accumulator.h"

namespace ck::dax {
namespace {

using Details = semantic::CellSource::Details;
using Request = semantic::CellSource::DetailRequest;

/// The places of the rows to return, among those of a table of one lane.
Indices first_rows(const Tables& table, std::size_t width, const Request& request) {
  const std::uint64_t count = std::min<std::uint64_t>(table.size(table.set(0)), request.max_rows);
  if (count * width > request.max_values) {
    fail(ErrorKind::Limit, "The result has {} rows of {} columns, and the limit is {} values. Use a lower MAXROWS.",
         count, width, request.max_values);
  }
  return scan::sequence(count, table.begin(table.set(0)));
}

void add_column(std::string name, const Vector& values, Details& details) {
  details.columns.emplace_back(std::move(name), values.type());
  details.rows.resize(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) details.rows[row].push_back(values[row]);
}

Details rows_of_table(tabular::TableId table, std::span<const tabular::ColumnId> columns, const Request& request,
                      const Batch& cell) {
  const tabular::Model& model = cell.model();
  const Tables listed = cell.list(table, std::array{model.tables[table].row_number}, false);
  const Indices rows = gather(listed.columns.front().rows(), first_rows(listed, columns.size(), request));
  Details details;
  for (const tabular::ColumnId column : columns) {
    add_column(quote("$" + model.table_of(column).name, '[', ']') + "." + quote(model.columns[column].name, '[', ']'),
               Vector(cell.reader().values_at(table, rows, column, *cell.filters.graph)), details);
  }
  return details;
}

Details rows_of_expression(const ExpressionPtr& expression, const Request& request, const Batch& cell) {
  const Tables table = cell.tables(*expression);
  const std::vector<Cells> columns = pick(table.columns, first_rows(table, table.columns.size(), request));
  Details details;
  for (std::size_t i = 0; i < columns.size(); ++i)
    add_column(expression->heading[i].full_name(), columns[i].values(cell.reader()), details);
  return details;
}

}  // namespace

const Bound& bound_detail_rows(const Library& library, tabular::MeasureId measure) {
  try {
    return library.detail_rows(measure);
  } catch (const PlacedError&) {
    const auto is_hidden = [](const tabular::Column& column) { return column.name.empty(); };
    const auto is_table_hidden = [](const tabular::Table& table) { return table.name.empty(); };
    const tabular::Model& model = library.model();
    if (std::ranges::none_of(model.columns, is_hidden) && std::ranges::none_of(model.tables, is_table_hidden)) throw;
    // The cause may name what the caller's roles hide.
    fail(ErrorKind::Denied, "Under your roles, the detail rows of {} cannot be evaluated.", library.describe(measure));
  }
}

Details detail_rows(const semantic::ModelCube& source, const Request& request, const Batch& cell) {
  const tabular::AsCube::Formula& formula = source.formula(request.measure);
  if (!formula.table) fail(ErrorKind::Invalid, "DRILLTHROUGH needs a cell that has a measure.");
  if (request.fields.empty() && formula.measure && !cell.model().measures[*formula.measure].detail_rows.empty())
    return rows_of_expression(bound_detail_rows(cell.evaluator().library(), *formula.measure).expression, request,
                              cell);
  std::vector<tabular::ColumnId> columns;
  for (const star::Field field : request.fields) columns.push_back(source.column(field));
  if (columns.empty()) columns = cell.model().tables[*formula.table].columns;
  if (columns.empty()) fail(ErrorKind::Invalid, "The table of the measure {} has no columns.", formula.value);
  return rows_of_table(*formula.table, columns, request, cell);
}

}  // namespace ck::dax
