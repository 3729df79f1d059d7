#pragma once

#include <optional>
#include <span>

#include "dmx/query.h"
#include "engine/request.h"
#include "engine/rowset.h"
#include "engine/server_view.h"

namespace ck::engine {

/// Those of the current database, which last as long as the view. None if there is no such database.
std::span<const mining::Structure> current_structures(const ServerView& server);

/// Nothing unless the statement is a DMX query.
std::optional<Rowset> run_mining_query(const Statement& statement, const ServerView& server);

Rowset to_rowset(dmx::Answer answer);

}  // namespace ck::engine
