#pragma once

#include "process/code_filter.h"
#include "process/sum_table.h"
#include "process/workshop.h"

namespace ck::process {

/// Brings aggregations up to date after a few members have moved, by taking their facts out of the old groups and
/// putting them into the new. That reads one key column where a rebuild reads all columns. It applies where the result
/// is sure to be the rebuild's: to exact sums and counts without nulls, one of which is above zero in every row, so
/// that a group has no rows left exactly when that one comes to zero. Safe for any number of threads.
class Amender {
 public:
  /// The workshop's snapshot shows the dimensions and links after the change, and `changed` are the grains that differ.
  Amender(const Workshop& workshop, star::FactId fact, const data::Snapshot& before, std::vector<data::Grain> changed);

  /// Amends those of the partition's `outdated` aggregations that it can, and takes them off that list.
  void amend(data::Partition& partition, std::vector<data::Aggregation>& outdated) const;

 private:
  using Columns = std::vector<std::vector<std::int64_t>>;

  /// Each code's member id.
  const std::vector<std::uint32_t>& ids_by_code(data::Grain grain, bool before) const;
  const std::vector<CodeFilter>& moved_codes() const;
  std::optional<Columns> read_moved(std::span<const store::Segment> segments,
                                    std::span<const data::Aggregation> aggregations) const;
  /// Its rows are the aggregation's, then the moved facts in their old groups, then in their new.
  SumTable find_groups(const data::Aggregation& aggregation, std::span<const store::Segment> segments,
                       const Columns& moved) const;
  std::optional<SumTable> amended(const data::Aggregation& aggregation, const Columns& moved,
                                  std::span<const std::int32_t> scales) const;

  const Workshop& workshop_;
  star::FactId fact_;
  const data::Snapshot& before_;
  std::vector<data::Grain> changed_;
  Memo<std::pair<data::Grain, bool>, std::vector<std::uint32_t>> ids_;
  Memo<int, std::vector<CodeFilter>> moved_;
};

}  // namespace ck::process
