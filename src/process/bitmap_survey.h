#pragma once

#include <span>
#include <vector>

#include "data/bitmap_index.h"
#include "process/indexed_values.h"

namespace ck::process {

/// What the indexes of one attribute in one piece would cost and save, going by a few of its segments.
struct Survey {
  struct Option {
    data::ZoneFormat format;
    bool exact = true;
    double bytes = 0;
    double gain = 1;  ///< How many times less work a filter on one member is than with the segments' bounds alone.
  };

  std::vector<Option> options;  ///< Only those that rule out most rows.
  bool dense = false;           ///< Whether a whole segment holds much of what its bounds allow.
};

/// Gives up when even lists would take more than `max_bits` a row, and offers nothing that does.
Survey survey(const IndexedValues& values, std::span<const store::Segment> segments, double max_bits);

}  // namespace ck::process
