#pragma once

#include "process/source_queries.h"
#include "source/source.h"

namespace ck::process {

/// Fails if a column that the data source view declares as whole numbers, and that the model uses as such, has a
/// fraction. The source has then changed its type, and rounding would give wrong keys and totals without a word.
void require_declared_types(const SourceQuery& query, const source::Batch& batch);

}  // namespace ck::process
