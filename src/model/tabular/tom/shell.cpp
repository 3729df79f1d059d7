// TOM creates and alters a database itself with ASSL, and all that is in it with its own commands.

#include <algorithm>

#include "base/text.h"
#include "model/cube/object.h"
#include "model/tabular/spelling.h"
#include "model/tabular/tom/commands.h"

namespace ck::tom {
namespace {

using tmsl::Object;

void read_property(const xml::Element& element, Object& database) {
  const tmsl::Property* property = info(tmsl::Type::Database).find(element.name);
  if (element.name == "StorageEngineUsed" || (property != nullptr && property->use == tmsl::Property::Use::Status))
    return;
  if (element.name == "Annotations") {
    for (const xml::Element& given : element.children) {
      Object& annotation = database.add("annotations", Object(tmsl::Type::Annotation));
      annotation.set("name", std::string(given.child_text("Name")));
      const xml::Element* value = given.child("Value");
      if (value != nullptr)
        annotation.set("value", value->children.empty() ? value->text : to_string(value->children[0]));
    }
    return;
  }
  if (property == nullptr || !property->is_written() || property->holds_objects()) {
    fail(ErrorKind::Invalid, "{} at line {} is not allowed in a Database whose StorageEngineUsed is TabularMetadata.",
         element.name, element.line);
  }
  json::Value value = json::string(std::string(trim(element.text)));
  value.name = element.name;
  value.position = {element.line};
  database.set(*property, tmsl::read_value(value, *property));
}

}  // namespace

bool is_shell(const xml::Element& database) { return database.child_text("StorageEngineUsed") == "TabularMetadata"; }

tmsl::Edit edit_of_shell(const assl::Edit& edit, const Object* old) {
  const std::string_view id = edit.target.id(assl::Kind::Database);
  if (old == nullptr && !edit.may_be_missing) fail(ErrorKind::NotFound, "There is no database with the ID '{}'.", id);
  if (old != nullptr && !edit.may_exist) fail(ErrorKind::Invalid, "The database '{}' already exists.", old->name());

  Object database(tmsl::Type::Database);
  for (const xml::Element& element : edit.definition->children) read_property(element, database);
  if (!equals_ignoring_case(assl::id_of(*edit.definition), id)) {
    fail(ErrorKind::Invalid, "The command names the database '{}', but its definition has another ID.", id);
  }
  database.set("name", std::string(assl::name_of(*edit.definition)));
  database.set("id", std::string(id));
  if (old != nullptr && edit.action == assl::Edit::Action::Alter) {
    database.add("model", model_of(*old));
    if (!database.has("compatibilityLevel"))
      database.set("compatibilityLevel", std::string(old->text("compatibilityLevel")));
  }
  const std::string name((old != nullptr ? *old : database).name());
  return {tmsl::Edit::Action::CreateOrReplace, {.database = name}, std::move(database)};
}

}  // namespace ck::tom
