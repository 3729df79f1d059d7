#pragma once

#include "dax/library.h"
#include "semantic/tabular/model_cube.h"

namespace ck::dax {

/// `Library::detail_rows`, whose errors tell nothing of hidden objects.
const Bound& bound_detail_rows(const Library& library, tabular::MeasureId measure);

/// What DRILLTHROUGH gives for a cell, whose filters the batch has: the table of the measure's detail rows expression,
/// or else the rows of the measure's own table.
semantic::CellSource::Details detail_rows(const semantic::ModelCube& source,
                                          const semantic::CellSource::DetailRequest& request, const Batch& cell);

}  // namespace ck::dax
