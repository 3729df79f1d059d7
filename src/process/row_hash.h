#pragma once

#include "data/partition.h"

namespace ck::process {

/// A hash of a load's rows that ignores their order and how they are packed. Rows that repeat do not cancel out.
/// It is kept in the load, so that the rows are read for it only once.
std::uint64_t keep_hash(data::Load& load);

/// Fails if the partition holds a load with the same query and rows, which adding again would count twice.
void refuse_repeated_load(data::Load& added, data::Partition& partition);

}  // namespace ck::process
