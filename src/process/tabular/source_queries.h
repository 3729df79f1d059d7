#pragma once

// As process/source_queries.h, for the partitions of tabular tables.

#include <span>
#include <string>
#include <vector>

#include "model/tabular/model.h"

namespace ck::process {

/// The columns that a load of the table stores. Of those with the same storage, only one. Their order does not depend
/// on the definition's, so that a load's hash and fingerprint do not.
std::vector<tabular::ColumnId> loaded_columns(const tabular::Model& model, tabular::TableId table);
/// What it asks the source for, to fill those.
std::vector<source::DeclaredColumn> source_columns(const tabular::Model& model,
                                                   std::span<const tabular::ColumnId> loaded);

/// Its table, or its text as a query.
source::Table rows_of(const tabular::Partition& partition);

/// Of a partition that is not M.
source::Query source_query(const tabular::Model& model, const tabular::Partition& partition,
                           std::vector<source::DeclaredColumn> columns);

/// How a `data::Load` names the partition's rows.
std::string origin_of(const tabular::Model& model, const tabular::Partition& partition);

}  // namespace ck::process
