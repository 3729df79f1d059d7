#pragma once

#include "engine/operations.h"

namespace ck::engine {

// Each is listed in engine/operations.cpp.
Result refresh_changes(const Operation& operation);

}  // namespace ck::engine
