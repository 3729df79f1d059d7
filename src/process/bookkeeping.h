#pragma once

// The steps that change states and touch no rows. A run and a rehearsal share them.

#include "process/workshop.h"

namespace ck::process {

/// Drops all that the plan clears or loads anew, and refreshes the workshop.
void erase_old_data(const Plan& plan, Workshop& workshop);
/// Brings the plan's cubes online, and refreshes the workshop.
void open_cubes(const Plan& plan, Workshop& workshop);

}  // namespace ck::process
