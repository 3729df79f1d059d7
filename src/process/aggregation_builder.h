#pragma once

#include "data/partition.h"
#include "process/workshop.h"

namespace ck::process {

/// Gives each aggregation, whose grains are set, one part for all the rows, or none if there are none. It is read from
/// an aggregation of `rows` where one has the detail. The caller sets the part's file once that is finished.
void build_aggregations(const Workshop& workshop, star::FactId fact, const data::Partition& rows,
                        std::span<data::Aggregation> aggregations, store::FileWriter& file);

}  // namespace ck::process
