#include "engine/objects.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/mining.h"

namespace ck::engine {
namespace {

using assl::Kind;

/// The position of the item with the ID that the path gives for this kind.
template <typename Items>
std::optional<std::size_t> with_id(const Items& items, const assl::Path& path, Kind kind) {
  const auto found =
      std::ranges::find_if(items, [&](const auto& item) { return equals_ignoring_case(item.id, path.id(kind)); });
  return found == items.end() ? std::nullopt : std::optional<std::size_t>(found - items.begin());
}

}  // namespace

std::optional<process::Command::Object> processed_as(Kind kind) {
  using Object = process::Command::Object;
  switch (kind) {
    case Kind::Database: return Object::Database;
    case Kind::Dimension: return Object::Dimension;
    case Kind::Cube: return Object::Cube;
    case Kind::MeasureGroup: return Object::MeasureGroup;
    case Kind::Partition: return Object::Partition;
    case Kind::MiningStructure: return Object::MiningStructure;
    case Kind::MiningModel: return Object::MiningModel;
    default: return std::nullopt;
  }
}

std::string key_of(const assl::Path& path) {
  std::string key;
  for (const auto& [kind, id] : path.steps) {
    key += static_cast<char>('A' + std::to_underlying(kind));
    key += ascii_lower(id);
    key += '\0';
  }
  return key;
}

assl::Path database_path(std::string_view id) { return assl::Path().child(Kind::Database, id); }

xml::Element process_command(const assl::Path& object, std::string_view type) {
  xml::Element command{.space = std::string(assl::kSpace), .name = "Process"};
  command.children.push_back(assl::write_path(object));
  assl::set_property(command, "Type", type);
  return command;
}

Objects::Objects(const model::Database& model) : model_(model) {
  for (const star::Fact& fact : model_.schema.facts) {
    cubes_.push_back(std::ranges::find(model_.cubes, fact.cube_id, &model::Cube::id) - model_.cubes.begin());
    auto& index = partitions_.emplace_back(fact.partitions.size());
    for (std::size_t i = 0; i < fact.partitions.size(); ++i) index[ascii_lower(fact.partitions[i].id)] = i;
  }
}

std::optional<star::FactId> Objects::fact(const assl::Path& path) const {
  const std::vector<star::Fact>& facts = model_.schema.facts;
  const auto found = std::ranges::find_if(facts, [&](const star::Fact& fact) {
    return !fact.mined && equals_ignoring_case(fact.id, path.id(Kind::MeasureGroup)) &&
           equals_ignoring_case(fact.cube_id, path.id(Kind::Cube));
  });
  return found == facts.end() ? std::nullopt : std::optional(star::FactId(found - facts.begin()));
}

std::optional<process::PartitionRef> Objects::partition(const assl::Path& path) const {
  const std::optional<star::FactId> group = fact(path);
  if (!group) return std::nullopt;
  const auto found = partitions_[*group].find(ascii_lower(path.id(Kind::Partition)));
  if (found == partitions_[*group].end()) return std::nullopt;
  return process::PartitionRef{*group, found->second};
}

std::optional<std::size_t> Objects::partition_named(star::FactId fact, std::string_view name) const {
  const auto& positions = partition_names_.get(fact, [&] {
    std::unordered_map<std::string, std::size_t> index;
    const std::vector<star::Partition>& partitions = model_.schema.facts[fact].partitions;
    for (std::size_t i = 0; i < partitions.size(); ++i) index.try_emplace(Collation().fold(partitions[i].name), i);
    return index;
  });
  const auto found = positions.find(Collation().fold(name));
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<process::Command> Objects::find(const assl::Path& path) const {
  const std::optional<process::Command::Object> object = processed_as(path.kind());
  if (!object) return std::nullopt;
  const star::Schema& schema = model_.schema;
  process::Command command{.object = *object};
  const auto add_group = [&](star::FactId id) {
    for (std::size_t i = 0; i < schema.facts[id].partitions.size(); ++i) command.partitions.push_back({id, i});
  };
  const auto add_cube = [&](std::size_t cube) {
    command.cubes.push_back(cube);
    for (std::size_t i = 0; i < cubes_.size(); ++i) {
      if (cubes_[i] == cube && !schema.facts[i].mined) add_group(star::FactId(i));
    }
  };
  const std::span<const mining::Structure> structures = mining::structures_of(model_);
  const auto add_structure = [&](std::size_t structure) {
    command.structures.push_back(structure);
    for (std::size_t i = 0; i < structures[structure].models.size(); ++i) command.models.push_back({structure, i});
  };

  if (path.kind() == Kind::Database) {
    for (std::size_t i = 0; i < schema.dimensions.size(); ++i) command.dimensions.emplace_back(i);
    for (std::size_t i = 0; i < model_.cubes.size(); ++i) add_cube(i);
    for (std::size_t i = 0; i < structures.size(); ++i) add_structure(i);
  } else if (path.kind() == Kind::MiningStructure || path.kind() == Kind::MiningModel) {
    const auto structure = with_id(structures, path, Kind::MiningStructure);
    if (!structure) return std::nullopt;
    add_structure(*structure);
    if (path.kind() == Kind::MiningStructure) return command;
    const auto model = with_id(structures[*structure].models, path, Kind::MiningModel);
    if (!model) return std::nullopt;
    command.models = {{*structure, *model}};
  } else if (path.kind() == Kind::Dimension) {
    const auto dimension = with_id(schema.dimensions, path, Kind::Dimension);
    if (!dimension) return std::nullopt;
    command.dimensions.emplace_back(*dimension);
  } else if (path.kind() == Kind::Cube) {
    const auto cube = with_id(model_.cubes, path, Kind::Cube);
    if (!cube) return std::nullopt;
    add_cube(*cube);
  } else if (path.kind() == Kind::MeasureGroup) {
    const auto group = fact(path);
    if (!group) return std::nullopt;
    command.cubes.push_back(cubes_[*group]);
    add_group(*group);
  } else {
    const auto found = partition(path);
    if (!found) return std::nullopt;
    command.cubes.push_back(cubes_[found->fact]);
    command.partitions.push_back(*found);
  }
  return command;
}

std::vector<star::DimensionId> Objects::dimensions_of(std::size_t cube) const {
  std::vector<star::DimensionId> all;
  for (const model::CubeDimension& dimension : model_.cubes[cube].dimensions) {
    all.push_back(model_.schema.roles[dimension.role].dimension);
  }
  return all;
}

assl::Path Objects::path(star::DimensionId dimension) const {
  return {{{Kind::Database, model_.id}, {Kind::Dimension, model_.schema.dimensions[dimension].id}}};
}

assl::Path Objects::path(process::PartitionRef partition) const {
  const star::Fact& group = model_.schema.facts[partition.fact];
  return {{{Kind::Database, model_.id},
           {Kind::Cube, group.cube_id},
           {Kind::MeasureGroup, group.id},
           {Kind::Partition, group.partitions[partition.index].id}}};
}

assl::Path Objects::cube_path(std::size_t cube) const {
  return {{{Kind::Database, model_.id}, {Kind::Cube, model_.cubes[cube].id}}};
}

assl::Path Objects::structure_path(std::size_t structure) const {
  return {{{Kind::Database, model_.id}, {Kind::MiningStructure, mining::structures_of(model_)[structure].id}}};
}

assl::Path Objects::path(star::MiningModelRef model) const {
  return structure_path(model.structure).child(Kind::MiningModel, mining::model_of(model_, model).id);
}

assl::Path Objects::path(const process::Step& step) const {
  switch (step.target()) {
    case process::Step::Target::Cube: return cube_path(step.cube);
    case process::Step::Target::Dimension: return path(step.dimension);
    case process::Step::Target::Partition: return path(step.partition);
    case process::Step::Target::Structure: return structure_path(step.model.structure);
    case process::Step::Target::Model: return path(step.model);
  }
  std::unreachable();
}

}  // namespace ck::engine
