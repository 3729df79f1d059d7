#include "refresh/policy/calendar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/date.h"
#include "base/error.h"
#include "base/periods.h"
#include "base/text.h"

namespace ck::refresh::policy {
namespace {

constexpr std::array<std::string_view, 4> kGrainNames = {"day", "month", "quarter", "year"};
constexpr int kLastYear = 9999;
constexpr int kLongestAge = 100'000;

Day day_at(int year, int month, int day) { return day_of(from_civil({year, month, day}).value()); }

}  // namespace

Day day_of(DateTime moment) { return static_cast<Day>(midnight_of(moment).microseconds / kMicrosecondsPerDay); }

DateTime moment_of(Day day) { return {day * kMicrosecondsPerDay}; }

std::string to_iso(Day day) { return format("{:.10}", ck::to_iso(moment_of(day))); }

std::int64_t key_of(Day day) {
  const Civil civil = to_civil(moment_of(day));
  return civil.year * 10'000 + civil.month * 100 + civil.day;
}

Day day_of_key(std::int64_t key) {
  const int clamped = static_cast<int>(std::clamp<std::int64_t>(key, 1'01'01, kLastYear * 10'000 + 12'31));
  const int year = clamped / 10'000;
  const int month = clamped / 100 % 100;
  if (month == 0) return day_at(year, 1, 1) - 1;
  if (month > 12) return day_at(year, 12, 31);
  return day_at(year, month, 1) + std::min(clamped % 100, days_in_month(year, month)) - 1;
}

std::optional<Span> span_of(const Period& period) {
  const Span span{day_of(period.from), day_of(period.to)};
  return !span.empty() && span.period() == period ? std::optional(span) : std::nullopt;
}

std::vector<Span> united(std::vector<Span> spans) {
  std::ranges::sort(spans);
  std::vector<Span> runs;
  for (const Span span : spans) {
    if (span.empty()) continue;
    if (runs.empty() || runs.back().to < span.from) runs.push_back(span);
    runs.back().to = std::max(runs.back().to, span.to);
  }
  return runs;
}

std::vector<Span> without(Span whole, std::span<const Span> taken) {
  std::vector<Span> rest;
  auto next = std::ranges::upper_bound(taken, whole.from, {}, &Span::to);
  for (; next != taken.end() && next->from < whole.to; whole.from = next++->to) {
    if (whole.from < next->from) rest.push_back({whole.from, next->from});
  }
  if (!whole.empty()) rest.push_back(whole);
  return rest;
}

std::string_view to_string(Grain grain) { return kGrainNames[std::to_underlying(grain)]; }

std::optional<Grain> parse_grain(std::string_view text) {
  std::string word = ascii_lower(trim(text));
  if (word.ends_with('s')) word.pop_back();
  const auto* found = std::ranges::find(kGrainNames, word);
  return found != kGrainNames.end() ? std::optional(static_cast<Grain>(found - kGrainNames.begin())) : std::nullopt;
}

Day shifted(Day day, Grain grain, std::int64_t count) {
  static const Span known{day_at(1, 1, 1), day_at(kLastYear, 12, 31)};
  if (grain == Grain::Day) return static_cast<Day>(std::clamp<std::int64_t>(day + count, known.from, known.to));
  const int months = grain == Grain::Month ? 1 : grain == Grain::Quarter ? 3 : 12;
  const Civil civil = to_civil(moment_of(day));
  const std::int64_t month = ((civil.year * 12 + civil.month - 1) / months + count) * months;
  if (month < 12) return known.from;
  return month / 12 > kLastYear ? known.to : day_at(static_cast<int>(month / 12), static_cast<int>(month % 12) + 1, 1);
}

std::optional<Grain> grain_of(Span span) {
  for (const Grain grain : {Grain::Day, Grain::Month, Grain::Quarter, Grain::Year}) {
    if (period_of(span.from, grain) == span) return grain;
  }
  return std::nullopt;
}

std::string Age::to_string() const { return format("{} {}{}", count, policy::to_string(unit), count == 1 ? "" : "s"); }

std::optional<Age> parse_age(std::string_view text) {
  text = trim(text);
  int count = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
  const std::optional<Grain> unit = parse_grain({rest, text.end()});
  if (error != std::errc() || count < 0 || count > kLongestAge || !unit) return std::nullopt;
  return Age{count, *unit};
}

}  // namespace ck::refresh::policy
