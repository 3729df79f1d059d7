#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/events.h"
#include "data/partition.h"

namespace ck::process {

/// Builds those of a piece's bitmap indexes on `grains` that pay for their space, which may be none. The indexes that
/// the piece has on other attributes count against that space. `file` is asked for only if there are blocks to write.
/// Nobody else may write to it meanwhile, and the caller sets each `Index::file`.
std::vector<data::Index> build_bitmaps(const data::Snapshot& snapshot, star::FactId fact, const data::Piece& piece,
                                       std::span<const data::Grain> grains,
                                       const std::function<store::FileWriter&()>& file, const Job& job);

}  // namespace ck::process
