#include "scan/group_table.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/polling.h"

namespace ck::scan {

constexpr std::size_t kPaceRows = 1 << 14;

inline std::size_t GroupTable::home(const std::uint64_t* key) const {
  std::uint64_t hash = 0;
  for (std::size_t w = 0; w < words_; ++w) {
    const auto product = static_cast<unsigned __int128>(hash ^ key[w] ^ 0x243F'6A88'85A3'08D3) * 0x9E37'79B9'7F4A'7C15;
    hash = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  return hash & (slots_.size() - 1);
}

inline std::size_t GroupTable::probe(const std::uint64_t* key) const {
  for (std::size_t slot = home(key);; slot = (slot + 1) & (slots_.size() - 1)) {
    if (slots_[slot] == kMissing) return slot;
    const std::uint64_t* held = &keys_[slots_[slot] * words_];
    if (held[0] == key[0] && (words_ == 1 || std::equal(key + 1, key + words_, held + 1))) return slot;
  }
}

void GroupTable::grow() {
  constexpr std::uint32_t kMaxGroups = 1U << 30;
  if (size_ >= kMaxGroups) fail(ErrorKind::Limit, "A scan found more than {} groups.", kMaxGroups);
  slots_.assign(slots_.size() * (slots_.size() < (1 << 20) ? 4 : 2), kMissing);
  for (std::uint32_t group = 0; group < size_; ++group) {
    if (group % kPaceRows == kPaceRows - 1) pace(kPaceRows);
    std::size_t slot = home(key(group));
    while (slots_[slot] != kMissing) slot = (slot + 1) & (slots_.size() - 1);
    slots_[slot] = group;
  }
}

void GroupTable::add(const std::uint64_t* keys, std::size_t count, std::uint32_t* groups) {
  constexpr std::size_t kAhead = 16;
  // A small table is cheaper to clear than to grow, and the first keys are mostly new.
  if (size_ == 0)
    slots_.resize(std::max(slots_.size(), std::bit_ceil(16 * std::min<std::size_t>(count, 2048))), kMissing);
  for (std::size_t i = 0; i < count; ++i, keys += words_) {
    if (i % kPaceRows == kPaceRows - 1) pace(kPaceRows);
    if (i + kAhead < count) __builtin_prefetch(&slots_[home(keys + kAhead * words_)]);
    std::uint32_t& slot = slots_[probe(keys)];
    if (slot != kMissing) {
      groups[i] = slot;
      continue;
    }
    groups[i] = slot = size_++;
    for (std::size_t w = 0; w < words_; ++w) keys_.push_back(keys[w]);
    if (size_ > slots_.size() / 2) grow();
  }
}

std::vector<std::uint64_t> GroupTable::to_keys(const MemberColumns& columns, std::size_t rows) const {
  std::vector<std::uint64_t> keys(rows * words_);
  for (std::size_t c = 0; c < columns.size(); ++c) {
    for (std::size_t row = 0; row < rows; ++row)
      keys[row * words_ + c / 2] |= std::uint64_t{columns[c][row]} << c % 2 * 32;
  }
  return keys;
}

std::vector<std::uint32_t> GroupTable::add(const MemberColumns& columns, std::size_t rows) {
  std::vector<std::uint32_t> groups(rows);
  add(to_keys(columns, rows).data(), rows, groups.data());
  return groups;
}

std::vector<std::uint32_t> GroupTable::find(const MemberColumns& columns, std::size_t rows) const {
  const std::vector<std::uint64_t> keys = to_keys(columns, rows);
  std::vector<std::uint32_t> groups(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    pace();
    groups[row] = slots_[probe(&keys[row * words_])];
  }
  return groups;
}

std::vector<std::uint32_t> number_rows(const MemberColumns& columns, std::size_t rows) {
  std::vector<std::uint32_t> numbers(rows);
  if (columns.empty() || rows == 0) return numbers;
  // If there are not many more possible rows than there are, each has a place in an array.
  const std::uint64_t most = std::min<std::uint64_t>(rows * (columns.size() == 1 ? 64 : 8), UINT32_MAX);
  std::uint64_t places = 1;
  for (const std::span<const star::Member> members : columns) {
    const std::uint64_t stride = places;
    places *= std::ranges::max(members.first(rows)) + std::uint64_t{1};
    if (places > most) return GroupTable::for_columns(columns.size()).add(columns, rows);
    for (std::size_t row = 0; row < rows; ++row) numbers[row] += members[row] * static_cast<std::uint32_t>(stride);
  }
  std::vector<std::uint32_t> by_place(places, GroupTable::kMissing);
  for (std::uint32_t next = 0; std::uint32_t& place : numbers) {
    if (by_place[place] == GroupTable::kMissing) by_place[place] = next++;
    place = by_place[place];
  }
  return numbers;
}

std::vector<std::uint32_t> first_rows(std::span<const std::uint32_t> numbers) {
  std::vector<std::uint32_t> firsts;
  for (std::uint32_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row] == firsts.size()) firsts.push_back(row);
  }
  return firsts;
}

}  // namespace ck::scan
