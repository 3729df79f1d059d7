#pragma once

// Which periods a table's partitions should cover. It knows nothing of sources or definitions.

#include <span>
#include <vector>

#include "refresh/policy/policy.h"

namespace ck::refresh::policy {

/// A policy's periods on one day. A day's tile is the coarsest period around it that is old enough to be merged, or
/// else the period of `by`.
class Tiling {
 public:
  Tiling(const Policy& policy, Day today);

  Span tile_of(Day day) const { return period_of(day, grain_at(day)); }
  /// The fewest whole periods that make up the span, each within one tile.
  std::vector<Span> cut(Span span) const;

  struct Slot {
    Span span;
    bool is_fixed = false;  ///< It cannot be merged now.
  };
  /// The slots from `first` up to `end` become one.
  struct Merge {
    Span span;
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// The slots are in order and do not overlap. The days between them have no rows.
  std::vector<Merge> merges(std::span<const Slot> slots) const;

  /// Spans for the short stretches between the united runs, and for so many others that few are left, since each costs
  /// every refresh a query and the catch-all a condition. A long one is cut only where years end.
  std::vector<Span> fillers(std::span<const Span> runs) const;

  const Horizon horizon;

 private:
  Grain grain_at(Day day) const;

  Grain finest_;
  Grain coarsest_;
};

}  // namespace ck::refresh::policy
