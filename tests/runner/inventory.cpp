#include "runner/inventory.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace ck::runner {
namespace {

/// The database, and each object on the way down to this one.
std::vector<const xml::Element*> descend(const xml::Element& database, const tools::ObjectPath& object) {
  std::vector<const xml::Element*> way = {&database};
  for (const std::string& id : object.ids) {
    const std::vector<xml::Element>& items = way.back()->items(format("{}s", object.element(way.size() - 1)));
    const auto found = std::ranges::find(items, id, [](const xml::Element& item) { return item.child_text("ID"); });
    if (found == items.end()) fail(ErrorKind::NotFound, "There is no object '{}'.", id);
    way.push_back(&*found);
  }
  return way;
}

std::string state_name(const Value& number) {
  constexpr const char* kNames[] = {"0",
                                    "Ready",
                                    "2",
                                    "NoData",
                                    "CalculationNeeded",
                                    "SemanticError",
                                    "EvaluationError",
                                    "DependencyError",
                                    "Incomplete",
                                    "SyntaxError"};
  return number.integer() < std::ssize(kNames) ? kNames[number.integer()] : to_text(number);
}

}  // namespace

xml::Element Inventory::database() const {
  const engine::Discover request{"DISCOVER_XML_METADATA",
                                 {{"DatabaseID", {database_id_}}, {"ObjectExpansion", {"ReferenceOnly"}}}};
  return xml::parse(world_.send({request}).response.rowset().at(0, "METADATA").text());
}

tools::ObjectPath Inventory::complete(const tools::ObjectPath& object) const {
  const xml::Element whole = database();
  const auto id = [](const xml::Element& element) { return std::string(element.child_text("ID")); };
  std::vector<std::vector<std::string>> paths;
  for (const xml::Element& cube : whole.items("Cubes")) {
    for (const xml::Element& group : cube.items("MeasureGroups")) {
      if (object.kind == "group") {
        paths.push_back({id(cube), id(group)});
        continue;
      }
      for (const xml::Element& partition : group.items("Partitions"))
        paths.push_back({id(cube), id(group), id(partition)});
    }
  }
  std::erase_if(paths, [&](const auto& path) { return path.back() != object.ids[0]; });
  if (paths.size() != 1) {
    fail(ErrorKind::Invalid, "{} objects are the {} '{}'. Give the whole path.", paths.size(), object.kind,
         object.ids[0]);
  }
  return {object.kind, paths[0]};
}

std::string Inventory::state(const tools::ObjectPath& object) const {
  const xml::Element whole = database();
  return std::string(descend(whole, object).back()->child_text("State"));
}

engine::Rowset Inventory::tabular_rowset(const std::string& name) const {
  engine::Request request{engine::Discover{"TMSCHEMA_" + name}};
  request.properties.set("Catalog", database_name_);
  return world_.send(std::move(request)).response.rowset();
}

std::vector<std::pair<std::string, std::string>> Inventory::states(const tools::TabularPath& path) const {
  std::map<std::int64_t, std::string> names;
  const engine::Rowset tables = tabular_rowset("TABLES");
  for (std::size_t i = 0; i < tables.rows.size(); ++i)
    names[tables.at(i, "ID").integer()] = tables.at(i, "Name").text();

  std::vector<std::pair<std::string, std::string>> states;
  constexpr std::pair<std::string_view, const char*> kKinds[] = {{"partition", "PARTITIONS"},
                                                                 {"column", "COLUMNS"},
                                                                 {"measure", "MEASURES"},
                                                                 {"hierarchy", "HIERARCHIES"},
                                                                 {"relationship", "RELATIONSHIPS"}};
  for (const auto& [kind, rowset] : kKinds) {
    const bool wanted =
        path.kind == "database" ? kind != "measure" : kind == (path.kind == "table" ? "partition" : path.kind);
    if (!wanted && kind != "column") continue;
    const engine::Rowset objects = tabular_rowset(rowset);
    for (std::size_t i = 0; i < objects.rows.size(); ++i) {
      const auto name_at = [&](const char* id) { return names[objects.at(i, id).integer()]; };
      std::string name;
      if (kind == "column") {
        name = to_text(objects.at(i, objects.at(i, "ExplicitName").is_null() ? "InferredName" : "ExplicitName"));
        names[objects.at(i, "ID").integer()] = name;
      } else {
        name = kind == "relationship" ? name_at("FromColumnID") : objects.at(i, "Name").text();
      }
      const std::string table = name_at(kind == "relationship" ? "FromTableID" : "TableID");
      if (wanted && (path.table.empty() || path.table == table) && (path.name.empty() || path.name == name))
        states.emplace_back(format("{} {}/{}", kind, table, name), state_name(objects.at(i, "State")));
    }
  }
  if (states.empty()) fail(ErrorKind::NotFound, "There is no {} '{}/{}'.", path.kind, path.table, path.name);
  return states;
}

engine::Rowset Inventory::about_partition(const std::string& rowset, const tools::ObjectPath& partition) const {
  const char* const restrictions[] = {"DATABASE_NAME", "CUBE_NAME", "MEASURE_GROUP_NAME", "PARTITION_NAME"};
  const xml::Element whole = database();
  engine::Discover request{rowset};
  for (std::size_t i = 0; const xml::Element* object : descend(whole, partition))
    request.restrictions[restrictions[i++]].emplace_back(object->child_text("Name"));
  return world_.send({request}).response.rowset();
}

std::vector<std::string> Inventory::aggregations(const tools::ObjectPath& partition) const {
  const engine::Rowset stats = about_partition("DISCOVER_PARTITION_STAT", partition);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < stats.rows.size(); ++i) {
    const std::string name = to_text(stats.at(i, "AGGREGATION_NAME"));
    if (!name.empty() && to_text(stats.at(i, "AGGREGATION_SIZE")) != "0") names.push_back(name);
  }
  return names;
}

std::vector<std::string> Inventory::indexed_attributes(const tools::ObjectPath& partition) const {
  const engine::Rowset stats = about_partition("DISCOVER_PARTITION_DIMENSION_STAT", partition);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < stats.rows.size(); ++i) {
    if (stats.at(i, "ATTRIBUTE_INDEXED") == Value(true))
      names.push_back(to_text(stats.at(i, "DIMENSION_NAME")) + "." + to_text(stats.at(i, "ATTRIBUTE_NAME")));
  }
  return names;
}

}  // namespace ck::runner
