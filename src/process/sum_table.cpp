#include "process/sum_table.h"

#include <algorithm>

#include "data/ordering.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"

namespace ck::process {

SumTable::SumTable(std::vector<std::vector<std::uint32_t>> keys, std::vector<std::int32_t> scales)
    : keys_(std::move(keys)),
      groups_(keys_.front().size()),
      in_order_(number_densely()),
      scales_(std::move(scales)),
      sums_(scales_.size()) {
  if (in_order_) return;
  scan::GroupTable table = scan::GroupTable::for_columns(keys_.size());
  groups_ = table.add({keys_.begin(), keys_.end()}, groups_.size());
  group_count_ = table.size();
}

// The keys are the digits of a group's number, if that leaves few numbers unused.
bool SumTable::number_densely() {
  const std::size_t rows = groups_.size();
  std::uint32_t* __restrict groups = groups_.data();
  for (const std::vector<std::uint32_t>& key : keys_) {
    std::uint32_t low = UINT32_MAX;
    std::uint32_t high = 0;
    for (const std::uint32_t id : key) {
      low = std::min(low, id);
      high = std::max(high, id);
    }
    const std::uint32_t size = high - low + 1;
    group_count_ *= size;
    if (group_count_ > std::min<std::size_t>(4 * rows, INT32_MAX)) return false;
    for (std::size_t row = 0; row < rows && size > 1; ++row) groups[row] = groups[row] * size + (key[row] - low);
  }
  return true;
}

void SumTable::add(std::size_t sum, std::size_t first_row, std::span<const std::int64_t> values, bool subtracts) {
  sums_[sum].resize(group_count_);
  std::int64_t* sums = sums_[sum].data();
  const std::uint32_t* groups = groups_.data() + first_row;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::int64_t& total = sums[groups[i]];
    if (subtracts ? __builtin_sub_overflow(total, values[i], &total)
                  : __builtin_add_overflow(total, values[i], &total)) {
      overflowed_ = true;
    }
  }
}

SumTable::Written SumTable::write(std::size_t count, std::size_t segment_rows, store::FileWriter& file,
                                  const WriteKeys& write_keys) const {
  std::vector<std::uint32_t> row_of_group(group_count_);
  for (std::uint32_t row = 0; row < groups_.size(); ++row) row_of_group[groups_[row]] = row;
  std::vector<std::uint32_t> kept;
  kept.reserve(group_count_);
  for (std::uint32_t group = 0; group < group_count_; ++group) {
    if (sums_[count][group] != 0) kept.push_back(group);
  }
  if (!in_order_ && kept.size() > segment_rows) {
    const data::Ranks ranks(std::from_range, scan::pick(keys_.front(), scan::pick(row_of_group, kept)));
    kept = scan::pick(kept, data::sorted_rows({&ranks, 1}, kept.size()));
  }
  store::TableWriter table(file);
  for (std::size_t first = 0; first < kept.size(); first += segment_rows) {
    const auto groups = std::span(kept).subspan(first, std::min(segment_rows, kept.size() - first));
    const std::vector<std::uint32_t> rows = scan::pick(row_of_group, groups);
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const std::vector<std::uint32_t> keys = scan::pick(keys_[k], rows);
      write_keys ? write_keys(k, keys, table) : table.add(keys);
    }
    for (std::size_t s = 0; s < sums_.size(); ++s) {
      store::Numbers numbers{
          scales_[s], sums_[s].empty() ? std::vector<std::int64_t>(groups.size()) : scan::pick(sums_[s], groups)};
      table.add(numbers);
    }
  }
  return {table.finish(), kept.size()};
}

}  // namespace ck::process
