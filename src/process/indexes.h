#pragma once

// Which aggregations and bitmap indexes a partition should have, and which of them it lacks or must lose.

#include <functional>
#include <vector>

#include "base/settings.h"
#include "data/partition.h"
#include "process/plan.h"

namespace ck::process {

struct Indexes {
  std::vector<data::Aggregation> aggregations;  ///< Names and grains only.
  std::vector<data::Grain> bitmaps;             ///< In order.

  bool empty() const { return aggregations.empty() && bitmaps.empty(); }
};

/// The attributes of a fact table that get bitmap indexes, in order.
std::vector<data::Grain> indexable_grains(const star::Schema& schema, star::FactId fact);

/// What `ProcessIndexes` would build in a partition that holds `stored`.
Indexes missing_indexes(const star::Schema& schema, PartitionRef id, const data::Partition& stored,
                        const Settings& settings);

/// Tells whether members of one attribute of a dimension have left their members of another.
using Regroups = std::function<bool(star::DimensionId, star::AttributeId from, star::AttributeId to)>;
/// The attributes, in order, under which facts then belong to other members than before.
std::vector<data::Grain> regrouped_grains(const star::Schema& schema, star::FactId fact, const Regroups& regroups);
/// The same for all that an update of the dimension could do: those that depend on a flexible relationship.
std::vector<data::Grain> flexible_grains(const star::Schema& schema, star::FactId fact, star::DimensionId dimension);

/// Those that use one of the grains, which are in order.
Indexes indexes_using(const data::Partition& partition, std::span<const data::Grain> grains);
void drop_indexes(const Indexes& indexes, data::Partition& partition);

}  // namespace ck::process
