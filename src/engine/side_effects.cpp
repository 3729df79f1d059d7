#include "engine/side_effects.h"

#include <algorithm>
#include <utility>

#include "process/losses.h"

namespace ck::engine {
namespace {

using Action = process::Step::Action;
using Object = process::Command::Object;
using Type = process::Command::Type;

/// For each cube, the first of the commands that can have affected it, or null.
std::vector<std::shared_ptr<const Process>> causes_by_cube(std::span<const Process> affecting,
                                                           const model::Database& model, const Objects& objects) {
  std::vector<std::shared_ptr<const Process>> causes(model.cubes.size());
  for (std::size_t cube = 0; cube < causes.size(); ++cube) {
    const auto found = std::ranges::find_if(affecting, [&](const Process& command) {
      if (command.object.kind() != assl::Kind::Dimension) return command.object.kind() == assl::Kind::Database;
      return std::ranges::contains(objects.dimensions_of(cube), objects.find(command.object)->dimensions.front());
    });
    if (found != affecting.end()) causes[cube] = std::make_shared<const Process>(*found);
  }
  return causes;
}

}  // namespace

void SideEffects::note_command(const process::Command& command, const Objects& objects) {
  if (losses_.empty()) return;
  const bool clears_rows = command.type == Type::Clear || command.type == Type::Structure;
  if (!clears_rows && command.type != Type::ClearIndexes) return;
  for (const process::PartitionRef partition : command.partitions) {
    const auto loss = losses_.find(key_of(objects.path(partition)));
    if (loss != losses_.end() && (clears_rows || loss->second.remedy == Type::Indexes)) losses_.erase(loss);
  }
  if (!clears_rows || (command.object != Object::Database && command.object != Object::Cube)) return;
  for (const std::size_t cube : command.cubes) losses_.erase(key_of(objects.cube_path(cube)));
}

void SideEffects::note_run(const process::Plan& plan, std::span<const process::PartitionRef> outdated,
                           std::span<const Process> affecting, const data::Snapshot& before, const Objects& objects) {
  const auto causes = causes_by_cube(affecting, *before.model(), objects);
  const auto lose = [&](assl::Path object, Type remedy, std::size_t cube) {
    Loss& loss = losses_[key_of(object)];
    // Losing more of the same does not cancel the repair that an earlier command owes.
    const bool is_owed = loss.cause && loss.remedy == remedy;
    loss = {std::move(object), remedy, is_owed ? loss.cause : causes[cube]};
    owes_repairs_ = owes_repairs_ || loss.cause;
  };
  for (const process::PartitionRef partition : outdated) {
    lose(objects.path(partition), Type::Indexes, objects.cube_of(partition.fact));
  }
  for (const process::Step& step : plan) {
    if (step.side_effect && step.action == Action::ClearPartition) {
      lose(objects.path(step), Type::Full, objects.cube_of(step.partition.fact));
    } else if (step.side_effect && step.action == Action::ClearCube) {
      const auto opening = before.opening(before.model()->cubes[step.cube]);
      lose(objects.path(step), opening && opening->allows_empty ? Type::Structure : Type::Default, step.cube);
    } else if (!losses_.empty() && (step.action == Action::LoadPartition || step.action == Action::BuildIndexes ||
                                    step.action == Action::OpenEmptyCube)) {
      losses_.erase(key_of(objects.path(step)));
    }
  }
}

std::vector<SideEffects::Repair> SideEffects::take_repairs(const data::Snapshot& snapshot, const Objects& objects) {
  owes_repairs_ = false;
  std::vector<Repair> repairs;
  for (auto& [key, loss] : losses_) {
    auto cause = std::exchange(loss.cause, nullptr);
    auto command = cause ? objects.find(loss.object) : std::nullopt;
    const auto has_data = [&](star::DimensionId id) { return snapshot.dimension(id) != nullptr; };
    if (!command || !std::ranges::all_of(objects.dimensions_of(command->cubes.front()), has_data)) continue;
    command->type = loss.remedy;
    if (command->object == Object::Cube) command->partitions.clear();
    repairs.push_back({*std::move(command), std::move(cause)});
  }
  return repairs;
}

std::vector<std::string> SideEffects::warnings(const data::Snapshot& snapshot, const Objects& objects,
                                               const Settings& settings) const {
  std::vector<process::PartitionRef> cleared;
  std::vector<process::PartitionRef> outdated;
  for (const auto& [key, loss] : losses_) {
    if (const auto id = objects.partition(loss.object))
      (loss.remedy == Type::Indexes ? outdated : cleared).push_back(*id);
  }
  return process::describe_losses(snapshot, cleared, outdated, settings);
}

}  // namespace ck::engine
