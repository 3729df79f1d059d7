#pragma once

#include <string_view>

#include "engine/response.h"
#include "engine/server_view.h"

namespace ck::engine {

/// Turns the answer to TOM's commands into the TMSCHEMA rows that differ between two views of a database. `since` is
/// the version that TOM holds, or -1 for that of `before`. The answer is a batch of plain results, on which TOM reads
/// the whole model again, if it holds another, if a command failed, or if the caller may not see those rows.
Response with_affected_objects(Response response, std::string_view database_id, std::int64_t since,
                               const ServerView& before, const ServerView& after);

}  // namespace ck::engine
