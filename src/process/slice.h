#pragma once

#include <memory>

#include "data/partition.h"
#include "process/workshop.h"

namespace ck::process {

/// Fails with `ErrorKind::Slice` if the partition has a slice and a row of `loaded` lies outside it. The snapshot must
/// have the keys of those rows. Queries make no use of slices, since members may move afterwards.
void check_slice(const Workshop& workshop, const std::shared_ptr<const data::Snapshot>& snapshot, PartitionRef id,
                 const data::Partition& loaded);

}  // namespace ck::process
