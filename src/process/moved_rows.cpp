#include "process/moved_rows.h"

#include <algorithm>
#include <ranges>

namespace ck::process {
namespace {

/// Once one row in so many has moved, a rebuild is as quick.
constexpr std::uint64_t kMostMoved = 16;

std::size_t rows_of(std::span<const store::Segment> segments) {
  std::size_t rows = 0;
  for (const store::Segment& segment : segments) rows += segment.rows();
  return rows;
}

void translate(std::span<const std::uint32_t> map, std::span<std::uint32_t> keys) {
  if (map.empty()) return;
  for (std::uint32_t& key : keys) key = map[key];
}

}  // namespace

std::optional<std::int32_t> MovedRows::scale_of(std::span<const store::Segment> segments, std::size_t column) {
  const std::int32_t scale =
      segments.empty() ? store::ColumnSegment::kFloating : segments.front().columns[column].scale;
  const auto is_plain = [&](const store::Segment& segment) {
    const store::ColumnSegment& own = segment.columns[column];
    return own.scale == scale && own.high.all_zero() && own.nulls.all_zero();
  };
  if (scale == store::ColumnSegment::kFloating || !std::ranges::all_of(segments, is_plain)) return {};
  return scale;
}

std::optional<MovedRows> MovedRows::read(std::span<const CodeFilter> filters, std::span<const store::Segment> segments,
                                         const std::vector<bool>& wanted, std::size_t segment_rows) {
  const std::uint64_t allowed = rows_of(segments) / kMostMoved + segment_rows / kMostMoved + 1;
  std::vector<std::vector<std::uint32_t>> rows(segments.size());
  MovedRows moved;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    CodeFilter::find(filters, segments[s], rows[s]);
    moved.count_ += rows[s].size();
    if (moved.count_ > allowed) return {};
  }
  moved.columns_.resize(wanted.size());
  for (std::size_t c = 0; c < wanted.size(); ++c) {
    if (!wanted[c]) continue;
    moved.columns_[c].resize(moved.count_ + store::kSlack);
    std::int64_t* out = moved.columns_[c].data();
    for (std::size_t s = 0; s < segments.size(); out += rows[s++].size()) {
      if (rows[s].empty()) continue;
      store::read_values(segments[s].open(segments[s].columns[c].low), {rows[s].data(), 0, rows[s].size()}, out);
    }
    moved.columns_[c].resize(moved.count_);
  }
  return moved;
}

// Those of the aggregation, then those of the moved rows in their old groups, then in their new.
std::vector<std::uint32_t> MovedRows::keys_of(std::span<const store::Segment> aggregation, std::size_t place,
                                              const Key& key) const {
  const std::size_t stored = rows_of(aggregation);
  std::vector<std::uint32_t> keys(stored + 2 * count_ + store::kSlack);
  std::uint32_t* out = keys.data();
  for (const store::Segment& segment : aggregation) {
    const store::Packed array = segment.open(segment.columns[place].low);
    store::read_offsets(array, {.count = segment.rows()}, out);
    for (std::uint32_t& offset : std::span(out, segment.rows())) offset += static_cast<std::uint32_t>(array.base);
    out += segment.rows();
  }
  if (key.is_stored_as_code) translate(key.before, {keys.data(), stored});
  for (const auto map : {key.before, key.after}) {
    std::ranges::copy(columns_[key.column], out);
    translate(map, {out, count_});
    out += count_;
  }
  keys.resize(stored + 2 * count_);
  return keys;
}

std::optional<SumTable> MovedRows::amend(std::span<const store::Segment> aggregation, std::span<const Key> keys,
                                         std::span<const Sum> sums) const {
  std::vector<std::vector<std::uint32_t>> columns;
  for (const Key& key : keys) columns.push_back(keys_of(aggregation, columns.size(), key));
  SumTable table(std::move(columns), {std::from_range, sums | std::views::transform(&Sum::scale)});

  std::vector<std::int64_t> values;
  for (std::size_t s = 0; s < sums.size(); ++s) {
    if (sums[s].stays_zero) continue;
    if (scale_of(aggregation, keys.size() + s) != sums[s].scale) return {};
    std::size_t row = 0;
    for (const store::Segment& segment : aggregation) {
      values.resize(std::max(values.size(), segment.rows() + store::kSlack));
      store::read_values(segment.open(segment.columns[keys.size() + s].low), {.count = segment.rows()}, values.data());
      table.add(s, row, std::span(values).first(segment.rows()));
      row += segment.rows();
    }
    const std::optional<std::size_t> column = sums[s].column;
    if (!column) values.assign(count_, 1);
    table.add(s, row, column ? columns_[*column] : values, true);
    table.add(s, row + count_, column ? columns_[*column] : values);
  }
  if (table.has_overflowed()) return {};
  return table;
}

}  // namespace ck::process
