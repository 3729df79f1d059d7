#pragma once

#include <memory>
#include <span>
#include <vector>

#include "data/keys.h"
#include "store/table.h"

namespace ck::process {

/// What a bitmap index records of each row: the code in a key column, or the id of the member that the code leads to.
/// Safe for any number of threads.
class IndexedValues {
 public:
  /// The codes themselves.
  explicit IndexedValues(std::size_t column) : column_(column) {}
  /// Ids of an attribute, through the link at `target` of the column's `links`.
  IndexedValues(std::size_t column, std::shared_ptr<const data::Links> links, std::size_t target,
                const data::KeyColumn::Target& start, star::AttributeId attribute);

  bool are_codes() const { return steps_.empty(); }
  store::Bounds code_bounds(const store::Segment& segment) const { return segment.columns[column_].low.bounds; }
  store::Bounds bounds(const store::Segment& segment) const { return are_codes() ? code_bounds(segment) : id_bounds_; }
  /// Those of `count` rows from `first`, a multiple of 8, less the minimum of `bounds`. They lie in `buffer`.
  std::span<const std::uint32_t> read(const store::Segment& segment, std::uint32_t first, std::uint32_t count,
                                      std::vector<std::uint32_t>& buffer) const;
  /// Replaces each offset from `first_code` by what `read` gives for that code.
  void translate(std::span<std::uint32_t> offsets, std::int64_t first_code) const;

 private:
  std::size_t column_;
  std::shared_ptr<const data::Links> links_;
  /// Stored arrays, followed one after another. Composing them would cost a pass over the dimension for each attribute.
  std::vector<std::span<const std::uint32_t>> steps_;
  store::Bounds id_bounds_;
};

}  // namespace ck::process
