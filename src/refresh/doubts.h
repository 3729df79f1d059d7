#pragma once

#include <string>

#include "data/partition.h"

namespace ck::refresh {

/// Why a cube's partition would hold other rows, or fail, if it loaded the same source rows now under this error
/// configuration. Empty if it would not.
std::string doubt_about(const data::Partition& partition, const star::ErrorPolicy& errors);

}  // namespace ck::refresh
