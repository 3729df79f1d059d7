#pragma once

// The part of engine/data_changes.h for tabular models.

#include <vector>

#include "engine/data_changes.h"

namespace ck::engine {

/// `before` is of a tabular model. `after` may be of anything.
void compare_tables(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes);

/// Whether a refresh of type calculate has work to do, aggregations and volatile formulas apart.
bool waits_for_calculation(const data::Tables& tables);

/// Says which refresh the changes call for. With `tell_deleted`, also which rows went with partitions that are gone.
void warn_of_table_changes(std::span<const DataChange> changes, bool tell_deleted, const Job& job);

}  // namespace ck::engine
