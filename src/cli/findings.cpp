#include "cli/findings.h"

#include <algorithm>

#include "refresh/totals/total.h"

namespace ck::cli {

json::Value texts(std::initializer_list<Labelled> members) {
  json::Value object = json::object();
  for (const auto& [name, text] : members) {
    if (!text.empty()) object.add(std::string(name), json::string(std::string(text)));
  }
  return object;
}

void print_findings(const Client& client, const engine::Rowset& rowset, std::initializer_list<Labelled> columns) {
  if (client.format() != Format::Table) return print(table_of(rowset), client.format());
  if (rowset.rows.empty()) return;
  Table table;
  table.rows.resize(rowset.rows.size());
  for (const auto& [name, title] : columns) {
    const std::size_t place = rowset.column(name);
    if (std::ranges::all_of(rowset.rows, [&](const auto& row) { return row[place].is_null(); })) continue;
    Table::Column& column = table.columns.emplace_back(std::vector{std::string(title)});
    for (std::size_t row = 0; row < rowset.rows.size(); ++row) {
      const Value& value = rowset.rows[row][place];
      column.right_aligned |= value.is_number();
      table.rows[row].push_back(value.is_number() ? refresh::total_text(value) : value);
    }
  }
  print(table, Format::Table);
}

std::size_t count_failed(const engine::Rowset& rowset) {
  const std::size_t place = rowset.column("FAILED");
  return std::ranges::count_if(rowset.rows, [&](const auto& row) { return row[place] == Value(true); });
}

}  // namespace ck::cli
