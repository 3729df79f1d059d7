#include "cli/process_tabular.h"

#include <algorithm>

#include "cli/export.h"
#include "model/tabular/bim.h"
#include "model/tabular/edit.h"
#include "model/tabular/from_assl.h"
#include "model/tabular/lower.h"

namespace ck::cli {
namespace {

using assl::Kind;
using Item = Inventory::Item;

json::Value path_of(const Item& item) {
  constexpr const char* kMembers[] = {"database", "table", "partition"};
  json::Value path = json::object();
  for (std::size_t i = 0; i < item.names.size(); ++i) path.add(kMembers[i], json::string(item.names[i]));
  return path;
}

json::Value with_member(std::string name, json::Value value) {
  json::Value object = json::object();
  object.add(std::move(name), std::move(value));
  return object;
}

json::Value with_item(json::Value item) {
  json::Value array = json::array();
  array.children.push_back(std::move(item));
  return array;
}

/// The text is in the language of the partition's own.
json::Value override_of(Client& client, const Item& partition, const std::string& text) {
  const tmsl::Object database = tmsl::read_object(json::parse(definition_of(client, partition)), tmsl::Type::Database);
  const tmsl::Object* own =
      tmsl::resolve({.table = partition.names[1], .partition = partition.names[2]}, database).child("source");
  const bool is_m = own != nullptr && own->text("type") == "m";
  json::Value source = with_member("type", json::string(is_m ? "m" : "query"));
  source.add(is_m ? "expression" : "query", json::string(text));
  json::Value entry = with_member("originalObject", path_of(partition));
  entry.add("source", std::move(source));
  return with_member("partitions", with_item(std::move(entry)));
}

}  // namespace

engine::Statement refresh_command(Client& client, const std::vector<Item>& objects, const ProcessOptions& options,
                                  std::string_view type) {
  json::Value refresh = with_member("type", json::string(std::string(type)));
  json::Value& paths = refresh.add("objects", json::array());
  for (const Item& object : objects) paths.children.push_back(path_of(object));
  if (options.query) refresh.add("overrides", with_item(override_of(client, objects.front(), *options.query)));
  json::Value sequence = with_member("operations", with_item(with_member("refresh", std::move(refresh))));
  sequence.add("maxParallelism", {.kind = json::Value::Kind::Number, .text = std::to_string(options.max_parallel)});
  return {json::write(with_member("sequence", std::move(sequence)))};
}

void place_in_measure_groups(Client& client, std::vector<Item>& objects) {
  if (std::ranges::none_of(objects, [](const Item& item) { return item.path.kind() == Kind::Partition; })) return;
  const xml::Element database = xml::parse(definition_of(client, objects.front()));
  const tabular::Model model = tmsl::lower(tmsl::from_assl(database)).model;
  std::map<std::string, assl::Path, std::less<>> groups;  // By the ID of the table.
  for (const xml::Element& cube : database.items("Cubes")) {
    for (const xml::Element& group : cube.items("MeasureGroups")) {
      const auto table = tmsl::table_of_measure_group(assl::id_of(group), database, model);
      if (!table) continue;
      groups[model.tables[*table].assl_id] = {{{Kind::Database, std::string(assl::id_of(database))},
                                               {Kind::Cube, std::string(assl::id_of(cube))},
                                               {Kind::MeasureGroup, std::string(assl::id_of(group))}}};
    }
  }
  for (Item& object : objects) {
    if (object.path.kind() != Kind::Partition) continue;
    const auto group = groups.find(object.path.id(Kind::Dimension));
    object.path = group == groups.end() ? object.path.parent()
                                        : group->second.child(Kind::Partition, object.path.id(Kind::Partition));
  }
}

}  // namespace ck::cli
