// Numbers and moments as text.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "sql/print/spelling.h"

namespace ck::sql::spelling {
namespace {

using Kind = Type::Kind;

struct DateStyle {
  int style;
  std::string_view pattern;  ///< For `strftime`. The style that is 100 lower has two digits for the year.
};

constexpr auto kDateStyles = std::to_array<DateStyle>({
    {0, "%b %d %Y %I:%M%p"},
    {9, "%b %d %Y %I:%M:%S:%g%p"},
    {13, "%d %b %Y %H:%M:%S:%g"},
    {20, "%Y-%m-%d %H:%M:%S"},
    {21, "%Y-%m-%d %H:%M:%S.%g"},
    {23, "%Y-%m-%d"},
    {24, "%H:%M:%S"},
    {25, "%Y-%m-%d %H:%M:%S.%g"},
    {100, "%b %d %Y %I:%M%p"},
    {101, "%m/%d/%Y"},
    {102, "%Y.%m.%d"},
    {103, "%d/%m/%Y"},
    {104, "%d.%m.%Y"},
    {105, "%d-%m-%Y"},
    {106, "%d %b %Y"},
    {107, "%b %d, %Y"},
    {108, "%H:%M:%S"},
    {109, "%b %d %Y %I:%M:%S:%g%p"},
    {110, "%m-%d-%Y"},
    {111, "%Y/%m/%d"},
    {112, "%Y%m%d"},
    {113, "%d %b %Y %H:%M:%S:%g"},
    {114, "%H:%M:%S:%g"},
    {120, "%Y-%m-%d %H:%M:%S"},
    {121, "%Y-%m-%d %H:%M:%S.%g"},
    {126, "%Y-%m-%dT%H:%M:%S.%g"},
    {127, "%Y-%m-%dT%H:%M:%S.%g"},
});

[[noreturn]] void fail_style(int style, const Type& type) {
  fail(ErrorKind::Unsupported, "CONVERT style {} for {} cannot be translated for this source.", style, to_string(type));
}

using Translation = std::pair<std::string_view, std::string_view>;

/// A pattern of `strftime` as one of PostgreSQL's `to_char`. Quotes hold plain text, and keep the fields apart.
std::string to_char_pattern(std::string_view pattern) {
  static constexpr auto kFields = std::to_array<Translation>({
      {"Y", "YYYY"},
      {"y", "YY"},
      {"B", "FMMonth"},
      {"b", "Mon"},
      {"m", "MM"},
      {"A", "FMDay"},
      {"a", "Dy"},
      {"d", "DD"},
      {"H", "HH24"},
      {"I", "HH12"},
      {"M", "MI"},
      {"S", "SS"},
      {"g", "MS"},
      {"f", "US"},
      {"p", "AM"},
  });
  std::string result = "\"";
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool marked = pattern[i] == '%';
    if (marked) ++i;
    if (!marked || pattern[i] == '%') {
      if (pattern[i] == '"' || pattern[i] == '\\') result += '\\';
      result += pattern[i];
      continue;
    }
    const bool unpadded = pattern[i] == '-';
    if (unpadded) ++i;
    result += format(R"("{}{}")", unpadded ? "FM" : "",
                     std::ranges::find(kFields, pattern.substr(i, 1), &Translation::first)->second);
  }
  return result + '"';
}

/// A pattern of `strftime` as calls of Trino's `format_datetime`, which would round to milliseconds. What its pattern
/// cannot say, or would take for part of a field, stands between the calls.
std::string trino_moment_text(std::string_view timestamp, std::string_view pattern) {
  static constexpr auto kFields = std::to_array<Translation>({
      {"Y", "yyyy"},
      {"y", "yy"},
      {"B", "MMMM"},
      {"b", "MMM"},
      {"m", "MM"},
      {"A", "EEEE"},
      {"a", "EEE"},
      {"d", "dd"},
      {"H", "HH"},
      {"I", "hh"},
      {"M", "mm"},
      {"S", "ss"},
      {"g", "SSS"},
      {"p", "a"},
  });
  std::vector<std::string> parts;
  std::string open;
  const auto close = [&] {
    if (!open.empty()) parts.push_back(format("format_datetime(date_trunc('millisecond', {}), '{}')", timestamp, open));
    open.clear();
  };
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool escaped = pattern[i] == '%';
    if (escaped) ++i;
    const bool marked = escaped && pattern[i] != '%';
    const bool unpadded = marked && pattern[i] == '-';
    if (unpadded) ++i;
    const char c = pattern[i];
    if (marked && c != 'f') {
      const std::string_view field = std::ranges::find(kFields, pattern.substr(i, 1), &Translation::first)->second;
      if (open.ends_with(field.front())) close();
      open += unpadded ? field.substr(0, 1) : field;
    } else if (c == '\'' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')) {
      close();
      parts.push_back(marked ? fraction_digits(timestamp, 6) : text_literal(pattern.substr(i, 1)));
    } else {
      open += c;
    }
  }
  close();
  if (parts.size() == 1 && parts.front().starts_with("format_datetime")) return parts.front();
  return format("CASE WHEN {} IS NOT NULL THEN concat_ws('', '', {}) END", timestamp,
                parts.empty() ? "''" : join(parts, ", "));
}

std::string moment_text(const Operand& moment, std::string_view pattern, const Engine& engine) {
  if (engine.trino()) return trino_moment_text(as_timestamp(moment, engine), pattern);
  return engine.postgres()
             ? format("to_char({}, {})", as_timestamp(moment, engine), text_literal(to_char_pattern(pattern)))
             : format("strftime({}, {})", as_timestamp(moment, engine), text_literal(pattern));
}

std::string temporal_text(const Operand& moment, std::optional<int> given_style, const Engine& engine) {
  const int style = given_style.value_or(moment.type.is(Kind::DateTime) ? 0 : 121);
  std::string pattern = date_pattern(style, moment.type);
  const std::size_t clock = std::min(pattern.find("%H"), pattern.find("%I"));
  if (clock != std::string::npos && moment.type.is(Kind::Time)) pattern.erase(0, clock);
  if (clock != std::string::npos && clock > 0 && moment.type.is(Kind::Date)) pattern.erase(clock - 1);
  if (const std::size_t fraction = pattern.find("%g");
      fraction != std::string::npos && !moment.type.is(Kind::DateTime)) {
    pattern.replace(fraction, 2, "%f0");
  }
  std::string text = moment_text(moment, pattern, engine);
  if (style >= 126) return replaced(text, R"(\.0+$)", "", engine);
  if (style % 100 != 0 && style % 100 != 9) return text;
  return replaced(replaced(text, R"( 0(\d[ :]))", R"(  \1)", engine), "^0", "", engine);
}

/// Rounded to `places`, with at least `whole` digits before the point.
std::string fixed_text(const Operand& number, int places, bool thousands, int whole, const Engine& engine) {
  const std::string rounded = cast(number.sql, decimal(Type::kMaxPrecision, places), engine);
  if (!thousands && whole == 1) return cast(rounded, kText, engine);
  const std::string digits =
      spell(engine, {"CAST(trunc(abs({})) AS HUGEINT)", "trunc(abs({}))", "truncate(abs({}))"}, rounded);
  const std::string before =
      thousands ? spell(engine,
                        {"format('{{:,}}', {})", R"(regexp_replace(CAST({} AS TEXT), '\d(?=(\d{{3}})+$)', '\&,', 'g'))",
                         "format('%,.0f', {})"},
                        digits)
                : cast(digits, kText, engine);
  return format("(CASE WHEN {} < 0 THEN '-' ELSE '' END || {} || {} || {})", rounded,
                repeated("'0'", format("{} - length({})", whole, cast(digits, kText, engine)), engine),
                whole == 0 ? format("ltrim({}, '0')", before) : before,
                replaced(cast(rounded, kText, engine), "^[^.]+", "", engine));
}

/// Style 0 is `%.6g` of `printf`, and the others are `%e`.
std::string float_text(const Operand& number, int style, const Engine& engine) {
  static constexpr std::array<std::size_t, 4> kPlaces = {5, 7, 15, 16};
  if (static_cast<std::size_t>(style) >= kPlaces.size()) fail_style(style, number.type);
  // Trino writes zeros after the fewest digits that tell the number from others.
  if (engine.trino() && style > 1) fail_style(style, number.type);
  const std::size_t places = kPlaces[style];
  std::string scientific = spell(engine,
                                 {"printf('%.{1}e', {0})", "ltrim(to_char({0}, '9.{2}EEEE'))",
                                  "CASE WHEN {0} IS NOT NULL THEN format('%.{1}e', {0}) END"},
                                 cast(number.sql, kFloat, engine), places, std::string(places, '9'));
  if (style != 0) return scientific;
  return spell(
      engine,
      {"printf('%.6g', {0})",
       R"(CASE WHEN {1} ~ 'e(-0[1-4]|\+0[0-5])$' )"
       "THEN CAST(trim_scale(CAST({1} AS DECIMAL)) AS TEXT) ELSE {2} END",
       R"(CASE WHEN regexp_like({1}, 'e(-0[1-4]|\+0[0-5])$') )"
       "THEN rtrim(rtrim(CAST(CAST(CAST({1} AS DOUBLE) AS DECIMAL(16,10)) AS VARCHAR), '0'), '.') ELSE {2} END"},
      cast(number.sql, kFloat, engine), scientific, replaced(scientific, R"(\.?0*e)", "e", engine));
}

[[noreturn]] void fail_format(std::string_view pattern, const Type& type) {
  fail(ErrorKind::Unsupported, "FORMAT with the pattern '{}' for {} cannot be translated for this source.", pattern,
       to_string(type));
}

std::string format_moment(const Operand& moment, std::string_view given, const Engine& engine) {
  static constexpr auto kStandard = std::to_array<Translation>({
      {"d", "M/d/yyyy"},
      {"D", "dddd, MMMM d, yyyy"},
      {"g", "M/d/yyyy h:mm tt"},
      {"G", "M/d/yyyy h:mm:ss tt"},
      {"m", "MMMM d"},
      {"M", "MMMM d"},
      {"s", "yyyy-MM-ddTHH:mm:ss"},
      {"t", "h:mm tt"},
      {"T", "h:mm:ss tt"},
      {"y", "MMMM yyyy"},
      {"Y", "MMMM yyyy"},
  });
  static constexpr auto kFields = std::to_array<Translation>({
      {"yyyy", "%Y"}, {"yy", "%y"}, {"MMMM", "%B"}, {"MMM", "%b"}, {"MM", "%m"}, {"M", "%-m"},  {"dddd", "%A"},
      {"ddd", "%a"},  {"dd", "%d"}, {"d", "%-d"},   {"HH", "%H"},  {"H", "%-H"}, {"hh", "%I"},  {"h", "%-I"},
      {"mm", "%M"},   {"m", "%-M"}, {"ss", "%S"},   {"s", "%-S"},  {"tt", "%p"}, {"fff", "%g"}, {"ffffff", "%f"},
  });
  std::string_view rest = given;
  if (given.size() <= 1) {
    const auto* standard = std::ranges::find(kStandard, given, &Translation::first);
    if (standard == kStandard.end()) fail_format(given, moment.type);
    rest = standard->second;
  }
  std::string pattern;
  while (!rest.empty()) {
    const char c = rest.front();
    std::size_t length = 1;
    std::string_view plain = c == '%' ? "" : rest.substr(0, 1);
    if (std::string_view("dfFghHKmMstyz").contains(c)) {
      length = std::min(rest.find_first_not_of(c), rest.size());
      const auto* field = std::ranges::find(kFields, rest.substr(0, length), &Translation::first);
      if (field == kFields.end()) fail_format(given, moment.type);
      pattern += field->second;
      plain = "";
    } else if (c == '\\' || c == '\'' || c == '"') {
      plain = rest.substr(1, c == '\\' ? 1 : rest.find(c, 1) - 1);
      length = std::min(plain.size() + (c == '\\' ? 1 : 2), rest.size());
    }
    for (const char shown : plain) pattern.append(shown == '%' ? 2 : 1, shown);
    rest.remove_prefix(length);
  }
  return moment_text(moment, pattern, engine);
}

/// The custom pattern that a standard one such as `N2` stands for.
std::string custom_number_pattern(std::string_view pattern, const Type& type) {
  const std::string letter = ascii_upper(pattern.substr(0, 1));
  if (pattern.empty() || pattern.size() > 3 || !std::string_view("DFN").contains(letter) ||
      pattern.find_first_not_of("0123456789", 1) != std::string_view::npos) {
    return std::string(pattern);
  }
  const std::size_t digits = pattern.size() > 1 ? std::stoul(std::string(pattern.substr(1))) : letter == "D" ? 1 : 2;
  if (letter == "D" && !type.is(Kind::Integer)) fail_format(pattern, type);
  return (letter == "D" ? "" : letter == "N" ? "#,0." : "0.") + std::string(digits, '0');
}

std::string format_number(Operand number, std::string_view given, const Engine& engine) {
  std::string pattern = custom_number_pattern(given, number.type);
  const bool percent = pattern.ends_with('%');
  if (percent) pattern.pop_back();
  const std::string whole = pattern.substr(0, pattern.find('.'));
  const std::string fraction = pattern.substr(std::min(whole.size() + 1, pattern.size()));
  const std::size_t optional = fraction.size() - std::min(fraction.find('#'), fraction.size());
  const auto zeros = static_cast<int>(std::ranges::count(whole, '0'));
  const bool thousands = whole.contains(',');
  if (pattern.empty() || whole.find_first_not_of("#0,") != std::string::npos || whole.ends_with(',') ||
      whole.contains("0#") || (thousands && zeros > 3) || fraction.size() > 18 ||
      fraction != std::string(fraction.size() - optional, '0') + std::string(optional, '#')) {
    fail_format(given, number.type);
  }
  if (percent) {
    const Type type = number.type.is_exact() ? decimal(Type::kMaxPrecision, number.type.scale) : kFloat;
    number.sql = format("{} * 100", cast(number.sql, type, engine));
  }
  std::string text = fixed_text(number, static_cast<int>(fraction.size()), thousands, zeros, engine);
  if (optional > 0) text = replaced(replaced(text, format("0{{1,{}}}$", optional), "", engine), R"(\.$)", "", engine);
  return percent ? format("({} || '%')", text) : text;
}

}  // namespace

std::string date_pattern(int style, const Type& type) {
  const auto* found = std::ranges::find(kDateStyles, style, &DateStyle::style);
  if (found != kDateStyles.end()) return std::string(found->pattern);
  if (style < 0 || style > 14) fail_style(style, type);
  std::string pattern = date_pattern(style + 100, type);
  std::ranges::replace(pattern, 'Y', 'y');
  return pattern;
}

std::string as_text(const Operand& value, std::optional<int> style, const Engine& engine) {
  const Type& type = value.type;
  if (type.is_temporal()) return temporal_text(value, style, engine);
  if (type.is(Kind::Bit)) return cast(cast(value.sql, kInt, engine), kText, engine);
  if (type.is(Kind::Decimal)) return fixed_text(value, type.scale, false, 1, engine);
  if (type.is(Kind::Money)) {
    return fixed_text(value, style == 2 || style == 126 ? Decimal::kCurrencyScale : 2,
                      style.value_or(0) != 0 && style != 2 && style != 126, 1, engine);
  }
  if (!type.is_approximate()) return cast(value.sql, kText, engine);
  return replaced(float_text(value, style.value_or(0), engine), R"(e([+-])(\d\d)$)", R"(e\10\2)", engine);
}

std::string format_value(const Operand& value, std::string_view pattern, const Engine& engine) {
  if (value.type.is_number()) return format_number(value, pattern, engine);
  if (!value.type.is_temporal() || value.type.is(Kind::Time)) fail_format(pattern, value.type);
  return format_moment(value, pattern, engine);
}

}  // namespace ck::sql::spelling
