#pragma once

// Queries on dynamic management views: a small SQL over the schema rowsets.

#include "engine/request.h"
#include "engine/rowset.h"
#include "engine/server_view.h"

namespace ck::engine::dmv {

/// Whether text that is not valid MDX is meant as such a query, well-formed or not.
bool is_meant(std::string_view text);

Rowset run(const Statement& statement, const ServerView& server);

}  // namespace ck::engine::dmv
