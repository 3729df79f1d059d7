#pragma once

// The rowsets for those who operate the server.

#include <span>

#include "engine/rowsets/schema.h"

namespace ck::engine::rowsets {

/// Connections, jobs and transactions.
std::span<const Schema> work_schemas();
/// Memory and counters.
std::span<const Schema> resource_schemas();
std::span<const Schema> trace_schemas();

}  // namespace ck::engine::rowsets
