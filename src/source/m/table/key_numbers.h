#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "source/m/table/chunk.h"

namespace ck::m {

/// Numbers distinct rows from 0, in the order in which they are first seen. Null equals null, and NaN itself.
class KeyNumbers {
 public:
  KeyNumbers();
  KeyNumbers(const KeyNumbers& other);
  ~KeyNumbers();

  /// The number of each row. All chunks have as many columns. An error in a cell is raised.
  std::vector<std::uint32_t> add(const Chunk& keys);
  std::uint32_t size() const { return size_; }

 private:
  struct Level;
  std::vector<Level> levels_;  ///< By column.
  std::uint32_t size_ = 0;
};

/// The first row with each number, of numbers that one call of `add` gave.
std::vector<std::size_t> first_rows(std::span<const std::uint32_t> numbers);

/// Sorts rows of the cells by `compare`, and keeps the order of those that tie.
void sort_rows(std::vector<std::size_t>& rows, const Cells& cells, bool descending);

}  // namespace ck::m
