#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "store/table.h"

namespace ck::process {

/// Groups with sums that fit in 64 bits, in the order of their first key.
class SumTable {
 public:
  /// Adds up the rows that agree in the first `keys` columns, and leaves out the groups in which the column `count`
  /// comes to zero. An empty column stands for zeros. Nothing if a sum overflows.
  static std::optional<SumTable> of(std::span<const std::vector<std::int64_t>> columns, std::size_t keys,
                                    std::size_t count);

  std::size_t rows() const { return columns_.front().size(); }
  /// `scales` goes by the columns after the keys. Returns the table's block.
  std::size_t write(std::span<const std::int32_t> scales, std::size_t segment_rows, store::FileWriter& file) const;

 private:
  std::vector<std::vector<std::int64_t>> columns_;
};

}  // namespace ck::process
