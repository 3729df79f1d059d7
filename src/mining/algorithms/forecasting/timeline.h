#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "base/value.h"

namespace ck::mining::forecasting {

/// Numbers the time slices of a key from 0, and continues them into the future.
class Timeline {
 public:
  Timeline() = default;
  /// From distinct integers, finite doubles or dates, in order. There is at least one.
  /// If they fill at least half of an even grid, its other points are slices too. Otherwise each time is one slice.
  explicit Timeline(std::span<const Value> times);

  /// Of each of those times.
  std::vector<std::int64_t> slices_of(std::span<const Value> times) const;
  /// Fails if the type has no such value.
  Value time_of(std::int64_t slice) const;

  auto members(this auto& self) {
    return std::tie(self.unit_, self.first_, self.grain_, self.day_, self.step_, self.ticks_);
  }

 private:
  /// What a tick is.
  enum class Unit : std::uint8_t {
    Integer,
    Grain,
    Microsecond,
    Month,  ///< Of dates, or of integers such as 20240131 and 202401.
    Day,    ///< Of integers such as 20240131.
  };

  void choose_unit(std::span<const Value> times);
  Int128 tick_of(const Value& time) const;
  Value time_at(Int128 tick) const;

  Unit unit_ = Unit::Integer;
  Value first_;       ///< At tick 0.
  double grain_ = 1;  ///< The length of a tick of doubles.
  int day_ = 0;       ///< The day of each month, or its last if it is shorter. 0 if the key has no days.
  std::uint64_t step_ = 1;
  std::vector<std::uint64_t> ticks_;  ///< Of each slice, if they are uneven. Later ones are then a median step apart.
};

}  // namespace ck::mining::forecasting
