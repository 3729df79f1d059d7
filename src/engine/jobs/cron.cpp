#include "engine/jobs/cron.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/date.h"
#include "base/text.h"
#include "model/cube/object.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kMinute = 60'000'000;
constexpr std::uint64_t kAllHours = (1 << 24) - 1;

struct Range {
  std::string_view noun;
  int first;
  int last;
  std::string_view names;  ///< Three letters for each value.
};

constexpr auto kRanges = std::to_array<Range>({
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of the month", 1, 31},
    {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of the week", 0, 7, "sunmontuewedthufrisat"},
});

constexpr auto kShorthands = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"@hourly", "0 * * * *"},
    {"@daily", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},
    {"@monthly", "0 0 1 * *"},
    {"@yearly", "0 0 1 1 *"},
});

bool has(std::uint64_t field, int value) { return (field >> value & 1) != 0; }

std::optional<int> parse_number(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

int read_value(std::string_view text, const Range& range) {
  const std::size_t name = text.size() == 3 ? range.names.find(text) : std::string_view::npos;
  if (name != std::string_view::npos && name % 3 == 0) return range.first + static_cast<int>(name / 3);
  const std::optional<int> number = parse_number(text);
  if (number && *number >= range.first && *number <= range.last) return *number;
  fail(ErrorKind::Invalid, "'{:.40}' is no {} for cron, which takes {} to {}.", text, range.noun, range.first,
       range.last);
}

/// `*`, `5`, `1-5`, and each of them with `/2`.
std::uint64_t read_item(std::string_view item, const Range& range) {
  const std::size_t slash = item.find('/');
  const bool has_step = slash != std::string_view::npos;
  const int step = has_step ? parse_number(item.substr(slash + 1)).value_or(0) : 1;
  if (step < 1 || step > range.last) {
    fail(ErrorKind::Invalid, "The step in '{:.40}' must be from 1 to {} for the {}.", item, range.last, range.noun);
  }
  const std::string_view span = item.substr(0, slash);
  int first = range.first;
  int last = range.last;
  if (const std::size_t dash = span.find('-'); span != "*") {
    first = read_value(span.substr(0, dash), range);
    if (dash != std::string_view::npos) {
      last = span.substr(dash + 1) == "sun" && first > 0 && &range == &kRanges.back()
                 ? range.last
                 : read_value(span.substr(dash + 1), range);
    } else if (!has_step) {
      last = first;
    }
  }
  if (last < first) fail(ErrorKind::Invalid, "The range '{:.40}' ends before it begins. Write it as two.", span);
  std::uint64_t field = 0;
  for (int value = first; value <= last; value += step) field |= std::uint64_t{1} << value;
  return field;
}

std::uint64_t read_field(std::string_view text, const Range& range) {
  const std::size_t comma = text.find(',');
  const std::uint64_t first = read_item(text.substr(0, comma), range);
  return comma == std::string_view::npos ? first : first | read_field(text.substr(comma + 1), range);
}

}  // namespace

Cron::Cron(std::string_view text) {
  constexpr std::size_t kMaxLength = 500;
  if (text.size() > kMaxLength) fail(ErrorKind::Limit, "A cron line may have up to {} characters.", kMaxLength);
  std::string line = ascii_lower(trim(text));
  std::ranges::replace(line, '\t', ' ');
  for (const auto& [shorthand, meaning] : kShorthands) {
    if (line == shorthand) line = meaning;
  }
  const std::vector<std::string_view> fields = assl::split(line, ' ');
  if (fields.size() != kRanges.size()) {
    fail(ErrorKind::Invalid,
         "'{:.100}' is no cron line. It needs five fields, as in '30 2 * * mon-fri': minute, hour, day of the month, "
         "month and day of the week.",
         text);
  }
  const std::array targets = {&minutes_, &hours_, &days_, &months_, &weekdays_};
  for (std::size_t i = 0; i < targets.size(); ++i) *targets[i] = read_field(fields[i], kRanges[i]);
  weekdays_ |= weekdays_ >> 7;
  either_day_ = !fields[2].starts_with('*') && !fields[4].starts_with('*');

  // Every date of a leap year falls on every day of the week in some year.
  bool comes = either_day_;
  for (int month = 1; month <= 12; ++month) {
    comes = comes || (has(months_, month) && from_civil({2000, month, std::countr_zero(days_)}));
  }
  if (!comes) fail(ErrorKind::Invalid, "'{}' would never run: none of its months has such a day.", text);
}

bool Cron::takes_day(DateTime day) const {
  const Civil civil = to_civil(day);
  const bool by_date = has(days_, civil.day);
  const bool by_weekday = has(weekdays_, day_of_week(day));
  return has(months_, civil.month) && (either_day_ ? by_date || by_weekday : by_date && by_weekday);
}

std::int64_t Cron::first_match(std::int64_t from) const {
  for (std::int64_t day = from - from % kMicrosecondsPerDay;; day += kMicrosecondsPerDay) {
    if (!takes_day({day})) continue;
    for (int minute = 0; minute < 24 * 60; ++minute) {
      const std::int64_t moment = day + minute * kMinute;
      if (moment >= from && has(hours_, minute / 60) && has(minutes_, minute % 60)) return moment;
    }
  }
}

DateTime Cron::next(DateTime after, const Zone& zone) const {
  for (std::int64_t start = after.microseconds + 1;;) {
    const Zone::Span span = zone.span_at({start});
    const std::int64_t left_off =
        span.from.microseconds + span.offset_before;  // What the clocks showed as they jumped.
    std::int64_t from = start + span.offset;
    if (hours_ != kAllHours) from = std::max(from, left_off);
    if (start == span.from.microseconds) from = std::min(from, left_off);
    const std::int64_t moment = std::max(first_match(from) - span.offset, start);
    if (moment < span.to.microseconds) return {moment};
    start = span.to.microseconds;
  }
}

}  // namespace ck::engine::jobs
