#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ck::data {

/// Numbers distinct strings from 0, in the order in which they are first seen. They lie one after another, so millions
/// cost no allocation each, and growing reads none of them. It is inline because loads call it for every row.
class StringTable {
 public:
  static constexpr std::uint32_t kMissing = 0xFFFF'FFFF;

  std::uint32_t size() const { return static_cast<std::uint32_t>(ends_.size() - 1); }
  void reserve(std::size_t count) {
    if (2 * count <= slots_.size()) return;
    std::vector<Slot> old(std::bit_ceil(2 * count));
    old.swap(slots_);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (const Slot slot : old) {
      if (slot.number != kMissing) slots_[probe(slot.hash, [](std::uint32_t) { return false; })] = slot;
    }
  }

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[home(hash)]); }
  std::uint32_t find(std::string_view key, std::uint32_t hash) const { return slots_[place_of(key, hash)].number; }
  std::uint32_t add(std::string_view key, std::uint32_t hash) {
    reserve(ends_.size());
    Slot& slot = slots_[place_of(key, hash)];
    if (slot.number != kMissing) return slot.number;
    bytes_.resize(ends_.back());  // An earlier call may have been refused memory half-way.
    bytes_ += key;
    ends_.push_back(bytes_.size());
    slot = {hash, size() - 1};
    return slot.number;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = kMissing;
  };

  std::size_t home(std::uint32_t hash) const { return std::uint64_t{hash} << 32 >> shift_; }

  /// The first slot that is free, or has that hash and a number that passes the test.
  template <typename Test>
  std::size_t probe(std::uint32_t hash, Test test) const {
    std::size_t place = home(hash);
    while (slots_[place].number != kMissing && !(slots_[place].hash == hash && test(slots_[place].number)))
      place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  std::size_t place_of(std::string_view key, std::uint32_t hash) const {
    return probe(hash, [&](std::uint32_t number) {
      return key == std::string_view(bytes_.data() + ends_[number], ends_[number + 1] - ends_[number]);
    });
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2);  ///< A power of two, at most half full.
  int shift_ = 63;
  std::string bytes_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace ck::data
