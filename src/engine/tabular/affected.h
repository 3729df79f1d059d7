#pragma once

#include <string_view>

#include "engine/response.h"
#include "engine/server_view.h"

namespace ck::engine {

/// Turns the answer to TOM's commands into the TMSCHEMA rows that differ between two views of a database, so that TOM
/// need not read the whole model again. It stays as it is after an error, or if the caller may not see those rows.
Response with_affected_objects(Response response, std::string_view database_id, const ServerView& before,
                               const ServerView& after);

}  // namespace ck::engine
