// `cubekiln process`

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/inventory.h"
#include "cli/process_tabular.h"
#include "cli/terminal.h"
#include "model/cube/annotations.h"

namespace ck::cli {
namespace {

using assl::Kind;
using Item = Inventory::Item;

struct ProcessType {
  std::string_view word;
  std::string_view name;  ///< In XMLA.
  Kind everything;        ///< What it applies to when no object is named.
  std::string_view done;
  std::string_view refresh;  ///< In TMSL. Empty if it has none.
};

constexpr auto kTypes = std::to_array<ProcessType>({
    {"full", "ProcessFull", Kind::Database, "Processed", "full"},
    {"default", "ProcessDefault", Kind::Database, "Processed", "automatic"},
    {"data", "ProcessData", Kind::Cube, "Loaded", "dataOnly"},
    {"indexes", "ProcessIndexes", Kind::Cube, "Indexed"},
    {"clear", "ProcessClear", Kind::Database, "Cleared", "clearValues"},
    {"clear-indexes", "ProcessClearIndexes", Kind::Cube, "Cleared the indexes of"},
    {"update", "ProcessUpdate", Kind::Dimension, "Updated"},
    {"add", "ProcessAdd", Kind::Database, "Added to", "add"},
    {"structure", "ProcessStructure", Kind::Cube, "Processed the structure of"},
    {"clear-cases", "ProcessClearStructureOnly", Kind::MiningStructure, "Dropped the cases of"},
    {"script-cache", "ProcessScriptCache", Kind::Cube, "Checked the script of"},
    {"calculate", "ProcessRecalc", Kind::Database, "Calculated", "calculate"},
    {"defragment", "ProcessDefrag", Kind::Database, "Defragmented", "defragment"},
});

std::vector<Item> chosen(const Inventory& inventory, const ProcessOptions& options, const ProcessType& type) {
  if (!options.objects.empty()) return inventory.resolve(options.objects);
  std::vector<Item> items = inventory.items();
  Kind everything = type.everything;
  if (items.front().is_tabular && everything == Kind::Cube)
    everything = items.front().takes_tmsl ? Kind::Database : Kind::Dimension;
  std::erase_if(items, [&](const Item& item) { return item.path.kind() != everything; });
  if (items.empty()) {
    fail(ErrorKind::NotFound, "Database '{}' has no {}.", options.database, assl::info(type.everything).noun);
  }
  return items;
}

/// The partition that a cube, measure group or table stands for, if it has only one.
Item only_partition(const Inventory& inventory, const Item& holder) {
  std::vector<const Item*> partitions;
  for (const Item& item : inventory.items()) {
    const auto in_path = [&](const assl::Path::Step& step) { return item.path.id(step.kind) == step.id; };
    if (item.path.kind() == Kind::Partition && std::ranges::all_of(holder.path.steps, in_path)) {
      partitions.push_back(&item);
    }
  }
  if (partitions.size() == 1) return *partitions.front();
  fail(ErrorKind::Invalid, "Rows are added to one partition, and the {} '{}' has {}. Name one.", holder.noun(),
       holder.names.back(), partitions.size());
}

xml::Element& add_child(xml::Element& parent, std::string_view name) {
  return parent.children.emplace_back(xml::Element{parent.space, parent.prefix, std::string(name)});
}

void bind_partition(const assl::Path& partition, const std::string& query, xml::Element& batch) {
  xml::Element& binding = add_child(add_child(batch, "Bindings"), "Binding");
  binding.children = assl::write_path(partition).children;
  xml::Element& source = add_child(binding, "Source");
  source.attributes.push_back({std::string(xml::kSchemaInstance), "xsi", "type", "QueryBinding"});
  assl::set_property(source, "QueryDefinition", query);
}

xml::Element definition_of(Client& client, const assl::Path& path, const std::string& expansion) {
  engine::Discover discover{"DISCOVER_XML_METADATA", {{"ObjectExpansion", {expansion}}}};
  for (const xml::Element& id : assl::write_path(path).children) discover.restrictions[id.name] = {id.text};
  return xml::parse(to_text(client.send({.body = std::move(discover)}).rowset().at(0, "METADATA")));
}

/// A dimension takes no query of its own, so the query replaces the view's table that holds its key.
void bind_dimension(Client& client, const assl::Path& path, const std::string& query, xml::Element& batch) {
  const xml::Element dimension = definition_of(client, path, "ObjectProperties");
  std::string table;
  for (const xml::Element& attribute : dimension.items("Attributes")) {
    if (!equals_ignoring_case(attribute.child_text("Usage"), "Key") || attribute.items("KeyColumns").empty()) continue;
    const xml::Element* column = attribute.items("KeyColumns").front().child("Source");
    if (column != nullptr) table = column->child_text("TableID");
  }
  if (table.empty()) fail(ErrorKind::Invalid, "The {} is not bound to a table.", assl::describe(path));

  xml::Element& view = add_child(batch, "DataSourceView");
  if (const xml::Element* source = dimension.child("Source")) {
    assl::set_property(view, "ID", source->child_text("DataSourceViewID"));
  } else {
    const xml::Element database = definition_of(client, path.parent(), "ReferenceOnly");
    assl::set_property(view, "ID", assl::id_of(database.items("DataSourceViews").at(0)));
  }
  xml::Element* element = &add_child(view, "Schema")
                               .children.emplace_back(xml::Element{"http://www.w3.org/2001/XMLSchema", "xs", "schema"});
  for (const auto* name : {"element", "complexType", "choice", "element"}) element = &add_child(*element, name);
  element->attributes = {{.name = "name", .value = xml::encode_name(xml::decode_name(table))},
                         {"urn:schemas-microsoft-com:xml-msprop", "msprop", "QueryDefinition", query}};
}

/// All of the objects are processed together, in one transaction.
xml::Element process_command(const std::vector<Item>& objects, const ProcessOptions& options, const ProcessType& type) {
  xml::Element batch{.space = std::string(assl::kSpace), .name = "Batch"};
  if (options.affected) batch.attributes.push_back({.name = "ProcessAffectedObjects", .value = "true"});
  xml::Element& parallel = add_child(batch, "Parallel");
  if (options.max_parallel > 0) {
    parallel.attributes.push_back({.name = "MaxParallel", .value = std::to_string(options.max_parallel)});
  }
  for (const Item& object : objects) {
    xml::Element& command = add_child(parallel, "Process");
    command.children.push_back(assl::write_path(object.path));
    assl::set_property(command, "Type", type.name);
  }
  return batch;
}

engine::Command assl_command(Client& client, std::vector<Item> objects, const ProcessOptions& options,
                             const ProcessType& type) {
  if (objects.front().is_tabular) place_in_measure_groups(client, objects);
  xml::Element batch = process_command(objects, options, type);
  const Item& first = objects.front();
  if (options.query && first.path.kind() == Kind::Dimension) bind_dimension(client, first.path, *options.query, batch);
  if (options.query && first.path.kind() == Kind::Partition) bind_partition(first.path, *options.query, batch);
  return {std::move(batch)};
}

/// ": 1,200 rows, 50 more than before"
std::string size_change(const Value& before, const Value& after, const Item& item) {
  if (after.is_null()) return "";
  const std::string noun = item.is_dimension()                           ? "member"
                           : item.path.id(Kind::MiningStructure).empty() ? "row"
                                                                         : "case";
  std::string text = ck::format(": {} {}{}", with_commas(after.integer()), noun, after.integer() == 1 ? "" : "s");
  if (before.is_null() || before == after) return text;
  const std::int64_t change = after.integer() - before.integer();
  return ck::format("{}, {} {} than before", text, with_commas(std::abs(change)), change > 0 ? "more" : "fewer");
}

}  // namespace

std::vector<std::string> process_types() {
  std::vector<std::string> words;
  for (const ProcessType& type : kTypes) {
    words.emplace_back(type.word);
    if (!type.refresh.empty() && type.refresh != type.word) words.emplace_back(type.refresh);
  }
  return words;
}

void process(Client& client, const ProcessOptions& options) {
  const auto type = std::ranges::find_if(
      kTypes, [&](const ProcessType& other) { return other.word == options.type || other.refresh == options.type; });
  check(type != kTypes.end(), "the process type is a known one");
  const Inventory before(client, options.database);
  if (before.items().front().is_tabular && type->refresh.empty()) {
    fail(
        ErrorKind::Invalid,
        "--type {} is for multidimensional databases. A tabular one takes full, automatic, dataOnly, clearValues, add, "
        "calculate and defragment.",
        type->word);
  }
  std::vector<Item> objects = chosen(before, options, *type);
  for (Item& object : objects) {
    if (options.type == "add" && !object.is_dimension()) object = only_partition(before, object);
  }
  const Item& first = objects.front();
  engine::Request request;
  if (first.takes_tmsl) {
    request.body = refresh_command(client, objects, options, type->refresh);
  } else {
    request.body = assl_command(client, objects, options, *type);
  }
  if (options.allow_repeated_add) request.properties.set(assl::kAllowRepeatedAdd, "true");
  if (options.plan) return client.plan(std::move(request));

  const Stopwatch stopwatch;
  client.send(request).checked();
  const std::string elapsed = stopwatch.elapsed();
  const Inventory after(client, options.database);
  const std::vector<Item> now = after.find(objects);
  if (client.format() != Format::Table) return print(after.table(now), client.format());
  if (objects.size() > 1 || now.empty())
    return say(ck::format("{} {} objects in {}.", type->done, objects.size(), elapsed));
  say(ck::format("{} {} '{}' in {}{}.", type->done, first.noun(), first.names.back(), elapsed,
                 size_change(before.at(first, "ROWS"), after.at(now.front(), "ROWS"), first)));
}

}  // namespace ck::cli
