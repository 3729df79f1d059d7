#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "store/table.h"

namespace ck::process {

/// Sums that fit in 64 bits, by the groups of some rows.
class SumTable {
 public:
  /// `keys` goes by column, then by row. `scales` has the decimal places of each sum.
  SumTable(std::vector<std::vector<std::uint32_t>> keys, std::vector<std::int32_t> scales);

  /// Adds values to one sum, or subtracts them: each to the group of a row, from `first_row` on.
  void add(std::size_t sum, std::size_t first_row, std::span<const std::int64_t> values, bool subtracts = false);
  bool has_overflowed() const { return overflowed_; }

  struct Written {
    std::size_t block = 0;
    std::size_t rows = 0;
  };
  /// Stores some keys of one column otherwise than as they are.
  using WriteKeys = std::function<void(std::size_t column, std::span<const std::uint32_t> keys, store::TableWriter&)>;
  /// Writes the keys and sums of the groups in which the sum `count` is not zero, in the order of their first key.
  Written write(std::size_t count, std::size_t segment_rows, store::FileWriter& file,
                const WriteKeys& write_keys = {}) const;

 private:
  bool number_densely();

  std::vector<std::vector<std::uint32_t>> keys_;
  std::vector<std::uint32_t> groups_;  ///< By row.
  std::size_t group_count_ = 1;
  bool in_order_;
  std::vector<std::int32_t> scales_;
  std::vector<std::vector<std::int64_t>> sums_;  ///< Each by group; empty while nothing was added.
  bool overflowed_ = false;
};

}  // namespace ck::process
