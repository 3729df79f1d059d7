#include "process/bookkeeping.h"

#include <algorithm>
#include <set>

#include "base/date.h"
#include "data/keys.h"
#include "process/indexes.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Action = Step::Action;

/// Where all rows go, the codes start afresh, which rids them of dead values. Erasing the entry would not do that:
/// loads of a column that has none go on with the dictionary in memory.
void empty_keys(const Workshop& workshop, star::FactId id, const std::vector<bool>& erased_dimensions,
                std::size_t erased_partitions) {
  const star::Fact& fact = workshop.schema.facts[id];
  const auto& keys = workshop.snapshot()->keys(id);
  const bool loses_dimension = std::ranges::any_of(fact.links, [&](const star::Link& link) {
    return link.kind != star::Link::Kind::Bridge && erased_dimensions[workshop.schema.roles[link.role].dimension];
  });
  const bool loses_rows = erased_partitions > 0 && erased_partitions == fact.partitions.size();
  if (!keys || !(loses_dimension || loses_rows)) return;
  for (std::size_t c = 0; c < keys->columns().size(); ++c) {
    const data::KeyColumn& column = *keys->columns()[c];
    if (column.code_count() > 0) workshop.transaction.put(data::keys_entry(fact, c), column.emptied());
  }
}

}  // namespace

void erase_old_data(const Plan& plan, Workshop& workshop) {
  const star::Schema& schema = workshop.schema;
  std::vector<bool> erased_dimensions(schema.dimensions.size());
  std::vector<std::size_t> erased_partitions(schema.facts.size());
  for (const Step& step : plan) {
    const auto [fact, index] = step.partition;
    if (step.action == Action::ClearCube) {
      workshop.transaction.erase(data::cube_entry(workshop.model.cubes[step.cube]));
    } else if (step.action == Action::ClearDimension || step.action == Action::LoadDimension) {
      workshop.transaction.erase(data::dimension_entry(schema.dimensions[step.dimension]));
      erased_dimensions[step.dimension] = true;
    } else if (step.action == Action::ClearPartition || step.action == Action::LoadPartition) {
      workshop.transaction.erase(data::partition_entry(schema.facts[fact], schema.facts[fact].partitions[index]));
      ++erased_partitions[fact];
    } else if (step.action == Action::DropIndexes) {
      data::Partition partition = *workshop.snapshot()->partitions(fact)[index];
      drop_indexes({partition.aggregations, partition.indexed}, partition);
      workshop.put(step.partition, partition);
    }
  }
  for (std::size_t f = 0; f < schema.facts.size(); ++f) {
    empty_keys(workshop, star::FactId(f), erased_dimensions, erased_partitions[f]);
  }
  workshop.refresh();
}

void open_cubes(const Plan& plan, Workshop& workshop) {
  // A cleared partition has no time of its own, so its cube records the change.
  std::set<std::string_view> changed;
  for (const Step& step : steps_of(plan, {Action::ClearPartition, Action::DropIndexes})) {
    changed.insert(workshop.schema.facts[step.partition.fact].cube_id);
  }
  for (const model::Cube& cube : workshop.model.cubes) {
    const auto opening = changed.contains(cube.id) ? workshop.snapshot()->opening(cube) : std::nullopt;
    if (opening) data::put_opening(cube, {now_utc(), opening->allows_empty}, workshop.transaction);
  }
  for (const Step& step : steps_of(plan, {Action::OpenCube, Action::OpenEmptyCube})) {
    data::put_opening(workshop.model.cubes[step.cube], {now_utc(), step.action == Action::OpenEmptyCube},
                      workshop.transaction);
  }
  workshop.refresh();
}

}  // namespace ck::process
