#pragma once

// Queries on databases whose data stays in part in their sources. The languages know nothing of that: they get a state
// whose scanners reach the sources. Where a query turns out to need members or rows that were not read, those are read
// into files that are never committed, and it begins again.

#include <functional>

#include "engine/server_view.h"

namespace ck::engine {

/// Runs `work`, perhaps several times, with such states in place of the view's. A caller who is no administrator is not
/// told a source's words. Without `needs_members`, ROLAP dimensions are as they were processed.
void read_live(const ServerView& server, const std::function<void(const ServerView&)>& work, bool needs_members = true);

/// The same for one database and an administrator.
void read_live(const DatabaseState& database, const Catalog& catalog, const Job& job,
               const std::function<void(const DatabaseState&)>& work);

/// The next query asks the sources again.
void forget_live_reads(const DatabaseState& database);

}  // namespace ck::engine
