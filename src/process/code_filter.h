#pragma once

#include <span>
#include <vector>

#include "data/partition.h"

namespace ck::process {

/// Finds the fact rows that have one of some codes in one key column.
class CodeFilter {
 public:
  /// `codes` are in order.
  CodeFilter(std::size_t column, std::uint32_t code_count, std::vector<std::uint32_t> codes);

  /// Replaces `rows` with those of the segment that any of the filters finds, in order.
  static void find(std::span<const CodeFilter> filters, const store::Segment& segment,
                   std::vector<std::uint32_t>& rows);
  /// The number of such rows in all the loads.
  static std::uint64_t count(std::span<const CodeFilter> filters, std::span<const data::Load> loads);

 private:
  std::size_t column_;
  std::vector<std::uint32_t> codes_;
  std::vector<std::uint64_t> bitmap_;
};

}  // namespace ck::process
