#pragma once

// The right that each rowset and operation needs. Whatever is not listed is for server administrators.

#include <optional>
#include <string_view>

#include "engine/access/rights.h"

namespace ck::engine::access {

// Names ignore case.
std::optional<Need> need_of_rowset(std::string_view name);
/// On the database that its member `database` names. With `Need::Login` there is none, and it checks for itself.
std::optional<Need> need_of_operation(std::string_view name);
/// Whether this member of an operation is open to one who may only process.
bool is_processing_argument(std::string_view member);

}  // namespace ck::engine::access
