#include "engine/lock_rules.h"

#include <algorithm>

#include "engine/objects.h"

namespace ck::engine {
namespace {

using Object = process::Command::Object;
using Type = process::Command::Type;

class Rules {
 public:
  Rules(const Objects& objects, const model::Database& model, LockSet& locks)
      : objects_(objects), model_(model), locks_(locks) {
    locks_.add(database_path(model_.id), LockMode::Read);
  }

  void cube(std::size_t index, bool alone) {
    locks_.add(objects_.cube_path(index), alone ? LockMode::Write : LockMode::Read);
  }

  void partition(process::PartitionRef id) {
    locks_.add(objects_.path(id), LockMode::Write);
    cube(objects_.cube_of(id.fact), false);
  }

  void dimension(star::DimensionId id) {
    locks_.add(objects_.path(id), LockMode::Write);
    if (const auto mined = model_.schema.dimensions[id].mined) structure(mined->structure);
    for (std::size_t i = 0; i < model_.cubes.size(); ++i) {
      if (std::ranges::contains(objects_.dimensions_of(i), id)) cube(i, true);
    }
  }

  /// Its models go with it, since each depends on the cases.
  void structure(std::size_t index) { locks_.add(objects_.structure_path(index), LockMode::Write); }

 private:
  const Objects& objects_;
  const model::Database& model_;
  LockSet& locks_;
};

}  // namespace

void foresee_locks(const process::Command& command, const Objects& objects, const data::Snapshot& snapshot,
                   LockSet& locks) {
  Rules rules(objects, *snapshot.model(), locks);
  const Type type = command.type;
  const bool holds_cubes = command.object == Object::Database || command.object == Object::Cube;
  const bool keeps_members = type == Type::Indexes || type == Type::ClearIndexes || type == Type::ScriptCache;
  for (const star::DimensionId dimension : command.dimensions) rules.dimension(dimension);
  for (const std::size_t structure : command.structures) rules.structure(structure);
  for (const std::size_t cube : command.cubes) {
    rules.cube(cube, holds_cubes && type != Type::ScriptCache);
    if (keeps_members || type == Type::Clear) continue;
    for (const star::DimensionId dimension : objects.dimensions_of(cube)) {
      if (!snapshot.dimension(dimension)) rules.dimension(dimension);
    }
  }
  if (holds_cubes) return;
  for (const process::PartitionRef partition : command.partitions) rules.partition(partition);
}

LockSet locks_for(const process::Plan& plan, const Objects& objects, const model::Database& model) {
  using Action = process::Step::Action;
  LockSet locks;
  Rules rules(objects, model, locks);
  for (const process::Step& step : plan) {
    switch (step.target()) {
      case process::Step::Target::Dimension: rules.dimension(step.dimension); break;
      case process::Step::Target::Partition: rules.partition(step.partition); break;
      case process::Step::Target::Structure:
      case process::Step::Target::Model: rules.structure(step.model.structure); break;
      case process::Step::Target::Cube:
        rules.cube(step.cube, step.action != Action::OpenCube && step.action != Action::CheckScript);
        break;
    }
  }
  return locks;
}

}  // namespace ck::engine
