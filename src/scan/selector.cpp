#include "scan/selector.h"

#include <algorithm>
#include <bit>

#include "data/bitmap_index.h"

namespace ck::scan {
namespace {

/// Comparing a whole column costs about as much as looking up this share of its rows one by one.
constexpr double kLookUpBelow = 1.0 / 48;

}  // namespace

store::Rows Selector::select(const store::Segment& segment, data::ZoneMask zones) {
  tests_.clear();
  for (std::size_t c = 0; c < pass_.conditions.size(); ++c) {
    const auto& [column, codes] = pass_.conditions[c];
    const store::Array& array = segment.columns[column].low;
    const double share = codes.share(array.bounds);
    if (share < 1) tests_.push_back({share, c, codes.touching(array.bounds), segment.open(array)});
  }
  if (tests_.empty()) return {.count = segment.rows()};
  std::ranges::sort(tests_, {}, &Test::share);
  if (rows_.size() < segment.rows() + store::kSlack) rows_.resize(segment.rows() + store::kSlack);

  // While many rows are left, conditions of a few ranges are compared in vectors.
  double left = 1;
  for (Test& test : tests_) {
    test.in_vectors = test.ranges.size() <= store::kMaxMatchRanges && left >= kLookUpBelow;
    if (test.in_vectors) left *= test.share;
  }
  if (zones == data::kAllZones) return {rows_.data(), 0, list_passing(0, segment.rows(), rows_.data())};

  std::size_t count = 0;
  while (zones != 0) {
    const int first = std::countr_zero(zones);
    const int end = first + std::countr_one(zones >> first);
    zones = end < 64 ? zones & (data::kAllZones << end) : 0;
    const std::uint32_t first_row = std::min(first * data::kMinZoneRows, segment.rows());
    const std::uint32_t end_row = std::min(end * data::kMinZoneRows, segment.rows());
    count += list_passing(first_row, end_row - first_row, &rows_[count]);
  }
  return {rows_.data(), 0, count};
}

std::size_t Selector::list_passing(std::uint32_t first, std::uint32_t count, std::uint32_t* out) {
  store::Rows rows{.first = first, .count = count};
  if (std::ranges::any_of(tests_, &Test::in_vectors)) {
    row_bitmap_.assign(count / 64 + 1, ~std::uint64_t{0});
    for (const Test& test : tests_) {
      if (!test.in_vectors) continue;
      store::Packed part = test.array;
      part.bytes += std::size_t{first} / 8 * part.width;
      store::match_ranges(part, count, test.ranges, row_bitmap_.data());
    }
    rows = {out, 0, store::list_rows(row_bitmap_.data(), count, out)};
    if (first > 0) {
      for (std::uint32_t& row : std::span(out, rows.count)) row += first;
    }
  }
  for (const Test& test : tests_) {
    if (test.in_vectors || rows.count == 0) continue;
    rows = {out, 0, store::keep_rows(test.array, rows, bitmaps_[test.condition].data(), out)};
  }
  return rows.count;
}

}  // namespace ck::scan
