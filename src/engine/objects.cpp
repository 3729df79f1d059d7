#include "engine/objects.h"

#include <algorithm>

#include "base/text.h"

namespace ck::engine {
namespace {

using assl::Kind;

/// Null if none of the items has the ID that the path gives for this kind.
template <typename Item>
const Item* with_id(const std::vector<Item>& items, const assl::Path& path, Kind kind) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return equals_ignoring_case(item.id, path.id(kind)); });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

bool holds_data(Kind kind) {
  return kind == Kind::Database || kind == Kind::Dimension || kind == Kind::Cube || kind == Kind::MeasureGroup ||
         kind == Kind::Partition;
}

Objects::Objects(const model::Database& model) : model_(model) {
  for (const star::Fact& fact : model_.schema.facts) {
    auto& index = partitions_.emplace_back();
    for (std::size_t i = 0; i < fact.partitions.size(); ++i) index[ascii_lower(fact.partitions[i].id)] = i;
  }
}

std::optional<process::Command> Objects::find(const assl::Path& path) const {
  const star::Schema& schema = model_.schema;
  process::Command command;
  const auto add_partitions = [&](star::FactId fact) {
    for (std::size_t i = 0; i < schema.facts[fact].partitions.size(); ++i) command.partitions.push_back({fact, i});
  };

  if (path.kind() == Kind::Database) {
    command.object = process::Command::Object::Database;
    for (std::size_t i = 0; i < model_.cubes.size(); ++i) command.cubes.push_back(i);
    for (std::size_t i = 0; i < schema.dimensions.size(); ++i) command.dimensions.emplace_back(i);
    for (std::size_t i = 0; i < schema.facts.size(); ++i) add_partitions(star::FactId(i));
    return command;
  }
  if (const star::Dimension* dimension = with_id(schema.dimensions, path, Kind::Dimension)) {
    command.object = process::Command::Object::Dimension;
    command.dimensions.emplace_back(dimension - schema.dimensions.data());
    return command;
  }
  const model::Cube* cube = with_id(model_.cubes, path, Kind::Cube);
  if (cube == nullptr) return std::nullopt;
  command.cubes.push_back(cube - model_.cubes.data());
  if (path.kind() == Kind::Cube) command.object = process::Command::Object::Cube;
  if (path.kind() == Kind::MeasureGroup) command.object = process::Command::Object::MeasureGroup;
  for (std::size_t i = 0; i < schema.facts.size(); ++i) {
    const star::FactId fact(i);
    if (schema.facts[fact].cube_id != cube->id) continue;
    if (path.kind() == Kind::Cube) add_partitions(fact);
    if (!equals_ignoring_case(schema.facts[fact].id, path.id(Kind::MeasureGroup))) continue;
    if (path.kind() == Kind::MeasureGroup) {
      add_partitions(fact);
    } else {
      const auto found = partitions_[fact].find(ascii_lower(path.id(Kind::Partition)));
      if (found == partitions_[fact].end()) return std::nullopt;
      command.partitions.push_back({fact, found->second});
    }
    return command;
  }
  return path.kind() == Kind::Cube ? std::optional(command) : std::nullopt;
}

assl::Path Objects::path(star::DimensionId dimension) const {
  return {{{Kind::Database, model_.id}, {Kind::Dimension, model_.schema.dimensions[dimension].id}}};
}

assl::Path Objects::path(process::PartitionRef partition) const {
  const star::Fact& fact = model_.schema.facts[partition.fact];
  return {{{Kind::Database, model_.id},
           {Kind::Cube, fact.cube_id},
           {Kind::MeasureGroup, fact.id},
           {Kind::Partition, fact.partitions[partition.index].id}}};
}

}  // namespace ck::engine
