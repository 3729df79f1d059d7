#pragma once

// Which mining structures a refresh reloads, and which models it trains.

#include <optional>
#include <span>
#include <vector>

#include "refresh/options.h"
#include "refresh/sources.h"
#include "refresh/verdict.h"

namespace ck::refresh {

struct MiningVerdict {
  std::size_t structure = 0;
  std::optional<process::Command::Type> type;  ///< How it is processed, if at all.
  Step step;
};

/// One for each structure that the options are about. `verdicts` are those of the subject's parts.
std::vector<MiningVerdict> judge_mining(const Subject& subject, const Options& options,
                                        std::span<const Verdict> verdicts, const Sources& sources);

}  // namespace ck::refresh
