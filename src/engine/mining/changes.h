#pragma once

#include <optional>
#include <string_view>

#include "engine/request.h"
#include "engine/server_view.h"

namespace ck::engine {

/// The XMLA command that a DMX statement comes to in the current database. Nothing for a query or for other text.
std::optional<Command> mining_command(std::string_view text, const ServerView& server);

}  // namespace ck::engine
