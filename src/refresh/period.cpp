#include "refresh/period.h"

#include <charconv>
#include <string>

#include "base/date.h"
#include "base/periods.h"

namespace ck::refresh {
namespace {

// Outside these years, a number at the end of a name is more likely a count or a code.
constexpr int kFirstYear = 1900;
constexpr int kLastYear = 2199;

constexpr std::string_view kDigits = "0123456789";

int number_in(std::string_view digits) {
  int number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

/// The digits at the end, joined across the separators of `2024-10-31` or `2024_10`.
std::string last_digits(std::string_view name) {
  std::string digits;
  for (int group = 0; group < 3; ++group) {
    const std::string_view own = name.substr(name.find_last_not_of(kDigits) + 1);
    digits.insert(0, own);
    name.remove_suffix(own.size());
    if (own.size() != 2) return digits.empty() || own.size() == 4 || group == 0 ? digits : "";
    if (name.empty() || !std::string_view("-_. ").contains(name.back())) return "";
    name.remove_suffix(1);
  }
  return "";
}

}  // namespace

std::optional<Period> period_in_name(std::string_view name) {
  const std::string digits = last_digits(name);
  if (digits.size() != 4 && digits.size() != 6 && digits.size() != 8) return std::nullopt;
  const std::string_view text = digits;
  const Civil first{number_in(text.substr(0, 4)), text.size() > 4 ? number_in(text.substr(4, 2)) : 1,
                    text.size() > 6 ? number_in(text.substr(6)) : 1};
  const std::optional<DateTime> from = from_civil(first);
  if (!from || first.year < kFirstYear || first.year > kLastYear) return std::nullopt;
  using enum vba::Interval;
  return Period{*from, {end_of(text.size() == 4 ? Year : text.size() == 6 ? Month : Day, *from).microseconds + 1}};
}

}  // namespace ck::refresh
