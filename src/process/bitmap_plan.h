#pragma once

#include <span>
#include <vector>

#include "data/bitmap_index.h"
#include "process/indexed_values.h"

namespace ck::process {

struct PlannedBitmap {
  data::Grain grain;
  IndexedValues values;
  data::ZoneFormat format;
};

/// Chooses which of `grains` get an index in a piece, and in what format, from samples of its `segments`.
std::vector<PlannedBitmap> plan_bitmaps(const data::Snapshot& snapshot, star::FactId fact, const data::Piece& piece,
                                        std::span<const store::Segment> segments, std::span<const data::Grain> grains);

}  // namespace ck::process
