#pragma once

#include "data/partition.h"
#include "process/workshop.h"

namespace ck::process {

/// Gives each aggregation, whose grains are set, one part for all the rows, or none if there are none. It is read from
/// an aggregation of `rows` where one has the detail. The caller sets the part's file once that is finished.
/// `live` is the partition, if its rows are in the source.
void build_aggregations(const Workshop& workshop, star::FactId fact, const data::Partition& rows,
                        std::span<data::Aggregation> aggregations, store::FileWriter& file,
                        const star::Partition* live = nullptr);

/// Up to so many rows, aggregations are built side by side. Beyond, each scan uses all cores by itself, and going one
/// by one lets the coarser be derived from the finer.
constexpr std::uint64_t kFewRows = 1 << 20;

/// The listed totals, for a segment.
store::Numbers numbers_of(const scan::Totals& totals, std::span<const std::uint32_t> rows);
/// A result's rows are stored sorted, so that the bounds of the leading column prune segments.
std::vector<std::uint32_t> storing_order(const scan::Result& result, std::size_t segment_rows);

}  // namespace ck::process
