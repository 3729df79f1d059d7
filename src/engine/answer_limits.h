#pragma once

#include "engine/engine.h"

namespace ck::engine {

/// Fails if the answer to a query has too many rows or cells. It comes before the answer is put into words, which takes
/// the most time and memory.
void require_within(const QueryLimits& limits, const Response& response);

}  // namespace ck::engine
