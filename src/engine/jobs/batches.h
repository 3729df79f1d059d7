#pragma once

#include <vector>

#include "engine/database_state.h"
#include "engine/jobs/order.h"
#include "engine/request.h"

namespace ck::engine::jobs {

/// One transaction of a job.
struct Batch {
  Request request;
  std::vector<ObjectName> objects;  ///< The partitions and dimensions that it covers.
};

/// The commands that carry an order out, in their order: TMSL, ASSL or `refreshChanges`. There is at least one. Fails
/// if it names what the database lacks, or asks for what its kind cannot do.
std::vector<Batch> batches_for(const Order& order, const DatabaseState& database);

}  // namespace ck::engine::jobs
