#pragma once

#include "data/entries.h"
#include "data/members.h"
#include "store/version.h"

namespace ck::data {

/// What has not changed since `previous`, which may be null, is not written again unless that would waste much space.
store::Entry write_dimension(const DimensionContents& contents, Signature signature, const Dimension* previous,
                             store::Transaction& transaction);

/// A dimension that counts as processed and cannot be read, for a dry run.
store::Entry placeholder_dimension(Signature signature);

}  // namespace ck::data
