#pragma once

#include "engine/operations.h"

namespace ck::engine {

// Each is listed in engine/operations.cpp.
Result roll_back(const Operation& operation);
Result list_history(const Operation& operation);

}  // namespace ck::engine
