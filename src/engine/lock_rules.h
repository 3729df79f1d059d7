#pragma once

// Which locks processing needs, by the rule in process/run.h. Each function adds a share of the database as well.

#include "engine/database_state.h"
#include "engine/locks.h"
#include "process/plan.h"

namespace ck::engine {

/// Those for any plan that the command can turn into, as long as the dimensions of its cubes stay as they are.
void foresee_locks(const process::Command& command, const Objects& objects, const data::Snapshot& snapshot,
                   LockSet& locks);
LockSet locks_for(const process::Plan& plan, const Objects& objects, const model::Database& model);

}  // namespace ck::engine
