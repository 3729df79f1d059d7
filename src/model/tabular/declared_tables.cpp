#include "model/tabular/declared_tables.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sql/transact/reader.h"

namespace ck::tabular {
namespace {

using Columns = std::vector<source::DeclaredColumn>;
using Kind = sql::Expression::Kind;

/// Those of the query's one source that give these columns of its result.
Columns traced_back(const Columns& columns, const sql::Query& query) {
  const auto is_star = [](const sql::Item& item) { return item.value.is(Kind::Star); };
  Columns traced;
  for (const source::DeclaredColumn& column : columns) {
    const auto item = std::ranges::find_if(query.items, [&](const sql::Item& one) {
      return equals_ignoring_case(one.alias.empty() && one.value.is(Kind::Column) ? one.value.name : one.alias,
                                  column.name);
    });
    if (item != query.items.end() ? item->value.is(Kind::Column) : std::ranges::any_of(query.items, is_star))
      traced.push_back({item != query.items.end() ? item->value.name : column.name, column.type});
  }
  return traced;
}

/// It has no columns unless the query reads one table.
source::Table table_behind(const sql::Query& query, const Columns& columns) {
  if (query.from.size() != 1 || !query.with.empty() || !query.column_names.empty()) return {};
  const sql::Source& from = query.from.front();
  if (from.kind == sql::Source::Kind::Derived) return table_behind(*from.query, traced_back(columns, query));
  if (from.kind != sql::Source::Kind::Table) return {};
  return {from.schema, from.name, "", traced_back(columns, query)};
}

source::Table table_behind(const Partition& partition, const Columns& columns) {
  try {
    return table_behind(sql::transact::read_query(partition.text), columns);
  } catch (const Error&) {
    return {};  // It is another database's SQL, or else a load reports the fault.
  }
}

}  // namespace

std::vector<star::Table> declared_tables(const Model& model) {
  // A table may have thousands of partitions, and nearly always one source table.
  constexpr std::size_t kMostPartitions = 16;
  std::vector<star::Table> tables;
  for (const Table& table : model.tables) {
    Columns columns;
    for (const ColumnId id : table.columns) {
      const Column& column = model.columns[id];
      if (column.kind == Column::Kind::Data) columns.push_back({column.source_column, column.type});
    }
    for (std::size_t p = 0; p < std::min(table.partitions.size(), kMostPartitions); ++p) {
      const Partition& partition = table.partitions[p];
      if (partition.kind != Partition::Kind::Query || partition.text.empty()) continue;
      source::Table found = table_behind(partition, columns);
      if (found.columns.empty() || std::ranges::contains(tables, found, &star::Table::definition)) continue;
      tables.push_back({.id = found.name, .source = partition.source, .definition = std::move(found)});
    }
  }
  return tables;
}

}  // namespace ck::tabular
