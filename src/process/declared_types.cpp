#include "process/declared_types.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace ck::process {
namespace {

bool is_declared_whole(const source::Query& query, const source::ColumnRef& column) {
  return std::ranges::any_of(query.tables[column.table].columns, [&](const source::DeclaredColumn& declared) {
    return declared.type == DataType::Integer && equals_ignoring_case(declared.name, column.column);
  });
}

bool has_fraction(const ColumnView& column, std::size_t row) {
  if (column.type == DataType::Double) return column.doubles[row] != std::trunc(column.doubles[row]);
  const Decimal number{column.decimals[row], column.scale};
  return number.rescaled(0).rescaled(column.scale).units != number.units;
}

}  // namespace

void require_declared_types(const SourceQuery& query, const source::Batch& batch) {
  for (std::size_t c = 0; c < query.types.size(); ++c) {
    const ColumnView column = batch.columns[c].view();
    const bool may_have_fractions =
        column.type == DataType::Double || (column.type == DataType::Decimal && column.scale > 0);
    const source::ColumnRef& selected = query.query.select[c];
    if (query.types[c] != DataType::Integer || !may_have_fractions || !is_declared_whole(query.query, selected))
      continue;
    for (std::size_t row = 0; row < column.size; ++row) {
      if (!has_fraction(column, row)) continue;
      fail(ErrorKind::Source,
           "The value {} of column '{}' of table '{}' has a fraction, but the data source view declares whole numbers. "
           "If the column's type has changed, change it in the view and in the model too.",
           to_text(column.value(row)), selected.column, query.query.tables[selected.table].name);
    }
  }
}

}  // namespace ck::process
