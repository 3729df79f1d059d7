#pragma once

#include "data/partition.h"
#include "process/workshop.h"

namespace ck::process {

/// Joins the small pieces and aggregation parts that appends leave, once there are several. So a partition that grew
/// by thousands of appends is read about as fast as one that was loaded at once.
void compact(const Workshop& workshop, star::FactId fact, data::Partition& partition);

}  // namespace ck::process
