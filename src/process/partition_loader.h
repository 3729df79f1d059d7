#pragma once

#include "data/partition.h"
#include "process/workshop.h"

namespace ck::process {

/// Reads and stores the rows of each step, and the keys that they need. No partition refers to them yet.
std::vector<data::Load> load_partitions(Workshop& workshop, std::span<const Step> steps);

}  // namespace ck::process
