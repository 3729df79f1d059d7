#pragma once

#include "process/moved_rows.h"
#include "process/workshop.h"

namespace ck::process {

/// Brings a cube's aggregations up to date after a few members have moved. It applies where the result is sure to be
/// the rebuild's: to exact sums and counts without nulls, one of which is above zero in every row, so that a group has
/// no rows left exactly when that one comes to zero. Safe for any number of threads.
class Amender {
 public:
  /// The workshop's snapshot shows the dimensions and links after the change, and `changed` are the grains that differ.
  Amender(const Workshop& workshop, star::FactId fact, const data::Snapshot& before, std::vector<data::Grain> changed);

  /// Amends those of the partition's `outdated` aggregations that it can, and takes them off that list.
  void amend(data::Partition& partition, std::vector<data::Aggregation>& outdated) const;

 private:
  /// Each code's member id.
  const std::vector<std::uint32_t>& ids_by_code(data::Grain grain, bool before) const;
  const std::vector<CodeFilter>& moved_codes() const;
  std::optional<MovedRows> read_moved(std::span<const store::Segment> segments,
                                      std::span<const data::Aggregation> aggregations) const;
  std::optional<SumTable> amended(const data::Aggregation& aggregation, const MovedRows& moved,
                                  std::span<const MovedRows::Sum> sums) const;

  const Workshop& workshop_;
  star::FactId fact_;
  const data::Snapshot& before_;
  std::vector<data::Grain> changed_;
  Memo<std::pair<data::Grain, bool>, std::vector<std::uint32_t>> ids_;
  Memo<int, std::vector<CodeFilter>> moved_;
};

}  // namespace ck::process
