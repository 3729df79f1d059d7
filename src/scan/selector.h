#pragma once

#include "scan/pass.h"

namespace ck::scan {

/// Finds the rows of a segment that meet a pass's conditions. Each thread has its own.
class Selector {
 public:
  /// `bitmaps` holds each condition's codes.
  Selector(const Pass& pass, std::span<const std::vector<std::uint64_t>> bitmaps) : pass_(pass), bitmaps_(bitmaps) {}

  /// Of the rows in `zones`, a `data::ZoneMask`. Valid until the next call.
  store::Rows select(const store::Segment& segment, std::uint64_t zones);

 private:
  struct Test {
    double share;
    std::size_t condition;
    std::span<const store::Range> ranges;
    store::Packed array;
    bool in_vectors = false;
  };

  /// Lists those of `count` rows from `first`, a multiple of 64, that pass the tests, and returns how many.
  std::size_t list_passing(std::uint32_t first, std::uint32_t count, std::uint32_t* out);

  const Pass& pass_;
  std::span<const std::vector<std::uint64_t>> bitmaps_;
  std::vector<Test> tests_;
  std::vector<std::uint64_t> row_bitmap_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace ck::scan
