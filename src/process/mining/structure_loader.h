#pragma once

#include "process/workshop.h"

namespace ck::process {

/// Reads a mining structure's rows, puts them together as cases, and stores those.
void load_structure(const Workshop& workshop, const Step& step);

}  // namespace ck::process
