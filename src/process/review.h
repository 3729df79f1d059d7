#pragma once

#include <set>

#include "process/relink.h"

namespace ck::process {

/// Makes all stored facts follow their changed dimensions, which the workshop's snapshot shows. Indexes that a move or
/// deletion has outdated are dropped, and their partitions returned. Those that only lack a late member, or hold a
/// deleted one at the facts' own grain, are rebuilt, since in Analysis Services they would stay. The
/// `mended` partitions are going to get all their indexes back, so what is quick to amend is amended at once.
std::set<PartitionRef> review_partitions(Workshop& workshop, const data::Snapshot& before,
                                         const DimensionChanges& changes, const std::set<PartitionRef>& mended);

}  // namespace ck::process
