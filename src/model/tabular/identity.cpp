#include "model/tabular/identity.h"

#include <algorithm>
#include <unordered_map>

#include "model/tabular/lower.h"
#include "model/tabular/spelling.h"

namespace ck::tmsl {
namespace {

Object implied(Object object) {
  object.set_identity({.is_implied = true});
  return object;
}

void add_implied_to_table(Object& table, const Object* old) {
  const auto is_row_number = [](const Object& column) { return column.text("type") == "rowNumber"; };
  if (std::ranges::none_of(table.children("columns"), is_row_number)) {
    std::vector<Object>& columns = table.edit("columns");
    columns.insert(columns.begin(), row_number_column());
  }
  if (table.child("calculationGroup") != nullptr && table.children("partitions").empty()) {
    Object& partition = table.add("partitions", implied(Object(Type::Partition)));
    partition.set("name", "Partition");
    partition.add("source", Object(Type::PartitionSource)).set("type", "calculationGroup");
  }
  if (old == nullptr || source_type(table) != "calculated") return;
  // They wait here for `identify_inferred_columns`, so that they keep their IDs.
  for (const Object& column : old->children("columns")) {
    const bool inferred = column.identity().is_implied && !is_row_number(column);
    if (inferred && table.find("columns", column.name()) == nullptr) table.add("columns", column);
  }
}

/// For each object, the old one that it replaces. By name, it is that with its lineage tag, or else its name, or else
/// its place.
std::vector<const Object*> find_twins(std::span<const Object> objects, std::span<const Object> old,
                                      Adoption::Twins rule) {
  std::vector<const Object*> twins(objects.size());
  if (objects.empty() || old.empty()) return twins;
  std::vector<bool> taken(old.size());
  const auto match_by = [&](const auto& key_of) {
    std::unordered_map<std::string, std::size_t> positions;
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (!taken[i]) positions.emplace(key_of(old[i], i), i);
    }
    positions.erase("");
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const auto found = twins[i] == nullptr ? positions.find(key_of(objects[i], i)) : positions.end();
      if (found == positions.end() || taken[found->second]) continue;
      taken[found->second] = true;
      twins[i] = &old[found->second];
    }
  };
  if (rule == Adoption::Twins::ById) {
    // Of the old objects, only the source of a partition has the ID 0.
    match_by([](const Object& object, std::size_t) { return std::to_string(object.id()); });
    return twins;
  }
  const auto name = [](const Object& object, std::size_t) { return fold_name(object.name()); };
  if (info(objects.front().type()).find("lineageTag") != nullptr) {
    const auto tag = [](const Object& object, std::size_t) { return std::string(object.text("lineageTag")); };
    // An object that was copied with its tag must not take the ID, and so the data, of the original.
    match_by([&](const Object& object, std::size_t i) { return tag(object, i) + '\n' + name(object, i); });
    match_by(tag);
  }
  match_by(name);
  match_by([](const Object& object, std::size_t i) {
    return object.name().empty() || object.type() == Type::Model ? std::to_string(i) : "";
  });
  return twins;
}

Object inferred_column(const tabular::Column& column) {
  Object object = implied(Object(Type::Column));
  object.set("type", "calculatedTableColumn");
  object.set("name", column.name);
  object.set("dataType", std::string(type_name(column.type)));
  object.set("isNameInferred", "true");
  object.set("isDataTypeInferred", "true");
  object.set("sourceColumn", column.source_column);
  return object;
}

}  // namespace

Adoption::Adoption(const Object* database, std::int64_t now, Twins twins)
    : next_id_(database == nullptr ? 1 : std::max<std::int64_t>(database->integer("nextId"), 1)),
      now_(now),
      twins_(twins),
      masker_(database) {}

void Adoption::adopt(Object& object, const Object* old) {
  if (old != nullptr && object.shares(*old)) return;
  const Type type = object.type();
  Object::Identity identity = old == nullptr ? Object::Identity() : old->identity();
  identity.is_implied = object.identity().is_implied;
  if (old == nullptr && type != Type::Database && type != Type::PartitionSource) {
    identity.id = next_id_;
    next_id_ += type == Type::Kpi || type == Type::Translation ? kIdsInBlock : 1;
  }
  if (old != nullptr) restore_passwords(object, *old, masker_);
  if (type == Type::Database && object.child("model") == nullptr) object.add("model", Object(Type::Model));
  if (type == Type::Table) add_implied_to_table(object, old);
  if (type == Type::Column && object.child("attributeHierarchy") == nullptr) {
    object.add("attributeHierarchy", implied(Object(Type::AttributeHierarchy)));
  }

  bool restructured = false;
  for (const Property& property : info(type).properties) {
    if (property.holds_objects()) restructured |= adopt_children(object, old, property);
  }
  // A partition's source is a part of it.
  const bool modified = old == nullptr || !same_properties(object, *old) || (type == Type::Partition && restructured);
  if (modified) identity.modified = now_;
  if (modified || restructured) identity.structure_modified = now_;
  object.set_identity(identity);
  object.set_origin("");
}

bool Adoption::adopt_children(Object& object, const Object* old, const Property& property) {
  const std::span<const Object> before = old == nullptr ? std::span<const Object>() : old->children(property);
  if (object.children(property).empty()) return !before.empty();
  std::vector<Object>& children = object.edit(property.name);
  const std::vector<const Object*> twins = find_twins(children, before, twins_);
  bool changed = children.size() != before.size();
  for (std::size_t i = 0; i < children.size(); ++i) {
    adopt(children[i], twins[i]);
    changed |= twins[i] == nullptr || twins[i]->identity() != children[i].identity();
  }
  return changed;
}

void Adoption::finish(Object& database) const { database.set("nextId", std::to_string(next_id_)); }

Object row_number_column() {
  Object column = implied(Object(Type::Column));
  column.set("type", "rowNumber");
  column.set("name", "RowNumber-2662979B-1795-4F74-8F37-6A1BA8059B61");
  column.set("dataType", "int64");
  column.set("isHidden", "true");
  column.set("isUnique", "true");
  column.set("isNullable", "false");
  return column;
}

std::string_view source_type(const Object& table) {
  const Object* partition = table.child("partitions");
  const Object* source = partition == nullptr ? nullptr : partition->child("source");
  return source == nullptr ? "" : source->text("type");
}

void identify_inferred_columns(Object& database, tabular::Model& model) {
  Adoption adoption(&database, database.identity().structure_modified);
  for (std::size_t t = 0; t < model.tables.size(); ++t) {
    const Object old = model_of(database).children("tables")[t];
    std::vector<Object> columns;
    for (const Object& column : old.children("columns")) {
      if (!column.identity().is_implied || column.text("type") == "rowNumber") columns.push_back(column);
    }
    const std::size_t stated = columns.size();
    for (const tabular::ColumnId id : model.tables[t].columns) {
      if (model.columns[id].id != 0) continue;
      Object& column = columns.emplace_back(inferred_column(model.columns[id]));
      adoption.adopt(column, old.find("columns", column.name()));
      model.columns[id].id = column.id();
    }
    if (columns.size() == stated && stated == old.children("columns").size()) continue;
    database.edit("model").front().edit("tables")[t].edit("columns") = std::move(columns);
    adoption.finish(database);
  }
}

}  // namespace ck::tmsl
