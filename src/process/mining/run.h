#pragma once

#include "process/workshop.h"

namespace ck::process {

/// Carries out the plan's steps on mining structures and models. A `rehearsal` stores placeholders, and reads nothing.
void process_mining(const Plan& plan, Workshop& workshop, bool rehearsal);

}  // namespace ck::process
