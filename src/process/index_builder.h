#pragma once

#include "process/indexes.h"
#include "process/workshop.h"

namespace ck::process {

/// Builds indexes that the partition lacks, from what it has stored.
void build_indexes(const Workshop& workshop, star::FactId fact, Indexes wanted, data::Partition& partition,
                   const star::Partition* live = nullptr);

/// Moves the rows of `added` into `target`, along with their share of each index that the target has.
void absorb(const Workshop& workshop, star::FactId fact, data::Partition added, data::Partition& target);

}  // namespace ck::process
