#include "model/tabular/model.h"

#include "base/text.h"

namespace ck::tabular {
namespace {

/// Names compare the same way whatever the collation of the data. An object that a role hides has none, and is never
/// found.
bool same_name(std::string_view left, std::string_view right) {
  if (left.empty()) return false;
  const auto is_ascii = [](std::string_view text) {
    for (const char c : text) {
      if (c < 0) return false;
    }
    return true;
  };
  return is_ascii(left) && is_ascii(right) ? equals_ignoring_case(left, right) : Collation().equal(left, right);
}

}  // namespace

std::optional<TableId> Model::find_table(std::string_view name) const {
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (same_name(tables[t].name, name)) return TableId(t);
  }
  return {};
}

std::optional<ColumnId> Model::find_column(TableId table, std::string_view name) const {
  for (const ColumnId column : tables[table].columns) {
    if (same_name(columns[column].name, name)) return column;
  }
  return {};
}

std::optional<MeasureId> Model::find_measure(std::string_view name) const {
  for (std::size_t m = 0; m < measures.size(); ++m) {
    if (same_name(measures[m].name, name)) return MeasureId(m);
  }
  return {};
}

std::string Model::full_name(ColumnId column) const {
  return quote(table_of(column).name, '\'', '\'') + quote(columns[column].name, '[', ']');
}

}  // namespace ck::tabular
