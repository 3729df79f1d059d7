#include <algorithm>
#include <utility>

#include "base/date.h"
#include "base/error.h"
#include "process/tabular/aggregations.h"
#include "process/tabular/calculation.h"
#include "process/tabular/checks.h"
#include "process/tabular/table_loader.h"
#include "process/tabular/upkeep.h"

namespace ck::process {
namespace {

using Action = RefreshStep::Action;

/// Keeps the target's aggregations that the other has too, with the parts of both.
void absorb(const data::Partition& other, data::Partition& target) {
  std::erase_if(target.aggregations,
                [&](const data::Aggregation& built) { return other.aggregation(built.grains) == nullptr; });
  for (data::Aggregation& built : target.aggregations) built.parts.append_range(other.aggregation(built.grains)->parts);
  for (const data::Load& load : other.loads) target.loads.emplace_back(load).origin = data::Load::Origin::Merged;
}

}  // namespace

std::shared_ptr<const data::Snapshot> run(const RefreshPlan& plan, std::shared_ptr<const data::Snapshot> snapshot,
                                          const Environment& environment, const MakeCalculator& make_calculator,
                                          store::Transaction& transaction, const Job& job, bool rehearsal) {
  TableShop shop(std::move(snapshot), environment, transaction, job);
  load_tables(shop, plan, rehearsal);
  if (rehearsal) return shop.finish();

  if (!plan.empty() && plan.back().action == Action::Calculate) {
    calculate(shop, make_calculator, plan.back().named);
    check_hierarchies(shop);
    if (plan.front().command != nullptr && plan.front().command->query_rows > 0) return shop.finish();
    update_aggregations(shop);
    std::vector<Refresh::Partition> appended;
    for (const auto& [id, aggregations] : std::exchange(shop.appended, {})) appended.push_back(id);
    compact(shop, appended);
  } else {
    check_loaded_keys(shop);
  }
  // It comes last, because what was stored before is compared with the new by its codes.
  for (const RefreshStep& step : plan) {
    if (step.action == Action::Defragment) defragment(shop, step.partition.table);
  }
  if (std::ranges::contains(plan, Action::Defragment, &RefreshStep::action)) update_aggregations(shop);
  return shop.finish();
}

std::shared_ptr<const data::Snapshot> merge(Refresh::Partition target, std::span<const std::size_t> sources,
                                            std::shared_ptr<const data::Snapshot> snapshot,
                                            const Environment& environment, store::Transaction& transaction,
                                            const Job& job) {
  TableShop shop(std::move(snapshot), environment, transaction, job);
  const tabular::Table& table = shop.model.tables[target.table];
  const auto& stored = shop.before().partitions(target.table);
  for (const std::size_t source : sources) {
    check(source != target.index, "a partition is not merged into itself");
    if (!table.partitions[source].is_stored() || !table.partitions[target.index].is_stored()) {
      fail(ErrorKind::Invalid, "The DirectQuery partitions of table '{}' hold no rows to merge. Alter their queries.",
           table.name);
    }
    if ((stored[source] == nullptr) == (stored[target.index] == nullptr)) continue;
    fail(ErrorKind::Unprocessed,
         "The partition '{}' of table '{}' has no data, so the merged one would lack its rows. Refresh it, then merge "
         "again.",
         table.partitions[stored[source] ? target.index : source].name, table.name);
  }
  if (!stored[target.index]) return shop.finish();
  data::Partition merged = *stored[target.index];
  for (const std::size_t source : sources) {
    absorb(*stored[source], merged);
    shop.erase({target.table, source});
  }
  merged.processed_at = now_utc();
  shop.put(target, merged);
  compact(shop, {&target, 1});
  return shop.finish();
}

}  // namespace ck::process
