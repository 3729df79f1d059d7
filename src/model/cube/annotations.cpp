#include "model/cube/annotations.h"

#include "base/text.h"
#include "model/cube/object.h"
#include "model/cube/path.h"
#include "model/tabular/json.h"

namespace ck::assl {

namespace {

constexpr std::pair<const char*, std::string SharedRows::*> kRowsMembers[] = {
    {"partition", &SharedRows::partition},    {"expression", &SharedRows::expression},
    {"dataSource", &SharedRows::data_source}, {"query", &SharedRows::query},
    {"schema", &SharedRows::schema},          {"table", &SharedRows::table}};

}  // namespace

SharedRows SharedRows::read(std::string_view text) {
  SharedRows rows;
  try {
    const json::Value object = json::parse(text);
    object.allow_only({"partition", "expression", "dataSource", "query", "schema", "table"});
    for (const auto& [name, member] : kRowsMembers) {
      if (const json::Value* value = object.find(name)) rows.*member = value->lines();
    }
  } catch (const Error& error) {
    fail(ErrorKind::Invalid, "An annotation {} cannot be read. {}", kRows, error.what());
  }
  return rows;
}

std::string SharedRows::write() const {
  json::Value object = json::object();
  for (const auto& [name, member] : kRowsMembers) {
    if (!(this->*member).empty()) object.add(name, json::string(this->*member));
  }
  return json::write(object, false);
}

bool read_annotation_flag(std::string_view name, std::string_view value) {
  if (const auto flag = parse_flag(value)) return *flag;
  fail(ErrorKind::Invalid, "The annotation {} is '{}', but it must be true or false.", name, value);
}

bool is_own_annotation(std::string_view name) { return ascii_lower(name).starts_with("cubekiln."); }

const xml::Element* find_annotation(const xml::Element& object, std::string_view name) {
  for (const xml::Element& annotation : object.items("Annotations")) {
    if (equals_ignoring_case(annotation.child_text("Name"), name)) return &annotation;
  }
  return nullptr;
}

void set_annotation(xml::Element& object, std::string_view name, const std::optional<std::string>& text) {
  std::vector<xml::Element>& all = collection(object, "Annotations").children;
  std::erase_if(all, [&](const xml::Element& one) { return equals_ignoring_case(one.child_text("Name"), name); });
  if (text) {
    xml::Element& added = all.emplace_back(xml::Element{object.space, object.prefix, "Annotation"});
    set_property(added, "Name", name);
    set_property(added, "Value", *text);
  } else if (all.empty()) {
    std::erase_if(object.children, [](const xml::Element& child) { return child.name == "Annotations"; });
  }
}

bool annotation_flag(const xml::Element& object, std::string_view name) {
  const xml::Element* annotation = find_annotation(object, name);
  return annotation != nullptr && read_annotation_flag(name, annotation->child_text("Value"));
}

}  // namespace ck::assl
