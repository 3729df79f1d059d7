#pragma once

// What a refresh asks of the policies of tables.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/draft.h"
#include "refresh/sources.h"
#include "refresh/verdict.h"

namespace ck::engine {

struct Layout {
  std::vector<refresh::Step> steps;
  /// By `refresh::Table::path`: the rows that were dropped because they expired.
  std::map<std::string, std::uint64_t> expired_rows;
  /// A sentence for each partition that is to be read again although the source has lost too many of its rows.
  std::vector<std::string> losses;
};

/// Creates, merges and drops the partitions of those of the tables that have a policy. It loads none: a partition whose
/// rows must be read is left unprocessed or rebound. The draft, which may be a dry run, ends settled. The tables and
/// the sources are of the draft as it is now. `today` is in the server's time zone.
Layout lay_out_partitions(Draft& draft, std::span<const refresh::Table* const> tables, DateTime today,
                          const refresh::Sources& sources);

/// The rows that the table's partitions should hold together, as its policy has laid them out so far: all but the
/// expired. Nothing if no policy has laid them out.
std::optional<refresh::Origin> rows_under_policy(const refresh::Table& table, const refresh::Sources& sources);

/// `verdicts` are for partitions of one table. Those that come as `Load` will be loaded whatever the source says, and
/// may gain `rows` and a bookmark. The others come with no reason. They get a verdict and its reason where the table's
/// policy has a way of its own to find changes, and otherwise stay as they are, to be fingerprinted.
void judge_by_policy(const refresh::Table& table, std::span<refresh::Verdict> verdicts, DateTime today,
                     const refresh::Sources& sources);

}  // namespace ck::engine
