#pragma once

#include "model/tabular/object.h"
#include "model/tabular/tom/rows.h"

namespace ck::tom {

/// Sets the properties for which the row has cells, but for references. An empty cell brings back the default.
void take_properties(Row& row, tmsl::Object& object);

}  // namespace ck::tom
