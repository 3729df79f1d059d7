#pragma once

#include "base/events.h"
#include "semantic/tabular/cube_shape.h"

namespace ck::mdx {

class PreparedCube;

/// The cube's dimensions, measures and KPIs as a tabular model. The perspective may be null. Of the data it reads only
/// the depth of parent-child hierarchies and the number of members of attributes that have calculated ones.
semantic::CubeShape tabular_shape(const PreparedCube& cube, const model::Perspective* perspective, const Job& job);

}  // namespace ck::mdx
