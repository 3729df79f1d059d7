#pragma once

#include <optional>
#include <string>

#include "refresh/cost.h"
#include "refresh/subject.h"

namespace ck::refresh {

/// What is to happen to one part, and why.
struct Verdict {
  enum class Action : std::uint8_t { Keep, Load, Append, Update };  ///< Only dimensions are updated.

  const Part* part = nullptr;
  Action action = Action::Keep;
  /// A few words in lower case. Parts that are kept for the same reason share a line of the plan.
  std::string reason;
  std::optional<std::uint64_t> expected_rows;  ///< That the part will then have, where that is known.
  Cost cost;
  /// Read in place of the partition's own query or expression, in the same language. They count as its own rows.
  std::optional<std::string> rows;
  /// Saved as the `data::Load::bookmark` of the partition's last load, in the same commit. It may be set on any action.
  std::optional<std::string> bookmark;
  /// It lies outside a policy's window, so the source need not have its rows any more. If it must be reloaded, it may
  /// not shrink.
  bool is_history = false;
};

/// One line of a plan, or of the report of a run.
struct Step {
  std::string action;  ///< One word: `Create`, `Merge`, `Drop`, `Update`, `Load`, `Append`, `Keep`...
  std::string object;
  std::string reason;
  std::optional<std::uint64_t> rows_before;
  std::optional<std::uint64_t> rows_after;  ///< In a plan, as expected.
  Cost cost;
  std::string command;             ///< Of a change to the definition, or of mining: the XMLA or TMSL that makes it.
  std::vector<const Part*> parts;  ///< Of a step for several.
};

}  // namespace ck::refresh
