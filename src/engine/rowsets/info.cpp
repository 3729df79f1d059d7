#include "engine/rowsets/info.h"

#include <algorithm>

#include "base/text.h"
#include "engine/access/view.h"
#include "engine/rowsets/discover.h"
#include "engine/rowsets/info_views.h"

namespace ck::engine::rowsets {
namespace {

bool is_view(std::string_view rowset) { return rowset.starts_with("INFO."); }

/// A list is put into words.
DataType shown_type(Type type) { return type == Type::List ? DataType::Text : data_type(type); }

/// The items' first fields, such as the names of a function's parameters.
Value list_text(const std::vector<Rowset::Row>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Rowset::Row& item : items) texts.push_back(to_text(item.front()));
  return join(texts, ", ");
}

Rowset read(const ServerView& server, const Schema& schema, const dax::Rowsets::Restrictions& restrictions) {
  Discover request{std::string(schema.name)};
  Equalities equalities;
  for (const auto& [name, value] : restrictions) {
    const auto is_it = [&](const auto& one) { return equals_ignoring_case(one.name, name); };
    const auto column = std::ranges::find_if(schema.columns, is_it);
    if (column != schema.columns.end() && std::ranges::none_of(schema.restrictions, is_it)) {
      equalities[std::string(column->name)].push_back(value);
    } else {
      request.restrictions[ascii_upper(name)].push_back(value);
    }
  }
  for (const Restriction& restriction : schema.restrictions) {
    if (access::names_databases(restriction.name))
      request.restrictions.try_emplace(ascii_upper(restriction.name),
                                       std::vector{server.current()->model().label.name});
  }
  // Those of DAX.
  if (&schema == &kFunctions) request.restrictions.try_emplace("ORIGIN", std::vector<std::string>{"3", "4"});

  Rowset rowset = read_view(schema, request, {}, server);
  for (std::size_t column = 0; column < rowset.columns.size(); ++column) {
    if (rowset.columns[column].type != Type::List) continue;
    for (Rowset::Row& row : rowset.rows) {
      if (!row[column].is_null()) row[column] = list_text(rowset.lists[row[column].integer()]);
    }
  }
  for (const auto& [name, values] : equalities) {
    std::erase_if(rowset.rows, [&values, column = rowset.column(name)](const Rowset::Row& row) {
      return std::ranges::none_of(values,
                                  [&](const auto& value) { return Collation().equal(value, to_text(row[column])); });
    });
  }
  return rowset;
}

}  // namespace

std::vector<dax::Answer::Column> Info::columns(std::string_view rowset) const {
  if (is_view(rowset)) return view_columns(rowset);
  std::vector<dax::Answer::Column> columns;
  for (const Field& field : find_schema(rowset).columns)
    columns.emplace_back(std::string(field.name), shown_type(field.type));
  return columns;
}

std::vector<std::vector<Value>> Info::rows(std::string_view rowset, const Restrictions& restrictions) const {
  if (is_view(rowset))
    return view_rows(rowset, [&](std::string_view name) { return read(server_, find_schema(name), {}); });
  return read(server_, find_schema(rowset), restrictions).rows;
}

}  // namespace ck::engine::rowsets
