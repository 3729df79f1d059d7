#pragma once

// The ways to find changes without a fingerprint of all rows.

#include <span>

#include "refresh/policy/bookmark.h"
#include "refresh/policy/policy.h"
#include "refresh/verdict.h"

namespace ck::refresh::policy {

/// As `engine::judge_by_policy`.
void judge(const Policy& policy, std::span<Verdict> verdicts, Day today, const Sources& sources);

/// What the partitions' bookmarks would be after a refresh, if that would load none of them.
std::optional<std::vector<Bookmark>> bookmarks_if_current(const Policy& policy, std::span<const Part* const> parts,
                                                          Day today, const Sources& sources, Cost& cost);

/// Fails unless the source has what the policy's method needs for these rows.
void check_method(const Policy& policy, const Table& table, const Origin& rows, Day today, const Sources& sources);

}  // namespace ck::refresh::policy
