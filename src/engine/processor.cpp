#include "engine/processor.h"

#include <algorithm>

#include "engine/bindings.h"
#include "engine/live/reading.h"
#include "engine/lock_rules.h"
#include "engine/merge.h"
#include "engine/mining/notices.h"
#include "mdx/prepared_cube.h"
#include "model/cube/annotations.h"

namespace ck::engine {
namespace {

using Action = process::Step::Action;
using Type = process::Command::Type;

bool appends_rows(const Process& command) {
  return command.type == Type::Add && command.object.kind() != assl::Kind::Dimension;
}

/// Whether the command's outcome depends on the rows and indexes that partitions have when it starts.
bool builds_on_partitions(const Process& command) {
  const Type type = command.type;
  return appends_rows(command) || (command.object.kind() != assl::Kind::Dimension &&
                                   (type == Type::Indexes || type == Type::ClearIndexes || type == Type::ScriptCache));
}

}  // namespace

process::Command Processor::resolve(const Process& command, const Job& job) {
  draft_.settle(job);
  const auto& definition = draft_.definition();
  std::optional<process::Command> found = definition ? draft_.objects().find(command.object) : std::nullopt;
  if (!found) {
    draft_.expect(command.object);
    fail(ErrorKind::Unsupported, "Processing {} is not supported.", assl::describe(command.object));
  }
  if (!command.tabular_type.empty()) {
    fail(ErrorKind::Invalid, "{} is for tabular databases, and '{}' is multidimensional.", command.tabular_type,
         draft_.name());
  }
  if (const std::optional<star::FactId> group = draft_.objects().fact(command.object);
      group && definition->model->schema.facts[*group].linkage) {
    const star::Fact& holder = definition->model->schema.facts[definition->model->schema.holder(*group)];
    job.emit({.text = format(
                  "The {} is linked, so nothing was loaded. Its rows are those of measure group '{}' of cube '{}'.",
                  assl::describe_within(command.object), holder.name, holder.cube_id)});
  }
  found->type = command.type;
  found->feed = command.feed;
  found->errors = command.errors;
  found->is_mended = command.affected_objects;
  if (command.bindings) found->overrides = command.bindings->resolve(definition);
  found->allow_repeated_add =
      appends_rows(command) &&
      (command.allow_repeated_add || assl::annotation_flag(definition->assl, assl::kAllowRepeatedAdd));
  return *std::move(found);
}

void Processor::process(std::span<const Process> commands, std::size_t max_parallel, const Job& job) {
  const auto affects = [](const Process& command) {
    return command.affected_objects && command.object.kind() == assl::Kind::Dimension && command.type != Type::Add &&
           command.type != Type::Update;
  };
  if (std::ranges::none_of(commands, affects)) return run_group(commands, max_parallel, job);
  // In one plan, an append would start from the nothing that the dimension's load leaves, and be all there is.
  std::vector<Process> ordered(commands.begin(), commands.end());
  const std::span<const Process> later = std::ranges::stable_partition(ordered, std::not_fn(builds_on_partitions));
  run_group(std::span(ordered).first(ordered.size() - later.size()), max_parallel, job);
  if (!later.empty()) run_group(later, max_parallel, job);
}

void Processor::run_group(std::span<const Process> commands, std::size_t max_parallel, const Job& job) {
  std::vector<process::Command> resolved;
  std::vector<process::Command> appends;
  std::vector<Process> affecting;
  BindingUse* use = nullptr;
  for (const Process& command : commands) {
    resolved.push_back(resolve(command, job));
    if (appends_rows(command)) appends.push_back(resolved.back());
    if (command.affected_objects && !resolved.back().dimensions.empty()) affecting.push_back(command);
    if (command.bindings) use = &command.bindings->use();
    warn_of_mining(resolved.back(), *draft_.definition()->model, job);
  }
  if (std::ranges::any_of(commands, builds_on_partitions)) repair(job, appends);
  if (!affecting.empty()) repair_parallel_ = max_parallel;
  run(resolved, affecting, use, max_parallel, job);
}

void Processor::repair(const Job& job, std::span<const process::Command> appends) {
  if (!side_effects_.owes_repairs()) return;
  std::set<process::PartitionRef> appended;
  for (const process::Command& append : appends) appended.insert_range(append.partitions);
  std::vector<process::Command> commands;
  BindingUse* use = nullptr;
  for (auto& [command, cause] : side_effects_.take_repairs(draft_.snapshot(), draft_.objects())) {
    command.errors = cause->errors;
    // The binding of an append gives the new rows, not those that were lost.
    if (cause->bindings && (command.partitions.empty() || !appended.contains(command.partitions.front()))) {
      command.overrides = cause->bindings->resolve(draft_.definition());
      use = &cause->bindings->use();
    }
    commands.push_back(std::move(command));
  }
  run(commands, {}, use, repair_parallel_, job);
}

process::Plan Processor::plan_and_lock(std::span<const process::Command> commands, const Job& job) {
  while (true) {
    process::Plan plan = process::make_plan(draft_.snapshot(), commands, settings_);
    if (locks_ == nullptr) return plan;
    const bool took_more = locks_->acquire(locks_for(plan, draft_.objects(), *draft_.definition()->model), job);
    if (!took_more || !draft_.catch_up()) return plan;
  }
}

void Processor::run(std::span<const process::Command> commands, std::span<const Process> affecting, BindingUse* use,
                    std::size_t max_parallel, const Job& job) {
  const process::Plan plan = plan_and_lock(commands, job);
  const Objects& objects = draft_.objects();
  const std::shared_ptr<const data::Snapshot> before = draft_.shared_snapshot();
  for (const process::Command& command : commands) {
    side_effects_.note_command(command, objects);
    if (command.type != Type::ClearIndexes) continue;
    for (const process::PartitionRef partition : command.partitions) note_lazy(partition, false);
  }
  for (const process::Step& step : plan) {
    const bool is_on_bridge =
        step.target() == process::Step::Target::Partition && before->schema().facts[step.partition.fact].mined;
    if (is_on_bridge) continue;
    if (impacts_ != nullptr)
      impacts_->push_back({objects.path(step), !step.clears(), process::describe(step, *before)});
    if (use != nullptr && step.overrides && step.reads_source()) use->note_loaded(objects.path(step));
    if (step.action == Action::LoadPartition || step.action == Action::AppendRows) note_lazy(step.partition, true);
  }

  const std::vector<process::PartitionRef> outdated = draft_.run(plan, max_parallel, job);
  side_effects_.note_run(plan, outdated, affecting, *before, objects);
  for (const process::PartitionRef partition : outdated) note_lazy(partition, true);
  for (const process::Step& step : plan) {
    if (step.action != Action::CheckScript || impacts_ != nullptr) continue;
    read_live(*draft_.published().state, draft_.catalog(), job,
              [&](const DatabaseState& database) { database.cube(step.cube, job)->require_queryable(); });
  }
}

void Processor::merge(const Merge& merge, const Job& job) {
  repair(job);
  draft_.settle(job);
  note_lazy(merge_partitions(merge, draft_, impacts_, job), true);
}

void Processor::note_lazy(process::PartitionRef partition, bool wants_indexes) {
  if (!draft_.definition()->model->schema.facts[partition.fact].partitions[partition.index].lazy) return;
  const assl::Path path = draft_.objects().path(partition);
  lazy_changes_[key_of(path)] = wants_indexes ? std::optional(path) : std::nullopt;
}

void Processor::warn_of_losses(const Job& job) {
  if (!draft_.definition()) return;
  for (std::string& text : side_effects_.warnings(draft_.snapshot(), draft_.objects(), settings_)) {
    job.emit({.text = std::move(text)});
  }
}

}  // namespace ck::engine
