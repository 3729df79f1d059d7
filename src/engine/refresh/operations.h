#pragma once

#include "engine/operations.h"

namespace ck::engine {

// Each is listed in engine/operations.cpp.
Result refresh_changes(const Operation& operation);
Result verify(const Operation& operation);
Result diff(const Operation& operation);
Result set_policy(const Operation& operation);
Result remove_policy(const Operation& operation);
Result show_policies(const Operation& operation);
Result freeze(const Operation& operation);
Result thaw(const Operation& operation);
Result add_check(const Operation& operation);
Result remove_check(const Operation& operation);
Result list_checks(const Operation& operation);
Result run_checks(const Operation& operation);

}  // namespace ck::engine
