#pragma once

// Whole days, and the periods that policies cut them into.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "refresh/period.h"

namespace ck::refresh::policy {

/// Counted from 1 January 1970.
using Day = std::int32_t;

Day day_of(DateTime moment);
DateTime moment_of(Day day);
/// `2024-01-31`
std::string to_iso(Day day);
/// 20240131
std::int64_t key_of(Day day);
/// The last day whose key is not above this one, which need not be that of a real day.
Day day_of_key(std::int64_t key);

/// The days from `from` up to, but not including, `to`.
struct Span {
  Day from = 0;
  Day to = 0;

  bool empty() const { return from >= to; }
  bool contains(Span other) const { return from <= other.from && other.to <= to; }
  bool overlaps(Span other) const { return from < other.to && other.from < to; }
  Period period() const { return {moment_of(from), moment_of(to)}; }
  auto operator<=>(const Span&) const = default;
};
/// Nothing unless it is made of whole days.
std::optional<Span> span_of(const Period& period);

/// The same days as spans that are in order and do not touch.
std::vector<Span> united(std::vector<Span> spans);
/// The parts of `whole` that none of `taken` has. Those are united.
std::vector<Span> without(Span whole, std::span<const Span> taken);

enum class Grain : std::uint8_t { Day, Month, Quarter, Year };
std::string_view to_string(Grain grain);
/// Singular or plural, in any case.
std::optional<Grain> parse_grain(std::string_view text);

/// The first day of the period that lies `count` periods after that of `day`. It stays within the years 1 to 9999.
Day shifted(Day day, Grain grain, std::int64_t count);
inline Span period_of(Day day, Grain grain) { return {shifted(day, grain, 0), shifted(day, grain, 1)}; }
/// Nothing unless the span is exactly one period.
std::optional<Grain> grain_of(Span span);

/// So many whole periods, not counting the current one.
struct Age {
  int count = 0;
  Grain unit = Grain::Day;

  Day start_before(Day today) const { return shifted(today, unit, -count); }
  Day end_after(Day today) const { return shifted(today, unit, count + 1); }
  /// "3 months"
  std::string to_string() const;
};
std::optional<Age> parse_age(std::string_view text);

}  // namespace ck::refresh::policy
