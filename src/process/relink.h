#pragma once

#include <map>

#include "process/dimension_change.h"
#include "process/workshop.h"

namespace ck::process {

using DimensionChanges = std::map<star::DimensionId, DimensionChange>;

/// The codes of one key column whose member changed on one link.
struct ChangedCodes {
  std::size_t link = 0;
  std::size_t column = 0;
  std::vector<std::uint32_t> codes;  ///< In order.
  /// Those that had a member of the direct link and have none now.
  std::vector<std::uint32_t> orphaned;
};

/// Stores the links of a fact table to its changed dimensions, which the workshop's snapshot shows: the keys of deleted
/// members lead to the unknown member, and keys that had no member lead to one that has come.
std::vector<ChangedCodes> relink(const Workshop& workshop, star::FactId fact, const DimensionChanges& changes);

}  // namespace ck::process
