#pragma once

// Jobs as the two REST interfaces show them.

#include <span>

#include "engine/jobs/record.h"

namespace ck::http {

enum class Spelling : std::uint8_t { Azure, PowerBi };

json::Value view_of(const engine::jobs::Record& job, Spelling spelling);
json::Value list_of(std::span<const engine::jobs::Record> jobs, Spelling spelling);

/// Removes the texts that may quote data.
void withhold_messages(engine::jobs::Record& job);

}  // namespace ck::http
