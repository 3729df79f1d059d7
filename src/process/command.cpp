#include "process/command.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace ck::process {
namespace {

using Object = Command::Object;
using Type = Command::Type;

struct TypeInfo {
  std::string_view name;
  std::array<bool, 7> applies;  ///< By `Object`.
};

// By `Type`. The columns are database, dimension, cube, measure group, partition, mining structure and mining model.
constexpr auto kTypes = std::to_array<TypeInfo>({
    {"ProcessFull", {true, true, true, true, true, true, true}},
    {"ProcessDefault", {true, true, true, true, true, true, true}},
    {"ProcessClear", {true, true, true, true, true, true, true}},
    {"ProcessData", {false, true, true, true, true, false, false}},
    {"ProcessIndexes", {false, true, true, true, true, false, false}},
    {"ProcessClearIndexes", {true, true, true, true, true, false, false}},
    {"ProcessUpdate", {false, true, false, false, false, false, false}},
    {"ProcessAdd", {false, true, false, true, true, false, false}},
    {"ProcessStructure", {false, false, true, false, false, true, false}},
    {"ProcessScriptCache", {false, false, true, false, false, false, false}},
    {"ProcessClearStructureOnly", {false, false, false, false, false, true, false}},
});

constexpr auto kObjects = std::to_array<std::string_view>(
    {"database", "dimension", "cube", "measure group", "partition", "mining structure", "mining model"});

/// What dialogs and articles call the types.
constexpr auto kMisnomers = std::to_array<std::pair<std::string_view, Type>>({
    {"Index", Type::Indexes},
    {"ClearIndex", Type::ClearIndexes},
    {"Incremental", Type::Add},
    {"Unprocess", Type::Clear},
});

std::string bare(std::string_view name) {
  std::string text = ascii_lower(name);
  std::erase(text, ' ');
  return text.starts_with("process") ? text.substr(std::string_view("process").size()) : text;
}

std::string names_for(std::optional<Object> object) {
  std::vector<std::string> names;
  for (const TypeInfo& type : kTypes) {
    if (!object || type.applies[std::to_underlying(*object)]) names.emplace_back(type.name);
  }
  return join(names, ", ");
}

}  // namespace

std::string_view type_name(Type type) { return kTypes[std::to_underlying(type)].name; }

Type type_named(std::string_view name) {
  std::optional<Type> meant;
  for (std::size_t t = 0; t < kTypes.size(); ++t) {
    if (kTypes[t].name == name) return static_cast<Type>(t);
    if (bare(kTypes[t].name) == bare(name)) meant = static_cast<Type>(t);
  }
  for (const auto& [misnomer, type] : kMisnomers) {
    if (bare(misnomer) == bare(name)) meant = type;
  }
  if (meant) fail(ErrorKind::Invalid, "'{:.100}' is not a type of processing. Write {}.", name, type_name(*meant));
  fail(ErrorKind::Invalid, "'{:.100}' is not a type of processing. The types are {}.", name, names_for({}));
}

void require_applicable(Type type, Object object) {
  if (kTypes[std::to_underlying(type)].applies[std::to_underlying(object)]) return;
  const std::string_view hint = type == Type::Update
                                    ? " ProcessUpdate is for dimensions only; ProcessFull rebuilds any object."
                                : type == Type::Add ? " ProcessAdd is for a partition or a dimension."
                                                    : "";
  fail(ErrorKind::Invalid, "{} does not apply to a {}, which takes {}.{}", type_name(type),
       kObjects[std::to_underlying(object)], names_for(object), hint);
}

}  // namespace ck::process
