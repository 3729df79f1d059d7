#pragma once

// Cuts the server down to what one caller may see, so that the code behind it cannot show or suggest the rest.

#include "engine/server_view.h"

namespace ck::engine::access {

/// The caller's rights under the request's `EffectiveUserName`, `Roles` and `CustomData`.
Rights rights_for(const Caller& caller, const Properties& properties, Users& users);

/// Of a view of the whole server, what is left for its `rights`.
ServerView restricted(ServerView whole);
/// Of a restricted view, the databases on which the caller has this right. Naming another that it knows is refused.
ServerView narrowed(const ServerView& server, Need need);
/// Likewise for what the rowset needs. Fails where the answer would be empty for lack of that.
ServerView view_for_rowset(const ServerView& server, std::string_view rowset, const Discover& request);
ServerView view_for_operation(const ServerView& server, std::string_view operation);

/// Whether the values of a restriction are the names of databases.
bool names_databases(std::string_view restriction);

}  // namespace ck::engine::access
