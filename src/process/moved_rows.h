#pragma once

#include <optional>

#include "process/code_filter.h"
#include "process/sum_table.h"

namespace ck::process {

/// The rows of one partition whose keys have moved to other groups. Taking them out of an aggregation's old groups and
/// putting them into the new reads one key column, where a rebuild reads all columns.
class MovedRows {
 public:
  /// How a key column of the rows leads to one of an aggregation. An empty map changes nothing.
  struct Key {
    std::size_t column = 0;
    std::span<const std::uint32_t> before;  ///< By code.
    std::span<const std::uint32_t> after;
    bool is_stored_as_code = false;  ///< Whether `before` applies to the aggregation's keys too.
  };
  struct Sum {
    std::optional<std::size_t> column;  ///< With none, it counts rows.
    std::int32_t scale = 0;
    bool stays_zero = false;
  };

  /// The decimal places of a column whose sums can be taken back: all its values are exact in 64 bits, and none is
  /// null.
  static std::optional<std::int32_t> scale_of(std::span<const store::Segment> segments, std::size_t column);

  /// The `wanted` columns of the rows that the filters find. Nothing if they are so many that a rebuild is as quick.
  static std::optional<MovedRows> read(std::span<const CodeFilter> filters, std::span<const store::Segment> segments,
                                       const std::vector<bool>& wanted, std::size_t segment_rows);

  bool empty() const { return count_ == 0; }
  /// The aggregation's segments have the keys, then the sums. Nothing unless those are as exact as the rows'.
  std::optional<SumTable> amend(std::span<const store::Segment> aggregation, std::span<const Key> keys,
                                std::span<const Sum> sums) const;

 private:
  std::vector<std::uint32_t> keys_of(std::span<const store::Segment> aggregation, std::size_t place,
                                     const Key& key) const;

  std::size_t count_ = 0;
  std::vector<std::vector<std::int64_t>> columns_;
};

}  // namespace ck::process
