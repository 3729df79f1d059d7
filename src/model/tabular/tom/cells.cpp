#include "model/tabular/tom/cells.h"

#include <algorithm>

#include "model/tabular/spelling.h"

namespace ck::tom {
namespace {

using tmsl::Object;
using tmsl::Property;
using tmsl::Type;
using Kind = Property::Kind;

void set_cell(const json::Value& cell, const Property& property, Object& object) {
  if (cell.text.empty()) return object.erase(property.name);
  if (holds_json(object, property))
    return object.set(property, json::write(json::parse(cell.text, cell.position), false));
  if (property.kind != Kind::Choice) return object.set(property, tmsl::read_value(cell, property));
  const auto choice = std::ranges::find(property.choices, cell.integer(), &tmsl::Choice::number);
  if (choice == property.choices.end()) cell.reject("'{}' cannot be {}.", cell.name, cell.text);
  object.set(property, std::string(choice->name));
}

void set_flag(Object& object, std::string_view property, bool value) {
  value ? object.set(property, "true") : object.erase(property);
}

/// A column has one name and one type, and flags that say whether they were inferred.
void take_inferred(Row& row, Object& column) {
  const std::optional<json::Value> inferred = row.take("InferredName");
  const std::optional<json::Value> stated = row.take("ExplicitName");
  const bool is_stated = stated ? !stated->text.empty() : column.has("name") && !column.flag("isNameInferred");
  if (is_stated ? stated : inferred) column.set("name", (is_stated ? stated : inferred)->text);
  set_flag(column, "isNameInferred", !is_stated);

  const std::optional<json::Value> type = row.take("ExplicitDataType");
  if (type) set_cell(*type, *info(Type::Column).find("dataType"), column);
  if (type || !column.has("dataType")) set_flag(column, "isDataTypeInferred", column.text("dataType") == "automatic");
}

/// Three properties share the column `QueryDefinition`.
std::string_view definition_property(const Object& source) {
  const std::string_view type = source.text("type");
  return type == "query" ? "query" : type == "entity" ? "entityName" : "expression";
}

void take_source(Row& row, Object& source) {
  const std::string_view before = definition_property(source);
  if (const auto type = row.take("Type")) set_cell(*type, *info(Type::PartitionSource).find("type"), source);
  const std::string_view after = definition_property(source);
  if (before != after && source.has(before)) {
    source.set(after, std::string(source.text(before)));
    source.erase(before);
  }
  if (const auto text = row.take("QueryDefinition")) set_cell(*text, *info(Type::PartitionSource).find(after), source);
}

}  // namespace

void take_properties(Row& row, Object& object) {
  const tmsl::TypeInfo& type = info(object.type());
  if (type.type == Type::Column) take_inferred(row, object);
  if (type.type == Type::PartitionSource) take_source(row, object);
  // The main property comes last, since others say how to read it.
  for (const bool is_main : {false, true}) {
    for (const Property& property : type.properties) {
      if (!property.is_written() || property.holds_objects() || property.kind == Kind::Reference) continue;
      if (property.column.empty() || is_main != (property.name == type.main_property)) continue;
      if (const auto cell = row.take(property.column)) set_cell(*cell, property, object);
    }
  }
}

}  // namespace ck::tom
