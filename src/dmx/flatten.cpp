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

/// Tables side by side give every combination of their rows. One without rows gives nulls.
Rows flat_rows(std::span<const Field> fields, const Rows& rows, std::size_t max_cells) {
  Rows flat{.width = count_leaves(fields)};
  CellCount count(max_cells);
  std::vector<Rows> tables(fields.size());
  std::vector<std::size_t> at(fields.size());
  const auto advance = [&] {
    for (std::size_t i = fields.size(); i-- > 0;) {
      if (++at[i] < tables[i].size()) return true;
      at[i] = 0;
    }
    return false;
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!fields[i].is_table() || !fields[i].is_shown()) continue;
      tables[i] = flat_rows(fields[i].nested, *rows[row][i].rows, max_cells);
      if (tables[i].cells.empty()) tables[i].cells.resize(tables[i].width);
    }
    do {
      count.add(flat.width);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (!fields[i].is_shown()) continue;
        const std::span<const Cell> cells = fields[i].is_table() ? tables[i][at[i]] : rows[row].subspan(i, 1);
        flat.cells.insert(flat.cells.end(), cells.begin(), cells.end());
      }
    } while (advance());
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
