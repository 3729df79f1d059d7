#include "scan/grouper.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/polling.h"
#include "scan/accumulator.h"

namespace ck::scan {
namespace {

/// Dense totals are cleared and searched whole, so they pay only if there are not many more of them than rows.
constexpr std::uint64_t kAlwaysDense = 1 << 12;
constexpr std::uint64_t kMaxDense = 1 << 23;

/// True of a key attribute without orphans, whose axis would be as long as the dimension and tell nothing new.
bool is_one_to_one(const data::Runs& map) {
  if (map.members.size() != map.code_count()) return false;
  std::vector<bool> seen(map.members.size() + 1);
  for (const star::Member member : map.members) {
    if (member >= seen.size() || seen[member]) return false;
    seen[member] = true;
  }
  return true;
}

Axis make_axis(const Pass& pass, std::span<const std::size_t> groupings) {
  const Pass::Grouping& first = pass.groupings[groupings.front()];
  if (first.map == nullptr) return Axis(first.code_count);
  std::vector<const data::Runs*> maps;
  for (const std::size_t grouping : groupings) maps.push_back(pass.groupings[grouping].map);
  const auto condition = std::ranges::find(pass.conditions, first.column, &Pass::Condition::column);
  const bool is_filtered = condition != pass.conditions.end();
  // One partition has few of the dates, and the fewer the groups, the likelier they index the totals directly.
  store::Bounds bounds{first.code_count, 0};
  for (const store::Segment& segment : pass.segments) {
    bounds.min = std::min(bounds.min, segment.columns[first.column].low.bounds.min);
    bounds.max = std::max(bounds.max, segment.columns[first.column].low.bounds.max);
  }
  const bool has_most = 2 * (bounds.max - bounds.min) > first.code_count;
  if (!is_filtered && has_most && maps.size() == 1 && is_one_to_one(*first.map)) {
    return Axis(first.code_count, first.map->members);
  }
  if (is_filtered && has_most) return {condition->codes, maps};
  CodeSet codes = is_filtered ? condition->codes : CodeSet(first.code_count);
  codes.clip(bounds);
  return {codes, maps};
}

/// Division is slow, and a number of 32 bits is divided exactly by multiplying it with the base's inverse in 64.
void take_lowest_digit(std::span<std::uint64_t> numbers, std::uint32_t base, std::uint32_t* digits) {
  if (base <= 1) return static_cast<void>(std::fill_n(digits, numbers.size(), 0));
  const unsigned __int128 inverse = UINT64_MAX / base + 1;
  for (std::uint64_t& number : numbers) {
    const std::uint64_t rest = number >> 32 == 0 ? static_cast<std::uint64_t>(inverse * number >> 64) : number / base;
    *digits++ = static_cast<std::uint32_t>(number - rest * base);
    number = rest;
  }
}

}  // namespace

GroupSpace::GroupSpace(const Pass& pass, std::uint64_t rows) {
  std::vector<std::vector<std::size_t>> shared;
  for (std::size_t g = 0; g < pass.groupings.size(); ++g) {
    const auto found = std::ranges::find_if(shared, [&](const std::vector<std::size_t>& others) {
      const Pass::Grouping& other = pass.groupings[others.front()];
      return other.column == pass.groupings[g].column && other.map != nullptr && pass.groupings[g].map != nullptr;
    });
    (found != shared.end() ? *found : shared.emplace_back()).push_back(g);
  }
  for (const auto& groupings : shared) {
    digits.push_back({make_axis(pass, groupings), pass.groupings[groupings.front()].column, groupings});
  }
  // The last digit varies slowest. Columns that are clustered in the segments, such as dates, go there, so that one
  // segment's totals lie together in memory.
  const auto spread = [&](const Digit& digit) {
    const store::Bounds bounds = pass.segments[pass.segments.size() / 2].columns[digit.column].low.bounds;
    return static_cast<double>(bounds.max - bounds.min) / pass.groupings[digit.groupings.front()].code_count;
  };
  std::ranges::stable_sort(digits, std::greater(), spread);
  std::uint64_t product = 1;
  for (Digit& digit : digits) {
    if (product > UINT64_MAX / std::max(digit.axis.size(), 1U)) {
      ++words;
      product = 1;
    }
    digit.word = words - 1;
    digit.stride = product;
    product *= digit.axis.size();
  }
  if (words == 1 && product <= std::clamp(2 * rows, kAlwaysDense, kMaxDense)) dense_size = product;
}

bool Grouper::assign(const store::Segment& segment, const store::Rows& rows, std::uint32_t* groups) {
  if (space_.dense_size > 0) return assign_dense(segment, rows, {groups, rows.count});
  assign_hashed(segment, rows, {groups, rows.count});
  return false;
}

void Grouper::add_digit(const GroupSpace::Digit& digit, const store::Segment& segment, const store::Rows& rows,
                        std::span<std::uint32_t> groups, std::uint32_t stride) {
  const store::Packed codes = segment.open(segment.columns[digit.column].low);
  store::read_offsets(codes, rows, offsets_.data());
  digit.axis.add_to(groups, offsets_.data(), static_cast<std::uint32_t>(codes.base), stride);
}

bool Grouper::assign_dense(const store::Segment& segment, const store::Rows& rows, std::span<std::uint32_t> groups) {
  const auto constant_of = [&](const GroupSpace::Digit& digit) {
    return digit.axis.constant(segment.columns[digit.column].low.bounds);
  };
  std::uint32_t start = 0;
  for (const auto& digit : space_.digits) start += constant_of(digit).value_or(0) * digit.stride;
  std::ranges::fill(groups, start);
  bool uniform = true;
  for (const auto& digit : space_.digits) {
    if (constant_of(digit)) continue;
    add_digit(digit, segment, rows, groups, static_cast<std::uint32_t>(digit.stride));
    uniform = false;
  }
  std::uint8_t* seen = seen_.data();
#pragma GCC unroll 4
  for (const std::uint32_t group : uniform ? groups.first(1) : groups) seen[group] = 1;
  return uniform;
}

void Grouper::assign_hashed(const store::Segment& segment, const store::Rows& rows, std::span<std::uint32_t> groups) {
  const std::size_t words = space_.words;
  keys_.assign(rows.count * words, 0);
  for (const auto& digit : space_.digits) {
    std::ranges::fill(groups, 0);
    add_digit(digit, segment, rows, groups, 1);
    for (std::size_t i = 0; i < rows.count; ++i) keys_[i * words + digit.word] += groups[i] * digit.stride;
  }
  table_.add(keys_.data(), rows.count, groups.data());
}

std::vector<std::uint32_t> Grouper::found() const {
  if (space_.dense_size == 0) return sequence(table_.size());
  // Which groups have rows cannot be foreseen, so this has no branch.
  std::vector<std::uint32_t> groups(std::accumulate(seen_.begin(), seen_.end(), std::size_t{1}));
  std::uint32_t* next = groups.data();
  for (std::uint32_t group = 0; const std::uint8_t seen : seen_) {
    *next = group++;
    next += seen;
  }
  groups.pop_back();
  return groups;
}

std::vector<std::uint32_t> Grouper::adopt(const Grouper& other, std::span<const std::uint32_t> groups) {
  std::vector<std::uint32_t> ours(groups.begin(), groups.end());
  if (space_.dense_size > 0) {
    for (const std::uint32_t group : groups) seen_[group] = 1;
  } else if (!groups.empty()) {
    // A table has found all of its groups, whose keys lie in a row.
    table_.add(other.table_.key(0), groups.size(), ours.data());
  }
  return ours;
}

std::vector<std::vector<star::Member>> Grouper::members(std::span<const std::uint32_t> groups,
                                                        std::size_t groupings) const {
  std::vector<std::vector<star::Member>> members(groupings);
  std::vector<std::uint32_t> ordinals(groups.size());
  std::vector<std::uint64_t> rests(groups.size());
  std::size_t word = space_.words;
  for (const auto& digit : space_.digits) {
    pace(groups.size());
    if (std::exchange(word, digit.word) != digit.word) {
      for (std::size_t i = 0; i < groups.size(); ++i)
        rests[i] = space_.dense_size > 0 ? groups[i] : table_.key(groups[i])[word];
    }
    take_lowest_digit(rests, digit.axis.size(), ordinals.data());
    for (std::size_t map = 0; map < digit.groupings.size(); ++map) {
      members[digit.groupings[map]] = digit.axis.members(map, ordinals);
    }
  }
  return members;
}

}  // namespace ck::scan
