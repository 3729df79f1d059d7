#include "data/selection.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace ck::data {

Selection::Selection(const star::Schema& schema, star::TableId root) : schema_(&schema), tables_{root} {
  query_.dialect = schema.sources[schema.tables[root].source].dialect;
  query_.collation = schema.collation;
  query_.tables.push_back(schema.tables[root].definition);
}

// The shortest way along foreign keys; only where there is none, the shortest that also goes against them.
std::vector<Selection::Hop> Selection::path_to(const star::Item& item) const {
  const star::TableId root = tables_.front();
  if (item.table == root) return {};
  for (const bool backwards_too : {false, true}) {
    std::vector<std::optional<Hop>> reached_by(schema_->tables.size());
    std::vector<star::TableId> queue{root};
    for (std::size_t next = 0; next < queue.size() && !reached_by[item.table]; ++next) {
      for (const star::Relation& relation : schema_->relations) {
        const Hop hop{&relation, relation.child == queue[next]};
        if (hop.from() != queue[next] || hop.to() == root || reached_by[hop.to()]) continue;
        if (!hop.to_parent && !backwards_too) continue;
        reached_by[hop.to()] = hop;
        queue.push_back(hop.to());
      }
    }
    std::vector<Hop> path;
    for (star::TableId at = item.table; reached_by[at]; at = reached_by[at]->from()) path.push_back(*reached_by[at]);
    if (!path.empty()) return {path.rbegin(), path.rend()};
  }
  fail(ErrorKind::Invalid,
       "The column '{}' of table '{}' cannot be read with table '{}': no relationship in the data source view joins "
       "them.",
       item.column, schema_->tables[item.table].id, schema_->tables[root].id);
}

std::size_t Selection::place_of(star::TableId table) const {
  return std::ranges::find(tables_, table) - tables_.begin();
}

std::size_t Selection::add(const star::Item& item) {
  std::vector<Hop> path = path_to(item);
  std::string column = item.column;
  for (; !path.empty() && path.back().to_parent; path.pop_back()) {
    const star::Relation& relation = *path.back().relation;
    const auto key = std::ranges::find_if(relation.parent_columns,
                                          [&](const std::string& name) { return equals_ignoring_case(name, column); });
    if (key == relation.parent_columns.end()) break;
    column = relation.child_columns[key - relation.parent_columns.begin()];
  }
  for (const Hop& hop : path) {
    if (place_of(hop.to()) < tables_.size()) continue;
    tables_.push_back(hop.to());
    query_.tables.push_back(schema_->tables[hop.to()].definition);
    const star::Relation& relation = *hop.relation;
    for (std::size_t i = 0; i < relation.child_columns.size(); ++i) {
      query_.joins.push_back({{place_of(relation.child), relation.child_columns[i]},
                              {place_of(relation.parent), relation.parent_columns[i]}});
    }
  }
  const source::ColumnRef wanted{path.empty() ? 0 : place_of(path.back().to()), column};
  const std::size_t place = std::ranges::find(query_.select, wanted) - query_.select.begin();
  if (place == query_.select.size()) {
    query_.select.push_back(wanted);
    types_.push_back(item.type);
  } else if (types_[place] == DataType::Text) {
    types_[place] = item.type;
  }
  return place;
}

}  // namespace ck::data
