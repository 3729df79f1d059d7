#include "mining/algorithms/forecasting/timeline.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/date.h"
#include "base/error.h"
#include "base/periods.h"

namespace ck::mining::forecasting {
namespace {

constexpr std::int64_t kLeastWithDay = 10'000'000;

/// The date, or that which an integer such as 202401 or 20240131 spells.
std::optional<DateTime> moment_of(const Value& time) {
  if (time.type() == DataType::DateTime) return time.date_time();
  if (time.integer() < 0 || time.integer() >= 10 * kLeastWithDay) return std::nullopt;
  const auto digits = static_cast<int>(time.integer() < kLeastWithDay ? time.integer() * 100 + 1 : time.integer());
  if (digits / 10'000 < 1800 || digits / 10'000 > 2999) return std::nullopt;
  return from_civil({.year = digits / 10'000, .month = digits / 100 % 100, .day = digits % 100});
}

std::int64_t month_of(DateTime moment) {
  const Civil civil = to_civil(moment);
  return std::int64_t{civil.year} * 12 + civil.month - 1;
}

std::optional<DateTime> in_month(DateTime like, Int128 month, int day) {
  if (month >= 120'000) return std::nullopt;
  Civil civil = to_civil(like);
  civil.year = static_cast<int>(month / 12);
  civil.month = static_cast<int>(month % 12) + 1;
  civil.day = std::clamp(day, 1, days_in_month(civil.year, civil.month));
  return from_civil(civil);
}

}  // namespace

Timeline::Timeline(std::span<const Value> times) : first_(times.front()) {
  choose_unit(times);
  std::vector<std::uint64_t> ticks;
  for (const Value& time : times) ticks.push_back(static_cast<std::uint64_t>(tick_of(time)));
  if (ticks.size() == 1) {
    step_ = unit_ == Unit::Microsecond ? kMicrosecondsPerDay : 1;
    return;
  }
  std::vector<std::uint64_t> gaps(ticks.size());
  std::adjacent_difference(ticks.begin(), ticks.end(), gaps.begin());
  gaps.erase(gaps.begin());
  step_ = std::ranges::min(gaps);
  const bool is_even = step_ > 0 && std::ranges::all_of(gaps, [&](std::uint64_t gap) { return gap % step_ == 0; });
  if (is_even && ticks.back() / step_ < 2 * ticks.size()) return;
  const auto median = gaps.begin() + static_cast<std::ptrdiff_t>((gaps.size() - 1) / 2);
  std::ranges::nth_element(gaps, median);
  step_ = std::max<std::uint64_t>(*median, 1);
  ticks_ = std::move(ticks);
}

void Timeline::choose_unit(std::span<const Value> times) {
  if (first_.type() == DataType::Double) {
    unit_ = Unit::Grain;
    if (times.size() == 1) return;
    // The mean step, if all lie near its multiples, and otherwise one too fine to make them even.
    const double span = times.back().real() - first_.real();
    double least = span;
    for (std::size_t i = 1; i < times.size(); ++i) least = std::min(least, times[i].real() - times[i - 1].real());
    grain_ = span / std::min(std::round(span / least), 0x1p50);
    const auto is_near = [&](const Value& time) {
      return std::abs(std::remainder(time.real() - first_.real(), grain_)) < grain_ / 100;
    };
    if (!std::ranges::all_of(times, is_near)) grain_ = span * 0x1p-50;
    if (!std::isnormal(grain_))
      fail(ErrorKind::Invalid, "The times from {} on are too far apart or too close.", to_text(first_));
    return;
  }
  const bool is_date = first_.type() == DataType::DateTime;
  const auto has_day = [&](const Value& time) { return is_date || time.integer() >= kLeastWithDay; };
  if (has_day(first_) != has_day(times.back())) return;
  std::vector<DateTime> moments;
  for (const Value& time : times) {
    const std::optional<DateTime> moment = moment_of(time);
    if (!moment) return;
    moments.push_back(*moment);
  }
  const auto all_fall_on = [&](int day) {
    return std::ranges::all_of(
        moments, [&](DateTime moment) { return in_month(moments.front(), month_of(moment), day) == moment; });
  };
  unit_ = Unit::Month;
  if (!has_day(first_)) return;
  for (day_ = 31; day_ > 0; --day_) {
    if (all_fall_on(day_)) return;
  }
  unit_ = is_date ? Unit::Microsecond : Unit::Day;
}

Int128 Timeline::tick_of(const Value& time) const {
  if (unit_ == Unit::Integer) return Int128{time.integer()} - first_.integer();
  if (unit_ == Unit::Grain) return std::llround((time.real() - first_.real()) / grain_);
  const DateTime moment = *moment_of(time);
  const DateTime first = *moment_of(first_);
  if (unit_ == Unit::Month) return month_of(moment) - month_of(first);
  return (moment.microseconds - first.microseconds) / (unit_ == Unit::Day ? kMicrosecondsPerDay : 1);
}

Value Timeline::time_at(Int128 tick) const {
  if (unit_ == Unit::Grain) return first_.real() + static_cast<double>(tick) * grain_;
  if (unit_ == Unit::Integer) {
    const Int128 time = first_.integer() + tick;
    return time > std::numeric_limits<std::int64_t>::max() ? Value() : static_cast<std::int64_t>(time);
  }
  const DateTime first = *moment_of(first_);
  std::optional<DateTime> moment;
  if (unit_ == Unit::Month) {
    moment = in_month(first, month_of(first) + tick, day_);
  } else if (const Int128 time = first.microseconds + tick * (unit_ == Unit::Day ? kMicrosecondsPerDay : 1);
             time < from_civil({.year = 9999, .month = 12, .day = 31})->microseconds + kMicrosecondsPerDay) {
    moment = DateTime{static_cast<std::int64_t>(time)};
  }
  if (!moment) return {};
  if (first_.type() == DataType::DateTime) return *moment;
  const Civil civil = to_civil(*moment);
  const int month = civil.year * 100 + civil.month;
  return first_.integer() < kLeastWithDay ? month : month * 100 + civil.day;
}

std::vector<std::int64_t> Timeline::slices_of(std::span<const Value> times) const {
  std::vector<std::int64_t> slices;
  for (const Value& time : times) {
    slices.push_back(ticks_.empty() ? static_cast<std::int64_t>(tick_of(time) / step_) : std::ssize(slices));
  }
  return slices;
}

Value Timeline::time_of(std::int64_t slice) const {
  const std::int64_t known = ticks_.empty() ? 0 : std::min(slice, std::ssize(ticks_) - 1);
  Value time = time_at((ticks_.empty() ? 0 : ticks_[known]) + Int128{slice - known} * step_);
  if (time.is_null())
    fail(ErrorKind::Limit, "The forecast goes past the last time that its key can hold. Ask for fewer steps.");
  return time;
}

}  // namespace ck::mining::forecasting
