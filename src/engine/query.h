#pragma once

#include "engine/request.h"
#include "engine/response.h"
#include "engine/server_view.h"

namespace ck::mdx {
struct QueryOptions;
}

namespace ck::engine {

/// Answers MDX from the current database, as a cellset or with `Format=Tabular` as a rowset; a DMV or DMX query as a
/// rowset; and DAX as a rowset for each `EVALUATE`. There is at least one result.
std::vector<Result> run_query(const Statement& statement, const ServerView& server);

/// What the request's properties and sender, and the statement's parameters, mean to MDX.
/// They refer to the view and the database, and must not outlive them.
mdx::QueryOptions mdx_options(const ServerView& server, const DatabaseState& database,
                              const Statement* statement = nullptr);

}  // namespace ck::engine
