#include "process/run.h"

#include <algorithm>

#include "base/date.h"
#include "model/overrides.h"
#include "process/bookkeeping.h"
#include "process/compaction.h"
#include "process/dimension_loader.h"
#include "process/index_builder.h"
#include "process/mining/plan.h"
#include "process/mining/run.h"
#include "process/orphans.h"
#include "process/partition_loader.h"
#include "process/review.h"
#include "process/row_hash.h"
#include "process/slice.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Action = Step::Action;

/// Adds the updates that it leaves undone to `declined`.
std::set<PartitionRef> process_dimensions(const Plan& plan, Workshop& workshop,
                                          std::map<star::DimensionId, std::string>& declined) {
  const std::vector<Step> steps =
      steps_of(plan, {Action::LoadDimension, Action::UpdateDimension, Action::ExtendDimension});
  if (steps.empty()) return {};
  const std::shared_ptr<const data::Snapshot> before = workshop.snapshot();
  std::vector<Successors> successors(steps.size());
  workshop.for_each(steps, [&](std::size_t s) { successors[s] = load_dimension(workshop, steps[s]); });
  workshop.refresh();

  DimensionChanges changes;
  for (std::size_t s = 0; s < steps.size(); ++s) {
    if (steps[s].action == Action::LoadDimension) continue;
    const star::DimensionId id = steps[s].dimension;
    workshop.attempt(steps[s], [&] {
      DimensionChange change(before->dimension(id), workshop.snapshot()->dimension(id), std::move(successors[s]));
      const std::optional<DimensionChange::Breach> breach = change.rigid_breach();
      if (!breach) {
        changes.emplace(id, std::move(change));
      } else if (steps[s].may_decline) {
        declined[id] = format("the relationship {} is rigid, and {}", breach->relationship, breach->change);
        workshop.transaction.put(data::dimension_entry(workshop.schema.dimensions[id]),
                                 *before->dimension(id)->entry());
      } else {
        fail(ErrorKind::Conflict,
             "The rigid relationship {} cannot change in ProcessUpdate: {}. Correct the source, use ProcessFull, or "
             "set the RelationshipType to Flexible.",
             breach->relationship, breach->change);
      }
    });
  }
  workshop.rethrow_first_error();
  if (!declined.empty()) workshop.refresh();
  if (changes.empty()) return {};
  std::set<PartitionRef> mended;
  for (const Step& step : plan) {
    if (step.action == Action::BuildIndexes || (step.action == Action::ReviewIndexes && step.is_mended)) {
      mended.insert(step.partition);
    }
  }
  auto outdated = review_partitions(workshop, *before, changes, mended);
  workshop.refresh();
  return outdated;
}

/// All that a plan does to one partition once its rows are read.
struct PartitionWork {
  std::vector<std::pair<const Step*, data::Load>> loads;
  bool builds_indexes = false;
};

void warn_of_partial_start(const Workshop& workshop, const Step& step) {
  if (!step.overrides || !step.overrides->partitions.contains({step.partition.fact, step.partition.index})) return;
  const std::string object = describe_object(step, workshop.model);
  workshop.job.emit(
      {Event::Kind::Warning, object, format("The {} was not processed, so it now holds only the added rows.", object)});
}

void finish_partition(const Workshop& workshop, PartitionRef id, PartitionWork& work) {
  const auto& stored = workshop.snapshot()->partitions(id.fact)[id.index];
  std::optional<data::Partition> partition = stored ? std::optional(*stored) : std::nullopt;
  for (auto& [step, load] : work.loads) {
    data::Partition added;
    added.signature = workshop.snapshot()->signature(id.fact, id.index);
    if (step->is_overridden()) load.origin = data::Load::Origin::Overridden;
    // A stricter configuration, should it come, would treat these rows otherwise.
    if (load.report.unknown_rows > 0 && takes_orphans(step->errors)) load.doubt = data::Load::Doubt::MemberDeleted;
    const data::Report report = added.loads.emplace_back(std::move(load)).report;
    check_slice(workshop, workshop.snapshot(), id, added);
    if (!partition) {
      if (step->action == Action::AppendRows) warn_of_partial_start(workshop, *step);
      partition = std::move(added);
    } else if (report.rows > 0 || report.discarded_rows > 0) {
      if (!step->allow_repeated_add) refuse_repeated_load(added.loads.front(), *partition);
      absorb(workshop, id.fact, std::move(added), *partition);
      compact(workshop, id.fact, *partition);
    }
  }
  if (work.builds_indexes) {
    Indexes missing = missing_indexes(workshop.schema, id, partition.value(), workshop.environment.settings);
    if (missing.empty() && work.loads.empty()) return;
    const std::string object = describe_object({.action = Action::BuildIndexes, .partition = id}, workshop.model);
    if (work.loads.empty()) workshop.job.emit({Event::Kind::StepBegin, object});
    const star::Partition& defined = workshop.schema.facts[id.fact].partitions[id.index];
    build_indexes(workshop, id.fact, std::move(missing), partition.value(),
                  defined.storage != star::Storage::Molap ? &defined : nullptr);
    if (work.loads.empty()) workshop.job.emit({Event::Kind::StepEnd, object, "", partition.value().rows()});
  }
  partition.value().processed_at = now_utc();
  workshop.put(id, partition.value());
}

void process_partitions(const Plan& plan, Workshop& workshop) {
  const std::vector<Step> readings = steps_of(plan, {Action::LoadPartition, Action::AppendRows});
  std::map<PartitionRef, PartitionWork> work;
  for (std::size_t s = 0; data::Load& load : load_partitions(workshop, readings)) {
    work[readings[s].partition].loads.emplace_back(&readings[s], std::move(load));
    ++s;
  }
  for (const Step& step : steps_of(plan, {Action::BuildIndexes})) work[step.partition].builds_indexes = true;
  workshop.refresh();

  std::vector<Step> steps;
  steps.reserve(work.size());
  for (const auto& [id, unused] : work) steps.push_back({.action = Action::BuildIndexes, .partition = id});
  workshop.for_each(
      steps, [&](std::size_t s) { finish_partition(workshop, steps[s].partition, work.at(steps[s].partition)); });
}

}  // namespace

Outcome run(const Plan& plan, std::shared_ptr<const data::Snapshot> snapshot, const Environment& environment,
            store::Transaction& transaction, const Job& job) {
  if (plan.empty()) return {std::move(snapshot)};
  Workshop workshop(std::move(snapshot), environment, transaction, job);
  erase_old_data(plan, workshop);
  std::map<star::DimensionId, std::string> declined;
  Plan own, mined;
  std::ranges::partition_copy(plan, std::back_inserter(mined), std::back_inserter(own),
                              [&](const Step& step) { return follows_training(step, workshop.schema); });
  std::set<PartitionRef> outdated = process_dimensions(own, workshop, declined);
  process_partitions(own, workshop);
  open_cubes(own, workshop);
  process_mining(own, workshop, false);
  if (!mined.empty()) {
    process_dimensions(mined, workshop, declined);
    process_partitions(mined, workshop);
    workshop.refresh();
  }

  for (const Step& step : plan) {
    if (step.action == Action::BuildIndexes) outdated.erase(step.partition);
  }
  return {workshop.snapshot(), {outdated.begin(), outdated.end()}, std::move(declined)};
}

}  // namespace ck::process
