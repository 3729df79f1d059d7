#include "dmx/names.h"

#include "base/collation.h"
#include "base/nearest.h"

namespace ck::dmx {
namespace {

template <typename Owner>
std::size_t column_of(std::string_view noun, const Owner& owner, std::optional<std::size_t> table, const Name& name) {
  if (const auto found = find_column(owner, table, name.text)) return *found;
  std::vector<std::string_view> names;
  for (const auto& column : owner.columns) {
    if (column.table == table) names.emplace_back(column.name);
  }
  unknown(table ? format("the nested table '{}' has no column", owner.columns[*table].name)
                : format("the mining {} '{}' has no column", noun, owner.name),
          name, names);
}

std::vector<Object> objects_of(std::span<const mining::Structure> structures, Sought sought) {
  std::vector<Object> objects;
  for (const mining::Structure& structure : structures) {
    if (sought != Sought::Model) objects.push_back({&structure});
    if (sought == Sought::Structure) continue;
    for (const mining::Model& model : structure.models) objects.push_back({&structure, &model});
  }
  return objects;
}

std::string_view name_of(const Object& object) {
  return object.model != nullptr ? object.model->name : object.structure->name;
}

}  // namespace

void refuse(ErrorKind kind, Position position, std::string_view message) {
  fail(kind, "DMX error at line {}, column {}: {}{}", position.line, position.column, message,
       message.ends_with('.') || message.ends_with('?') ? "" : ".");
}

void unsupported(Position position, std::string_view construct, std::string_view advice) {
  refuse(ErrorKind::Unsupported, position,
         format("{} is not supported.{}{}", construct, advice.empty() ? "" : " ", advice));
}

void unknown(std::string_view lack, const Name& name, std::span<const std::string_view> names) {
  const std::string_view near = nearest(name.text, names);
  refuse(ErrorKind::NotFound, name.position,
         format("{} '{}'.{}", lack, name.text, near.empty() ? "" : format(" Did you mean '{}'?", near)));
}

bool same_name(std::string_view left, std::string_view right) { return Collation().equal(left, right); }

std::size_t column_named(const mining::Structure& structure, std::optional<std::size_t> table, const Name& name) {
  return column_of("structure", structure, table, name);
}

std::size_t column_named(const mining::Model& model, std::optional<std::size_t> table, const Name& name) {
  return column_of("model", model, table, name);
}

std::size_t column_at(const mining::Model& model, const Expression& path) {
  if (path.kind != Expression::Kind::Path)
    refuse(ErrorKind::Invalid, path.position, format("a column of the mining model '{}' is needed here", model.name));
  std::span<const std::string> parts = path.words;
  if (parts.size() > 1 && same_name(parts[0], model.name) && find_column(model, {}, parts[1])) parts = parts.subspan(1);
  if (parts.size() == 1 && !find_column(model, {}, parts[0])) {
    const auto nested =
        std::ranges::find_if(model.columns, [&](const auto& column) { return same_name(column.name, parts[0]); });
    if (nested != model.columns.end()) return static_cast<std::size_t>(nested - model.columns.begin());
  }
  if (parts.size() > 1 && same_name(parts[0], model.name) && !find_column(model, {}, parts[0]))
    parts = parts.subspan(1);
  std::optional<std::size_t> column;
  for (const std::string& part : parts) column = column_named(model, column, {part, path.position});
  return *column;
}

std::optional<Object> find_object(std::span<const mining::Structure> structures, Sought sought, std::string_view name) {
  for (const Object& object : objects_of(structures, sought)) {
    if (same_name(name_of(object), name)) return object;
  }
  return std::nullopt;
}

Object object_named(std::span<const mining::Structure> structures, Sought sought, const Name& name) {
  if (sought == Sought::Either && find_object(structures, Sought::Structure, name.text) &&
      find_object(structures, Sought::Model, name.text)) {
    refuse(ErrorKind::Invalid, name.position,
           format("'{}' is both a structure and a model. Write MINING STRUCTURE or MINING MODEL before it", name.text));
  }
  if (const auto found = find_object(structures, sought, name.text)) return *found;
  std::vector<std::string_view> names;
  for (const Object& object : objects_of(structures, sought)) names.push_back(name_of(object));
  constexpr auto kNouns = std::to_array<std::string_view>({"structure", "model", "structure or model"});
  unknown(format("the database has no mining {}", kNouns[std::to_underlying(sought)]), name, names);
}

}  // namespace ck::dmx
