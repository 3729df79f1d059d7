#pragma once

#include <span>
#include <string>
#include <vector>

#include "process/plan.h"

namespace ck::process {

/// Warnings of what the processing of dimensions has cost, as far as it is still missing in the snapshot: the data of
/// the `cleared` partitions, and indexes of the `outdated` ones.
std::vector<std::string> describe_losses(const data::Snapshot& snapshot, std::span<const PartitionRef> cleared,
                                         std::span<const PartitionRef> outdated, const Settings& settings);

}  // namespace ck::process
