#pragma once

#include <memory>

#include "mdx/query.h"
#include "semantic/cell_evaluator.h"

namespace ck::mdx {

/// The cube's cells for a query that is not MDX. All three outlive the result. A secured cell is an error, unless the
/// options give it a value: nothing else could tell the reader that a sum of such cells lacks a part.
std::unique_ptr<semantic::CellEvaluator> outside_cells(const PreparedCube& cube, const QueryOptions& options,
                                                       const Job& job);

}  // namespace ck::mdx
