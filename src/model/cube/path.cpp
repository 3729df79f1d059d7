#include "model/cube/path.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace ck::assl {
namespace {

using enum Kind;
constexpr std::array kKinds = std::to_array<KindInfo>({
    {Server, Server, "Server", "", "server"},
    {Database, Server, "Database", "Databases", "database"},
    {DataSource, Database, "DataSource", "DataSources", "data source"},
    {DataSourcePermission, DataSource, "DataSourcePermission", "DataSourcePermissions", "permission"},
    {DataSourceView, Database, "DataSourceView", "DataSourceViews", "data source view"},
    {Dimension, Database, "Dimension", "Dimensions", "dimension"},
    {DimensionPermission, Dimension, "DimensionPermission", "DimensionPermissions", "permission"},
    {Cube, Database, "Cube", "Cubes", "cube"},
    {CubePermission, Cube, "CubePermission", "CubePermissions", "permission"},
    {MdxScript, Cube, "MdxScript", "MdxScripts", "MDX script"},
    {Perspective, Cube, "Perspective", "Perspectives", "perspective"},
    {MeasureGroup, Cube, "MeasureGroup", "MeasureGroups", "measure group"},
    {AggregationDesign, MeasureGroup, "AggregationDesign", "AggregationDesigns", "aggregation design"},
    {Partition, MeasureGroup, "Partition", "Partitions", "partition"},
    {MiningStructure, Database, "MiningStructure", "MiningStructures", "mining structure"},
    {MiningStructurePermission, MiningStructure, "MiningStructurePermission", "MiningStructurePermissions",
     "permission"},
    {MiningModel, MiningStructure, "MiningModel", "MiningModels", "mining model"},
    {MiningModelPermission, MiningModel, "MiningModelPermission", "MiningModelPermissions", "permission"},
    {Role, Database, "Role", "Roles", "role"},
    {Assembly, Database, "Assembly", "Assemblies", "assembly"},
    {DatabasePermission, Database, "DatabasePermission", "DatabasePermissions", "permission"},
});

Kind kind_of_step(const std::string& name) {
  for (const KindInfo& kind : kKinds) {
    if (name == ck::format("{}ID", kind.element)) return kind.kind;
  }
  if (name == "TraceID")
    fail(ErrorKind::Invalid, "A TraceID is for Alter, Delete and Subscribe, apart from all commands on databases.");
  fail(ErrorKind::Invalid, "An object reference cannot hold <{}>. Use DatabaseID, DimensionID, CubeID and the like.",
       name);
}

/// The deepest object on the path that exists, and the number of steps that lead to it.
std::pair<const xml::Element*, std::size_t> follow(const xml::Element& database, const Path& path) {
  if (path.steps.empty() || !equals_ignoring_case(id_of(database), path.steps[0].id)) return {nullptr, 0};
  const xml::Element* object = &database;
  for (std::size_t depth = 1; depth < path.steps.size(); ++depth) {
    const Path::Step& step = path.steps[depth];
    const auto& siblings = object->items(info(step.kind).collection);
    const auto match = std::ranges::find_if(
        siblings, [&](const xml::Element& sibling) { return equals_ignoring_case(id_of(sibling), step.id); });
    if (match == siblings.end()) return {object, depth};
    object = &*match;
  }
  return {object, path.steps.size()};
}

}  // namespace

std::span<const KindInfo> kinds() { return kKinds; }
const KindInfo& info(Kind kind) { return kKinds[std::to_underlying(kind)]; }

std::string_view Path::id(Kind kind) const {
  const auto step = std::ranges::find(steps, kind, &Step::kind);
  return step == steps.end() ? std::string_view() : step->id;
}

Path Path::parent() const {
  Path result = *this;
  if (!steps.empty()) result.steps.pop_back();
  return result;
}

Path Path::child(Kind kind, std::string_view id) const {
  Path result = *this;
  result.steps.push_back({kind, std::string(id)});
  return result;
}

Path read_path(const xml::Element& reference) {
  std::array<std::string_view, kKinds.size()> ids;
  for (const xml::Element& part : reference.children) {
    const Kind kind = kind_of_step(part.name);
    if (kind == Server) continue;
    std::string_view& id = ids[std::to_underlying(kind)];
    if (!id.empty()) fail(ErrorKind::Invalid, "<{}> holds {} twice.", reference.name, part.name);
    id = trim(part.text);
    if (id.empty()) fail(ErrorKind::Invalid, "The {} in <{}> is empty.", part.name, reference.name);
  }
  Path path;
  for (const KindInfo& kind : kKinds) {
    const std::string_view id = ids[std::to_underlying(kind.kind)];
    if (id.empty()) continue;
    if (kind.parent != Server && path.id(kind.parent).empty()) {
      fail(ErrorKind::Invalid, "<{}> has a {}ID but no {}ID.", reference.name, kind.element, info(kind.parent).element);
    }
    if (path.kind() != kind.parent) {
      fail(ErrorKind::Invalid, "<{}> has both a {}ID and a {}ID, but it can name only one object.", reference.name,
           info(path.kind()).element, kind.element);
    }
    path.steps.push_back({kind.kind, std::string(id)});
  }
  return path;
}

xml::Element write_path(const Path& path) {
  xml::Element reference{.space = std::string(kSpace), .name = "Object"};
  for (const Path::Step& step : path.steps)
    set_property(reference, ck::format("{}ID", info(step.kind).element), step.id);
  return reference;
}

std::string describe(const Path& path) {
  std::string text;
  for (const Path::Step& step : path.steps) {
    text = ck::format("{} '{}'{}{}", info(step.kind).noun, step.id, text.empty() ? "" : " of ", text);
  }
  return text.empty() ? "the server" : text;
}

std::string describe_within(const Path& path) {
  return describe(path.steps.size() > 1 ? Path{{path.steps.begin() + 1, path.steps.end()}} : path);
}

std::string_view id_of(const xml::Element& object) {
  const std::string_view id = object.child_text("ID");
  return id.empty() ? object.child_text("Name") : id;
}

std::string_view name_of(const xml::Element& object) {
  const std::string_view name = object.child_text("Name");
  return name.empty() ? object.child_text("ID") : name;
}

xml::Element& collection(xml::Element& object, std::string_view name) {
  if (xml::Element* existing = object.child(name)) return *existing;
  return object.children.emplace_back(
      xml::Element{.space = object.space, .prefix = object.prefix, .name = std::string(name)});
}

void set_property(xml::Element& object, std::string_view name, std::string_view text) {
  // The text may be a view of a sibling, which adding a child would move.
  std::string copy(text);
  collection(object, name).text = std::move(copy);
}

const xml::Element* try_find(const xml::Element& database, const Path& path) {
  const auto [object, depth] = follow(database, path);
  return depth == path.steps.size() ? object : nullptr;
}

const xml::Element& find(const xml::Element& database, const Path& path) {
  if (path.steps.empty()) fail(ErrorKind::Invalid, "The object reference has no DatabaseID.");
  const auto [object, depth] = follow(database, path);
  if (depth == path.steps.size()) return *object;
  const Path::Step& missing = path.steps[depth];
  Path parent = path;
  parent.steps.resize(depth);
  std::string advice;
  if (object != nullptr) {
    for (const xml::Element& sibling : object->items(info(missing.kind).collection)) {
      if (!equals_ignoring_case(name_of(sibling), missing.id)) continue;
      advice = ck::format(" Commands take IDs, and the one with that name has the ID '{}'.", id_of(sibling));
    }
  }
  fail(ErrorKind::NotFound, "There is no {} with the ID '{}' in {}.{}", info(missing.kind).noun, missing.id,
       describe(parent), advice);
}

}  // namespace ck::assl
