#pragma once

// What moving coordinates and reading them have in common.

#include "mdx/space.h"

namespace ck::mdx {

inline bool is_attribute_of(const Batch::Part& part, const semantic::Dimension& dimension) {
  return part.slot.kind == Slot::Kind::Attribute && part.slot.owner == dimension.index();
}

template <typename Combine>
Column combine(std::size_t rows, const Column& left, const Column& right, Combine number) {
  return Column::compute(rows, left.uniform() && right.uniform(),
                         [&](std::size_t row) { return number(left[row], right[row]); });
}

/// `over` where it is set, and `under` elsewhere.
inline Column overlay(std::size_t rows, const Column& under, const Column& over) {
  if (under.unset() || over.unset()) return under.unset() ? over : under;
  return combine(rows, under, over,
                 [](std::uint32_t old, std::uint32_t number) { return number != Column::kUnset ? number : old; });
}

}  // namespace ck::mdx
