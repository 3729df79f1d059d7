#pragma once

#include <optional>
#include <string>

#include "engine/database_state.h"
#include "refresh/totals/check.h"

namespace ck::engine {

/// Evaluates a check's MDX or DAX on all of the data, whoever asks. Nothing if it is true; otherwise what it gives.
/// Fails where the query does.
std::optional<std::string> refute(const refresh::Check& assertion, const DatabaseState& database,
                                  const refresh::Subject& subject, const Job& job);

}  // namespace ck::engine
