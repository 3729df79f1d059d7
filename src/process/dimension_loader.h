#pragma once

#include "process/dimension_change.h"
#include "process/workshop.h"

namespace ck::process {

/// Reads a dimension's source and stores its members. If the workshop's snapshot has the dimension, they take over its
/// ids, and the result tells what became of its members.
Successors load_dimension(const Workshop& workshop, const Step& step);

}  // namespace ck::process
