#include "process/sum_table.h"

#include <algorithm>

#include "process/ordering.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"

namespace ck::process {
namespace {

using Keys = std::span<const std::vector<std::int64_t>>;

struct Groups {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 1;
  bool in_order = true;
};

/// The keys are the digits of a group's number if that leaves few numbers unused, and are hashed otherwise.
Groups find_groups(Keys keys) {
  const std::size_t rows = keys.front().size();
  Groups groups{std::vector<std::uint32_t>(rows)};
  for (const std::vector<std::int64_t>& key : keys) {
    std::uint32_t low = UINT32_MAX;
    std::uint32_t high = 0;
    for (const std::int64_t id : key) {
      low = std::min(low, static_cast<std::uint32_t>(id));
      high = std::max(high, static_cast<std::uint32_t>(id));
    }
    const std::uint32_t size = high - low + 1;
    groups.count *= size;
    if (groups.count > std::min<std::size_t>(4 * rows, INT32_MAX)) {
      groups.in_order = false;
      break;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      groups.of_row[row] = groups.of_row[row] * size + (static_cast<std::uint32_t>(key[row]) - low);
    }
  }
  if (groups.in_order) return groups;
  std::vector<std::vector<star::Member>> narrow;
  for (const std::vector<std::int64_t>& key : keys) narrow.emplace_back(key.begin(), key.end());
  scan::GroupTable table = scan::GroupTable::for_columns(keys.size());
  groups.of_row = table.add({narrow.begin(), narrow.end()}, rows);
  groups.count = table.size();
  return groups;
}

}  // namespace

std::optional<SumTable> SumTable::of(std::span<const std::vector<std::int64_t>> columns, std::size_t keys,
                                     std::size_t count) {
  const Groups groups = find_groups(columns.first(keys));
  std::vector<std::vector<std::int64_t>> sums(columns.size());
  bool overflows = false;
  for (std::size_t c = keys; c < columns.size(); ++c) {
    sums[c].resize(groups.count);
    for (std::size_t row = 0; row < columns[c].size(); ++row) {
      std::int64_t& sum = sums[c][groups.of_row[row]];
      overflows |= __builtin_add_overflow(sum, columns[c][row], &sum);
    }
  }
  if (overflows) return {};

  std::vector<std::uint32_t> row_of_group(groups.count);
  for (std::uint32_t row = 0; row < groups.of_row.size(); ++row) row_of_group[groups.of_row[row]] = row;
  std::vector<std::uint32_t> kept;
  kept.reserve(groups.count);
  for (std::uint32_t group = 0; group < groups.count; ++group) {
    if (sums[count][group] != 0) kept.push_back(group);
  }
  if (!groups.in_order) {
    const Ranks ranks(std::from_range, scan::pick(columns.front(), scan::pick(row_of_group, kept)));
    kept = scan::pick(kept, sorted_rows({&ranks, 1}, kept.size()));
  }
  const std::vector<std::uint32_t> rows = scan::pick(row_of_group, kept);
  SumTable table;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    table.columns_.push_back(c < keys ? scan::pick(columns[c], rows) : scan::pick(sums[c], kept));
  }
  return table;
}

std::size_t SumTable::write(std::span<const std::int32_t> scales, std::size_t segment_rows,
                            store::FileWriter& file) const {
  const std::size_t keys = columns_.size() - scales.size();
  store::TableWriter table(file);
  for (std::size_t first = 0; first < rows(); first += segment_rows) {
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const auto values = std::span(columns_[c]).subspan(first, std::min(segment_rows, rows() - first));
      store::Numbers numbers{c < keys ? 0 : scales[c - keys], {values.begin(), values.end()}};
      table.add(numbers);
    }
  }
  return table.finish();
}

}  // namespace ck::process
