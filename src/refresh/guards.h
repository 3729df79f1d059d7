#pragma once

// Tells a source that was purged or is half loaded from one that has merely changed.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "refresh/sources.h"
#include "refresh/verdict.h"

namespace ck::refresh {

/// A part may lose this many rows, or half of them if that is more.
inline constexpr std::uint64_t kToleratedLoss = 1000;
inline bool is_too_much(std::uint64_t lost, std::uint64_t of) { return lost > kToleratedLoss && lost * 2 > of; }

/// One refresh, as far as it is known.
struct Prospect {
  const Subject& start;                                      ///< As it found the database.
  const Subject& laid_out;                                   ///< Once policies had made, merged and dropped partitions.
  const std::map<std::string, std::uint64_t>& expired_rows;  ///< That those dropped, by `Table::path`.
  std::span<const Verdict> verdicts;  ///< Of parts of `laid_out`. Those with no `expected_rows` are not judged.
};

/// A sentence for each loss of data that the refresh would mean. The sources are asked only when all that was read of
/// a table is empty, to learn whether the rest is.
std::vector<std::string> find_losses(const Prospect& prospect, const Sources& sources);

/// Whether a policy has made the partition or given it other bounds since `start`, so that it must be loaded.
bool is_recut(const Part& part, const Subject& start);

/// Whether the verdict reloads rows that came from a merge or from another query.
bool replaces_foreign_rows(const Verdict& verdict);

}  // namespace ck::refresh
