#include "base/date.h"
#include "process/compaction.h"
#include "process/index_builder.h"
#include "store/store.h"

namespace ck::process {

Outcome merge(PartitionRef target, std::span<const PartitionRef> sources,
              std::shared_ptr<const data::Snapshot> snapshot, const Environment& environment,
              store::Transaction& transaction, const Job& job, bool rehearsal) {
  Workshop workshop(std::move(snapshot), environment, transaction, job);
  const star::Fact& fact = workshop.schema.facts[target.fact];
  const auto stored = [&](PartitionRef id) -> const data::Partition& {
    const auto& partition = workshop.snapshot()->partitions(id.fact)[id.index];
    check(partition && id.fact == target.fact, "merged partitions are processed and of one fact table");
    return *partition;
  };
  data::Partition merged = stored(target);
  for (const PartitionRef source : sources) {
    job.cancellation.poll();
    check(source != target, "a partition is not merged into itself");
    data::Partition added = stored(source);
    for (data::Load& load : added.loads) load.origin = data::Load::Origin::Merged;
    if (rehearsal) {
      merged.loads.append_range(added.loads);
    } else {
      absorb(workshop, target.fact, std::move(added), merged);
    }
    transaction.erase(data::partition_entry(fact, fact.partitions[source.index]));
  }
  if (!rehearsal) compact(workshop, target.fact, merged);
  merged.processed_at = now_utc();
  workshop.put(target, merged);
  workshop.refresh();
  return {workshop.snapshot()};
}

}  // namespace ck::process
