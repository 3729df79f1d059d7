#pragma once

// The groups of an aggregation: a member column for each grain, totals for each sum, and last the counts of rows.

#include <span>

#include "base/events.h"
#include "data/tabular/aggregation.h"
#include "data/tabular/table.h"
#include "scan/request.h"

namespace ck::process {

/// From rows, or with `reads_aggregation` from parts of the same aggregation.
scan::Result summarize(const data::Tables& tables, const data::AggregationShape& shape,
                       std::span<const data::Table::Part> parts, bool reads_aggregation, const Job& job);

/// One segment of a grain: the members if the column has a dictionary, and else their numbers.
void write_members(const data::Table& table, tabular::ColumnId column, std::span<const tabular::Member> members,
                   store::TableWriter& writer);

}  // namespace ck::process
