#pragma once

#include "engine/operations.h"

namespace ck::engine::jobs {

// Each is listed in engine/operations.cpp.
Result add_schedule(const Operation& operation);
Result remove_schedule(const Operation& operation);
Result list_schedules(const Operation& operation);
Result set_webhook(const Operation& operation);
Result remove_webhook(const Operation& operation);
Result show_webhook(const Operation& operation);
Result test_webhook(const Operation& operation);

}  // namespace ck::engine::jobs
