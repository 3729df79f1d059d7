#include "dmx/term.h"

#include "base/error.h"
#include "base/polling.h"
#include "base/wording.h"

namespace ck::dmx {

Cell table_cell(Rows rows) { return {.rows = std::make_shared<const Rows>(std::move(rows))}; }

Term table_term(std::vector<Field> fields, std::function<Rows()> get, std::string_view name) {
  const std::size_t width = fields.size();
  return {{.name = std::string(name), .type = DataType::Integer, .nested = std::move(fields)},
          [width, get = std::move(get)] {
            Rows rows = get();
            rows.width = width;
            pace(rows.cells.size());
            return table_cell(std::move(rows));
          }};
}

void refuse_undeclared(const Field& field, std::string_view use) {
  if (!field.is_undeclared) return;
  fail(ErrorKind::Invalid,
       "The column '{}' comes from a text file, so {} cannot tell whether it holds numbers. Put it in CDbl, CDate or "
       "CStr.",
       field.name, use);
}

Relation relation_of(const Term& table, const Collation& collation) {
  struct Cursor {
    std::shared_ptr<const Rows> rows;
    std::span<const Cell> row;
  };
  const auto cursor = std::make_shared<Cursor>();
  Relation relation{.open =
                        [cursor, get = table.get] {
                          cursor->rows = get().rows;
                          return cursor->rows->size();
                        },
                    .seek = [cursor](std::size_t row) { cursor->row = (*cursor->rows)[row]; },
                    .collation = collation};
  std::vector<std::string> qualifiers = table.qualifiers;
  qualifiers.push_back(table.field.name);
  for (std::size_t i = 0; i < table.field.nested.size(); ++i)
    relation.columns.push_back({table.field.nested[i], [cursor, i] { return cursor->row[i]; }, qualifiers});
  return relation;
}

Term table_of(Relation relation, std::size_t max_cells) {
  std::vector<Field> fields;
  for (const Term& column : relation.columns) fields.push_back(column.field);
  return table_term(std::move(fields), [relation = std::make_shared<const Relation>(std::move(relation)), max_cells] {
    Rows rows;
    CellCount count(max_cells);
    for (std::size_t row = 0, size = relation->open(); row < size; ++row) {
      relation->seek(row);
      for (const Term& column : relation->columns) count.add(column.field, rows.cells.emplace_back(column.get()));
    }
    return rows;
  });
}

void CellCount::add(std::size_t cells) {
  pace(cells);
  count_ += cells;
  if (limit_ == 0 || count_ <= limit_) return;
  fail(ErrorKind::Limit, "The answer has more than {} values. Ask for fewer with TOP or WHERE.",
       with_commas(static_cast<std::int64_t>(limit_)));
}

void CellCount::add(const Field& field, const Cell& cell) {
  if (!field.is_shown()) return;
  add(1);
  if (!field.is_table()) return;
  const std::vector<Cell>& cells = cell.rows->cells;
  for (std::size_t i = 0; i < cells.size(); ++i) add(field.nested[i % cell.rows->width], cells[i]);
}

}  // namespace ck::dmx
