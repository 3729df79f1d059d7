#pragma once

#include <vector>

#include "engine/draft.h"
#include "engine/tasks.h"

namespace ck::engine {

/// Checks that the partitions of a settled draft can be merged, moves their rows and deletes the sources. Returns where
/// the target is until the draft next settles. A dry run has `impacts`.
process::PartitionRef merge_partitions(const Merge& merge, Draft& draft, std::vector<Impact>* impacts, const Job& job);

}  // namespace ck::engine
