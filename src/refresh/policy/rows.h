#pragma once

// The rows that a policy shares out among its partitions.

#include <optional>
#include <string>

#include "refresh/cost.h"
#include "refresh/policy/policy.h"
#include "refresh/sources.h"

namespace ck::refresh::policy {

struct SharedRows {
  Origin origin;
  /// The annotation `Cubekiln.Rows`, by which they are known once the partitions that they were taken from are gone.
  std::string annotation;
};

/// Those that the policy gives, or else those that it had, or else those of the table's hand-made partitions. Fails if
/// these are several and it is not certain what they are parts of.
SharedRows shared_rows(const Table& table, const Policy& policy, const Sources& sources, Cost& cost);

/// Those that the table's annotation gives. Nothing if it has none.
std::optional<Origin> recorded_rows(const Table& table, const Sources& sources);

}  // namespace ck::refresh::policy
