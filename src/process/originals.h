#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/column.h"

namespace ck::process {

/// The nulls and texts of a source column that cleaning changed, so that a message can show what the source holds.
class Originals {
 public:
  /// Adds the next rows.
  void append(const ColumnView& raw, const ColumnView& cleaned);
  void append(const Originals& next);
  /// Nothing if the row was not changed.
  std::optional<Value> find(std::size_t row) const;

 private:
  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> rows_;
  Column values_{DataType::Text};
};

}  // namespace ck::process
