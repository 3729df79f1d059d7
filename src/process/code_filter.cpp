#include "process/code_filter.h"

#include <algorithm>

namespace ck::process {

CodeFilter::CodeFilter(std::size_t column, std::uint32_t code_count, std::vector<std::uint32_t> codes)
    : column_(column), codes_(std::move(codes)), bitmap_(code_count / 64 + 1) {
  for (const std::uint32_t code : codes_) bitmap_[code / 64] |= std::uint64_t{1} << code % 64;
}

void CodeFilter::find(std::span<const CodeFilter> filters, const store::Segment& segment,
                      std::vector<std::uint32_t>& rows) {
  thread_local std::vector<std::uint32_t> found;
  found.resize(std::max(found.size(), segment.rows() + store::kSlack));
  rows.clear();
  for (const CodeFilter& filter : filters) {
    const store::Array& array = segment.columns[filter.column_].low;
    const auto next = std::ranges::lower_bound(filter.codes_, array.bounds.min);
    if (next == filter.codes_.end() || *next > array.bounds.max) continue;
    const std::size_t count =
        store::keep_rows(segment.open(array), {.count = segment.rows()}, filter.bitmap_.data(), found.data());
    const auto middle = rows.insert(rows.end(), found.data(), found.data() + count);
    std::ranges::inplace_merge(rows, middle);
  }
  if (filters.size() > 1) rows.erase(std::ranges::unique(rows).begin(), rows.end());
}

std::uint64_t CodeFilter::count(std::span<const CodeFilter> filters, std::span<const data::Load> loads) {
  std::uint64_t count = 0;
  std::vector<std::uint32_t> rows;
  for (const store::Segment& segment : data::segments_of(loads)) {
    find(filters, segment, rows);
    count += rows.size();
  }
  return count;
}

}  // namespace ck::process
