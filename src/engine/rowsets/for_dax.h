#pragma once

// The rowsets for the clients that speak DAX.

#include "engine/rowsets/schema.h"

namespace ck::engine::rowsets {

extern const Schema kCsdlMetadata, kCalcDependency;

}  // namespace ck::engine::rowsets
