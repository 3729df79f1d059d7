#include "base/locale.h"

#include <unicode/udat.h>
#include <unicode/uloc.h>
#include <unicode/unistr.h>
#include <unicode/unum.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/culture.h"
#include "base/error.h"

namespace ck {
namespace {

constexpr std::string_view kStandardName = "en_Latn_US";

void require(UErrorCode status) { check(U_SUCCESS(status) != 0, "ICU has the locale's data"); }

/// Calls an ICU function whose last arguments are a buffer, its size and a status.
template <typename Function, typename... Arguments>
std::string read_text(Function function, Arguments... arguments) {
  std::array<UChar, 256> buffer{};
  UErrorCode status = U_ZERO_ERROR;
  const std::int32_t length = function(arguments..., buffer.data(), buffer.size(), &status);
  require(status);
  std::string text;
  // Windows has an ordinary space before AM and PM.
  return icu::UnicodeString(buffer.data(), length).findAndReplace(u"\u202Fa", u" a").toUTF8String(text);
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) result += {'\\', c};
  return result;
}

std::string date_code(char letter, std::size_t count) {
  switch (letter) {
    case 'y': return "yyyy";
    case 'M':
    case 'L': return std::string(std::min<std::size_t>(count, 4), 'm');
    case 'd': return std::string(count, 'd');
    case 'E':
    case 'c': return count < 4 ? "ddd" : "dddd";
    case 'H':
    case 'h':
    case 'K': return std::string(count, 'h');
    case 'm': return std::string(count, 'n');
    case 's': return std::string(count, 's');
    case 'a':
    case 'B': return "ampm";
    default: return "";
  }
}

/// One of the locale's date and time patterns, taken apart.
struct DatePattern {
  std::string format;     ///< As a format string.
  std::string order;      ///< The first letter of each field.
  std::string separator;  ///< What follows the first field.
};

DatePattern translate(std::string_view pattern) {
  DatePattern result;
  bool quoted = false;
  while (!pattern.empty()) {
    const char c = pattern.front();
    std::size_t length = 1;
    if (c == '\'') {
      quoted = !quoted;
    } else if (!quoted && (c | 0x20) >= 'a' && (c | 0x20) <= 'z') {
      length = std::min(pattern.find_first_not_of(c), pattern.size());
      const std::string code = date_code(c, length);
      result.format += code;
      if (!code.empty() && code != "ampm") result.order += code.front();
    } else {
      result.format += {'\\', c};
      if (result.order.size() == 1 && c != ' ') result.separator += c;
    }
    pattern.remove_prefix(length);
  }
  return result;
}

void read_dates(const std::string& name, Locale& locale) {
  const auto open = [&](UDateFormatStyle time, UDateFormatStyle date) {
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUDateFormatPointer format(udat_open(time, date, name.c_str(), u"UTC", -1, nullptr, 0, &status));
    require(status);
    return format;
  };
  const auto pattern = [&](UDateFormatStyle time, UDateFormatStyle date) {
    return translate(read_text(udat_toPattern, open(time, date).getAlias(), false));
  };
  const DatePattern short_date = pattern(UDAT_NONE, UDAT_SHORT);
  const DatePattern long_time = pattern(UDAT_MEDIUM, UDAT_NONE);
  locale.short_date_format = short_date.format;
  locale.date_separator = short_date.separator;
  locale.date_order = short_date.order;
  locale.long_time_format = long_time.format;
  locale.time_separator = long_time.separator;
  locale.long_date_format = pattern(UDAT_NONE, UDAT_FULL).format;

  const auto format = open(UDAT_MEDIUM, UDAT_MEDIUM);
  const auto symbol = [&](UDateFormatSymbolType type, int index) {
    return read_text(udat_getSymbols, format.getAlias(), type, index);
  };
  locale.am = symbol(UDAT_AM_PMS, 0);
  locale.pm = symbol(UDAT_AM_PMS, 1);
  for (int month = 0; month < 12; ++month) {
    locale.months[month] = symbol(UDAT_MONTHS, month);
    locale.short_months[month] = symbol(UDAT_SHORT_MONTHS, month);
  }
  for (int day = 0; day < 7; ++day) {
    locale.days[day] = symbol(UDAT_WEEKDAYS, UCAL_SUNDAY + day);
    locale.short_days[day] = symbol(UDAT_SHORT_WEEKDAYS, UCAL_SUNDAY + day);
  }
}

void read_numbers(const std::string& name, Locale& locale) {
  // Windows puts negative dollars in parentheses.
  const UNumberFormatStyle style = name.starts_with(kStandardName) ? UNUM_CURRENCY_ACCOUNTING : UNUM_CURRENCY;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUNumberFormatPointer format(unum_open(style, nullptr, 0, name.c_str(), nullptr, &status));
  require(status);
  locale.decimal_separator = read_text(unum_getSymbol, format.getAlias(), UNUM_DECIMAL_SEPARATOR_SYMBOL);
  locale.group_separator = read_text(unum_getSymbol, format.getAlias(), UNUM_GROUPING_SEPARATOR_SYMBOL);

  const auto affix = [&](UNumberFormatTextAttribute which) {
    return escaped(read_text(unum_getTextAttribute, format.getAlias(), which));
  };
  const std::int32_t places = unum_getAttribute(format.getAlias(), UNUM_MAX_FRACTION_DIGITS);
  const std::string digits = places > 0 ? "#,##0." + std::string(places, '0') : "#,##0";
  locale.currency_format = affix(UNUM_POSITIVE_PREFIX) + digits + affix(UNUM_POSITIVE_SUFFIX) + ";" +
                           affix(UNUM_NEGATIVE_PREFIX) + digits + affix(UNUM_NEGATIVE_SUFFIX);
}

/// With its likely script and region, since a language alone has no currency.
std::string icu_name(int lcid) {
  std::array<char, ULOC_FULLNAME_CAPACITY> found{};
  std::array<char, ULOC_FULLNAME_CAPACITY> full{};
  UErrorCode status = U_ZERO_ERROR;
  uloc_getLocaleForLCID(lcid, found.data(), found.size() - 1, &status);
  uloc_addLikelySubtags(found.data(), full.data(), full.size() - 1, &status);
  const std::string_view name = full.data();
  const bool no_language = U_FAILURE(status) != 0 || name.starts_with("root") || name.contains("POSIX");
  return std::string(no_language ? kStandardName : name.substr(0, name.find('@')));
}

}  // namespace

const Locale& Locale::of(int lcid) {
  thread_local std::pair<int, const Locale*> last;
  if (last.second == nullptr || last.first != lcid) last = {lcid, &locale_by_icu_name(icu_name(lcid))};
  return *last.second;
}

const Locale& locale_by_icu_name(const std::string& full_name) {
  const std::string name = full_name + "@calendar=gregorian;numbers=latn";
  static std::mutex mutex;
  static std::map<std::string, Locale> locales;
  const std::scoped_lock lock(mutex);
  if (const auto known = locales.find(name); known != locales.end()) return known->second;
  Locale locale;
  read_numbers(name, locale);
  read_dates(name, locale);
  return locales.emplace(name, std::move(locale)).first->second;
}

const Locale& Locale::standard() {
  static const Locale& locale = of(kEnglishUnitedStates);
  return locale;
}

}  // namespace ck
