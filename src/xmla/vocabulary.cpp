#include "xmla/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ck::xmla {
namespace {

using Type = engine::Rowset::Type;

struct TypeName {
  std::string_view name;
  Type column;
  DataType data;
};

/// Where several names fit a type, the first is the one written.
constexpr auto kTypes = std::to_array<TypeName>({
    {"xsd:string", Type::String, DataType::Text},
    {"xsd:double", Type::Double, DataType::Double},
    {"xsd:decimal", Type::Decimal, DataType::Decimal},
    {"xsd:long", Type::Long, DataType::Integer},
    {"xsd:boolean", Type::Boolean, DataType::Boolean},
    {"xsd:dateTime", Type::DateTime, DataType::DateTime},
    {"xsd:int", Type::Int, DataType::Integer},
    {"xsd:short", Type::Short, DataType::Integer},
    {"xsd:unsignedShort", Type::UnsignedShort, DataType::Integer},
    {"xsd:unsignedInt", Type::UnsignedInt, DataType::Integer},
    {"xsd:unsignedLong", Type::UnsignedLong, DataType::Integer},
    {"uuid", Type::Uuid, DataType::Text},
    {"xmlDocument", Type::Xml, DataType::Text},
    {"xsd:float", Type::Double, DataType::Double},
    {"xsd:integer", Type::Long, DataType::Integer},
    {"xsd:byte", Type::Short, DataType::Integer},
    {"xsd:unsignedByte", Type::Short, DataType::Integer},
});

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

template <typename Table, typename Key, typename Projection>
const auto& find_or_first(const Table& table, const Key& key, Projection projection) {
  const auto found = std::ranges::find(table, key, projection);
  return found == table.end() ? table.front() : *found;
}

}  // namespace

std::string_view type_name(Type type) {
  return type == Type::Variant || type >= Type::List ? "" : find_or_first(kTypes, type, &TypeName::column).name;
}

Type column_type(std::string_view name) {
  if (name.empty()) return Type::Variant;
  return find_or_first(kTypes, local_name(name), [](const TypeName& type) { return local_name(type.name); }).column;
}

std::string_view type_name(DataType type) {
  return type == DataType::Null ? "" : find_or_first(kTypes, type, &TypeName::data).name;
}

DataType data_type(Type type) {
  return type == Type::Variant ? DataType::Null : find_or_first(kTypes, type, &TypeName::column).data;
}

void ElementNames::add(std::string_view name) {
  std::string element = xml::encode_name(name.empty() ? "C" : name);
  while (!taken.insert(element).second) element += format("_{}", list.size());
  list.push_back(std::move(element));
}

Value read_value(const xml::Element& element, Type type) {
  if (const std::string* nil = element.attribute("nil"); nil != nullptr && (*nil == "true" || *nil == "1")) return {};
  if (type == Type::Xml && !element.children.empty()) return xml::to_string(element.children.front());
  if (type == Type::Variant) type = element.type().empty() ? Type::String : column_type(element.type());
  return convert(element.text, data_type(type));
}

}  // namespace ck::xmla
