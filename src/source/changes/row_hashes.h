#pragma once

#include <cstdint>
#include <vector>

#include "source/source.h"

namespace ck::source {

/// A hash of each row, the same from whichever source or stream it came. Equal numbers hash alike at any scale.
std::vector<std::uint64_t> row_hashes(const Batch& batch);

}  // namespace ck::source
