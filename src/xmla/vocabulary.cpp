#include "xmla/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ck::xmla {
namespace {

using Type = engine::Rowset::Type;

struct Code {
  ErrorKind kind;
  std::uint32_t number;
};

/// Those that Analysis Services has for the same condition, then our own from 0xC1FF0001.
constexpr auto kCodes = std::to_array<Code>({
    {ErrorKind::Internal, 0xC100'0007},
    {ErrorKind::Source, 0xC106'0000},
    {ErrorKind::Connection, 0xC112'0064},
    {ErrorKind::Duplicate, 0xC136'003E},
    {ErrorKind::Slice, 0xC11F'0039},
    {ErrorKind::Conflict, 0xC1FF'0008},
    {ErrorKind::UnknownRowset, 0xC10C'0021},
    {ErrorKind::NotFound, 0xC114'0004},
    {ErrorKind::Cancelled, 0xC11C'0002},
    {ErrorKind::Key, 0xC11F'0006},
    {ErrorKind::Syntax, 0xC1FF'0001},
    {ErrorKind::Invalid, 0xC1FF'0002},
    {ErrorKind::Unprocessed, 0xC1FF'0003},
    {ErrorKind::Unsupported, 0xC1FF'0004},
    {ErrorKind::Storage, 0xC1FF'0005},
    {ErrorKind::Denied, 0xC1FF'0006},
    {ErrorKind::Limit, 0xC1FF'0007},
    {ErrorKind::Refused, 0xC1FF'0009},
});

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

std::uint32_t error_code(ErrorKind kind) { return find_or_first(kCodes, kind, &Code::kind).number; }

ErrorKind error_kind(std::string_view decimal_code) {
  return find_or_first(kCodes, decimal_code, [](const Code& code) { return std::to_string(code.number); }).kind;
}

std::string_view type_name(Type type) {
  return type == Type::Variant || type == Type::List ? "" : find_or_first(kTypes, type, &TypeName::column).name;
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
