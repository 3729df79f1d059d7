#pragma once

#include "data/partition.h"

namespace ck::process {

/// A hash of a load's rows that ignores their order and how they are packed. Rows that repeat do not cancel out.
std::uint64_t hash_of(const data::Load& load);

/// Fails if the partition holds a load with the same query and rows, which adding again would count twice.
void refuse_repeated_load(const data::Load& added, const data::Partition& partition);

}  // namespace ck::process
