#include "dmx/select.h"

namespace ck::dmx {
namespace {

void add_leaves(std::span<const Field> fields, const std::string& prefix, std::vector<Field>& leaves) {
  for (const Field& field : fields) {
    if (!field.is_shown()) continue;
    if (field.is_table()) {
      add_leaves(field.nested, prefix + field.name + ".", leaves);
    } else {
      leaves.push_back(field);
      leaves.back().name = prefix + field.name;
    }
  }
}

std::size_t count_leaves(std::span<const Field> fields) {
  std::size_t count = 0;
  for (const Field& field : fields) {
    if (field.is_shown()) count += field.is_table() ? count_leaves(field.nested) : 1;
  }
  return count;
}

/// Tables side by side take turns, since nothing relates their rows. A row whose tables are all empty stays, with
/// nulls.
Rows flat_rows(std::span<const Field> fields, const Rows& rows, std::size_t max_cells) {
  Rows flat{.width = count_leaves(fields)};
  CellCount count(max_cells);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<Cell> plain;
    std::vector<std::pair<std::size_t, Rows>> tables;  // Each with its first column.
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!fields[i].is_shown()) continue;
      if (fields[i].is_table()) {
        tables.emplace_back(plain.size(), flat_rows(fields[i].nested, *rows[row][i].rows, max_cells));
        plain.resize(plain.size() + tables.back().second.width);
      } else {
        plain.push_back(rows[row][i]);
      }
    }
    const auto add = [&](std::size_t column, std::span<const Cell> cells) {
      count.add(flat.width);
      std::ranges::copy(
          cells, flat.cells.insert(flat.cells.end(), plain.begin(), plain.end()) + static_cast<std::ptrdiff_t>(column));
    };
    const std::size_t before = flat.cells.size();
    for (const auto& [column, table] : tables) {
      for (std::size_t inner = 0; inner < table.size(); ++inner) add(column, table[inner]);
    }
    if (flat.cells.size() == before) add(0, {});
  }
  return flat;
}

}  // namespace

Relation flatten(Relation relation, std::size_t max_cells) {
  if (std::ranges::none_of(relation.columns, &Field::is_table, &Term::field)) return relation;
  const Collation collation = relation.collation;
  Term table = table_of(std::move(relation), max_cells);
  std::vector<Field> leaves;
  add_leaves(table.field.nested, "", leaves);
  auto get = [table = std::move(table), max_cells] {
    return flat_rows(table.field.nested, *table.get().rows, max_cells);
  };
  return relation_of(table_term(std::move(leaves), std::move(get)), collation);
}

}  // namespace ck::dmx
