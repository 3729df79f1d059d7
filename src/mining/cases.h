#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/column.h"

namespace ck::mining {

/// The cases of a structure, or those to predict for. Cheap to copy.
struct Cases {
  struct Rows {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::size_t count = 0;
  /// By `Structure::columns`, in their types. A scalar has a value for each case, or for each row of its table. A table
  /// has an integer for each case: where its rows end. A column of size 0 is not given: all null, or without rows.
  /// Stored cases are in the order of their keys, and so are the rows of each.
  std::vector<ColumnView> columns;
  std::span<const std::uint8_t> held_out;  ///< 1 for each test case. Empty if there are none.
  std::shared_ptr<const void> owner;       ///< Of all that memory.

  static Cases of(std::size_t count, std::vector<Column> columns, std::vector<std::uint8_t> held_out = {});

  bool is_test(std::size_t index) const { return !held_out.empty() && held_out[index] != 0; }
  Value value(std::size_t column, std::size_t row) const {
    return columns[column].size == 0 ? Value() : columns[column].value(row);
  }
  Rows rows(std::size_t table, std::size_t index) const {
    const std::span<const std::int64_t> ends = columns[table].integers;
    if (ends.empty()) return {};
    return {index == 0 ? 0 : static_cast<std::size_t>(ends[index - 1]), static_cast<std::size_t>(ends[index])};
  }
};

}  // namespace ck::mining
