// `Refresh` and `MergePartitions`.

#include <algorithm>
#include <set>

#include "model/tabular/bim.h"
#include "model/tabular/tom/cells.h"
#include "model/tabular/tom/commands.h"
#include "model/tabular/tom/graph.h"

namespace ck::tom {
namespace {

using tmsl::Type;

/// A `Refresh` has no order, so its objects are cleared first, then loaded, then calculated.
constexpr tmsl::Choice kTypes[] = {{"clearValues", 2}, {"dataOnly", 4},   {"full", 1},     {"add", 7},
                                   {"automatic", 5},   {"defragment", 8}, {"calculate", 3}};

constexpr Type kOverridden[] = {Type::DataSource, Type::Expression, Type::Column, Type::Partition};

json::Value object_at(int line) { return {.kind = json::Value::Kind::Object, .position = {line}}; }

json::Value holding(std::string member, json::Value value) {
  json::Value holder = object_at(value.position.line);
  holder.add(std::move(member), std::move(value));
  return holder;
}

json::Value& member_of(json::Value& holder, std::string_view name) {
  const auto found = std::ranges::find(holder.children, name, &json::Value::name);
  return found != holder.children.end() ? *found : holder.add(std::string(name), json::array());
}

json::Value path_of(const Node& node, int line) {
  json::Value path = node.parent != nullptr ? path_of(*node.parent, line) : object_at(line);
  if (node.type() != Type::Model) {
    path.add(std::string(node.via != nullptr ? node.via->tmdl : "database"), json::string(std::string(node.name())));
  }
  return path;
}

/// Outside rowsets, a table or partition is named by elements of its own.
Address address_in(const xml::Element& holder, std::string_view id_element) {
  Address address{.line = holder.line};
  if (const xml::Element* id = holder.child(id_element)) address.id = read_id(*id);
  if (const xml::Element* name = holder.child("TableName")) address.names.emplace_back("Table", name->text);
  if (const xml::Element* name = holder.child("PartitionName")) address.names.emplace_back("Partition", name->text);
  return address;
}

class Translator {
 public:
  explicit Translator(const tmsl::Object& database) : graph_(database) {}

  json::Value refresh(const xml::Element& command) {
    for (Row& row : rows_in(command, {"DatabaseID", "MaxParallelism", "Bindings"})) read_object(row);
    for (const xml::Element& binding : command.items("Bindings")) read_binding(binding);
    json::Value sequence = object_at(command.line);
    if (const xml::Element* limit = command.child("MaxParallelism")) {
      sequence.add("maxParallelism", json::string(limit->text)).position = {limit->line};
    }
    json::Value& operations = sequence.add("operations", json::array());
    for (auto& [key, part] : parts_) operations.children.push_back(holding("refresh", std::move(part)));
    return holding("sequence", std::move(sequence));
  }

  json::Value merge(const xml::Element& command) {
    const Address target = address_in(command, "PartitionID");
    json::Value merge = holding("target", path_of(graph_.find(target, Type::Partition), command.line));
    json::Value& sources = merge.add("sources", json::array());
    for (Row& row : rows_in(command, {"DatabaseID", "PartitionID", "TableName", "PartitionName"})) {
      sources.children.push_back(path_of(find(row), row.line()));
      row.finish();
    }
    return holding("mergePartitions", std::move(merge));
  }

 private:
  const Node& find(Row& row) {
    return graph_.find(row.take_address("ID").value_or(Address{.line = row.line()}), row.type());
  }

  void read_object(Row& row) {
    if (row.type() != Type::Model && row.type() != Type::Table && row.type() != Type::Partition) {
      fail(ErrorKind::Invalid, "Line {}: a refresh takes the model, tables and partitions.", row.line());
    }
    const Node& node = find(row);
    const std::optional<json::Value> number = row.take("RefreshType");
    if (!number) fail(ErrorKind::Invalid, "The row at line {} needs RefreshType.", row.line());
    const auto* type = std::ranges::find(kTypes, number->integer(), &tmsl::Choice::number);
    if (type == std::end(kTypes)) number->reject("'RefreshType' cannot be {}.", number->text);
    row.finish();

    json::Value part = holding("type", json::string(std::string(type->name)));
    part.add("applyRefreshPolicy", json::boolean(false));  // TOM applies policies itself, and sends what follows.
    json::Value& shared = parts_.try_emplace(type - kTypes, std::move(part)).first->second;
    member_of(shared, "objects").children.push_back(path_of(node, row.line()));
    part_by_object_[&node] = &shared;
  }

  const Node& find_scope(const xml::Element& binding) {
    const Address address = address_in(binding, "ObjectID");
    const Node* node = address.id != 0 ? graph_.with_id(address.id) : nullptr;
    const Type by_names = address.names.empty()       ? Type::Model
                          : address.names.size() == 1 ? Type::Table
                                                      : Type::Partition;
    return graph_.find(address, node != nullptr ? node->type() : address.id != 0 ? Type::Partition : by_names);
  }

  /// The refreshes that take in some of the object.
  std::set<json::Value*> parts_with(const Node& node) const {
    std::set<json::Value*> parts;
    for (const Node* outer = &node; outer != nullptr; outer = outer->parent) {
      if (const auto found = part_by_object_.find(outer); found != part_by_object_.end()) parts.insert(found->second);
    }
    if (node.type() == Type::Partition) return parts;
    for (const auto& [object, part] : part_by_object_) {
      if (object->is_within(node)) parts.insert(part);
    }
    return parts;
  }

  void read_binding(const xml::Element& binding) {
    const Node& scope = find_scope(binding);
    for (Row& row : rows_in(binding, {"ObjectID", "TableName", "PartitionName"})) {
      if (!std::ranges::contains(kOverridden, row.type())) {
        fail(ErrorKind::Invalid, "Line {}: a {} cannot be overridden.", row.line(), info(row.type()).noun);
      }
      const Node& original = find(row);
      json::Value overrides = holding("scope", path_of(scope, binding.line));
      member_of(overrides, original.via->name).children.push_back(read_override(row, original));
      const Node& refreshed = original.type() == Type::Partition ? original : scope;
      const std::set<json::Value*> parts = parts_with(refreshed);
      if (parts.empty()) {
        fail(ErrorKind::Invalid, "Line {}: the override is for the {}, which the command does not refresh.", row.line(),
             refreshed.describe());
      }
      for (json::Value* part : parts) member_of(*part, "overrides").children.push_back(overrides);
    }
  }

  json::Value read_override(Row& row, const Node& original) {
    json::Value given = row.type() == Type::Partition ? holding("source", read_source(row, original))
                                                      : read_properties(row, tmsl::Object(row.type()));
    given.position = {row.line()};
    given.add("originalObject", path_of(original, row.line()));
    row.finish();
    return given;
  }

  json::Value read_source(Row& row, const Node& partition) {
    tmsl::Object source(Type::PartitionSource);
    if (const tmsl::Object* old = partition.own.child("source"); old != nullptr && old->text("type") != "query") {
      source.set("type", "m");
    }
    if (const std::optional<Address> address = row.take_address("DataSourceID"); address && !address->is_empty()) {
      source.set("dataSource", std::string(graph_.find(*address, Type::DataSource).name()));
    }
    return read_properties(row, std::move(source));
  }

  static json::Value read_properties(Row& row, tmsl::Object given) {
    take_properties(row, given);
    // A column that is given neither a name nor a type is not told to infer them.
    if (given.type() == Type::Column) {
      given.erase("isNameInferred");
      given.erase("isDataTypeInferred");
    }
    return to_json(given);
  }

  Graph graph_;
  std::map<std::ptrdiff_t, json::Value> parts_;  ///< A refresh for each type.
  std::map<const Node*, json::Value*> part_by_object_;
};

}  // namespace

json::Value as_tmsl(const xml::Element& command, const tmsl::Object& database) {
  Translator translator(database);
  return command.name == "Refresh" ? translator.refresh(command) : translator.merge(command);
}

}  // namespace ck::tom
