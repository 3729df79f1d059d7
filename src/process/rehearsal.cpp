// Dry runs. Placeholders take the place of stored data, so that planning needs no second notion of state.

#include <algorithm>
#include <set>

#include "data/dimension_writer.h"
#include "process/bookkeeping.h"
#include "process/indexes.h"
#include "process/mining/run.h"
#include "store/store.h"

namespace ck::process {

Outcome rehearse(const Plan& plan, std::shared_ptr<const data::Snapshot> snapshot, const Settings& settings,
                 store::Transaction& transaction) {
  using Action = Step::Action;
  const Environment environment{settings};
  const Job job;
  Workshop workshop(std::move(snapshot), environment, transaction, job);
  const star::Schema& schema = workshop.schema;
  erase_old_data(plan, workshop);

  std::map<PartitionRef, data::Partition> partitions;
  const auto partition_of = [&](PartitionRef id) -> data::Partition& {
    const auto [place, is_new] = partitions.try_emplace(id);
    if (!is_new) return place->second;
    if (const auto& stored = workshop.snapshot()->partitions(id.fact)[id.index]) return place->second = *stored;
    place->second.signature = workshop.snapshot()->signature(id.fact, id.index);
    place->second.loads.push_back({.report = {.rows = settings.index_threshold}});
    return place->second;
  };
  std::set<PartitionRef> outdated;
  for (const Step& step : plan) {
    if (step.action == Action::LoadDimension || step.action == Action::UpdateDimension) {
      transaction.put(data::dimension_entry(schema.dimensions[step.dimension]),
                      data::placeholder_dimension(workshop.snapshot()->signature(step.dimension)));
    } else if (step.action == Action::ReviewIndexes) {
      data::Partition& partition = partition_of(step.partition);
      drop_indexes(indexes_using(partition, flexible_grains(schema, step.partition.fact, step.dimension)), partition);
      outdated.insert(step.partition);
    } else if (step.action == Action::LoadPartition || step.action == Action::AppendRows) {
      partition_of(step.partition);
    } else if (step.action == Action::BuildIndexes) {
      data::Partition& partition = partition_of(step.partition);
      const Indexes missing = missing_indexes(schema, step.partition, partition, settings);
      partition.aggregations.append_range(missing.aggregations);
      partition.indexed.append_range(missing.bitmaps);
      std::ranges::sort(partition.indexed);
      outdated.erase(step.partition);
    }
  }
  for (const auto& [id, partition] : partitions) workshop.put(id, partition);
  open_cubes(plan, workshop);
  process_mining(plan, workshop, true);
  return {workshop.snapshot(), {outdated.begin(), outdated.end()}};
}

}  // namespace ck::process
