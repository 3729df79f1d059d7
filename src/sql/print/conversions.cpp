#include "base/date.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/print/spelling.h"

namespace ck::sql::spelling {
namespace {

using Kind = Type::Kind;

/// What a conversion gives when the text that it was given does not fit.
std::string failure(std::string_view text, const Expression& conversion, const Engine& engine) {
  if (conversion.tolerant) return "NULL";
  const std::string message =
      format("'The value ''' || {} || ''' does not convert to {}.'", text, to_string(conversion.type));
  return format("CASE WHEN {} IS NOT NULL THEN {} END", text, raised(message, conversion.type, engine));
}

/// Text and dates are cut to the length. Numbers must fit, except that an `int` becomes `*` in `char` and `varchar`.
std::string to_sized_text(const Operand& value, const Expression& conversion, const Engine& engine) {
  const Type& type = conversion.type;
  std::string text = as_text(value, conversion.style, engine);
  if (type.size == 0) return text;
  if (value.type.is_number()) {
    const bool starred = value.type.is(Kind::Integer) && value.type != kBigInt && !type.national;
    text = format("CASE WHEN length({0}) > {1} THEN {2} ELSE {0} END", text, type.size,
                  starred ? "'*'" : failure(text, conversion, engine));
  }
  return format("{}({}, {}{})", type.padded ? "rpad" : "left", text, type.size, type.padded ? ", ' '" : "");
}

/// Brings a moment to few spellings, as the engines' own parsers accept too much: numbers of a date have hyphens
/// between them, and a year has four digits. `year_first` is for years that are given with two.
std::string tidied_moment(std::string_view sql, bool year_first) {
  std::string text = replaced(format("trim({})", sql), R"(^(\d{4})(\d\d)(\d\d)(\W|$))", R"(\1-\2-\3\4)");
  text = replaced(text, R"(^(\d+) *[/.-] *(\d+) *[/.-] *(\d+)T?)", R"(\1-\2-\3 )");
  if (year_first) text = replaced(text, R"(^(\d\d)-?(\d\d?)-?(\d\d?)( |$))", R"(\2-\3-\1 )");
  text = replaced(text, R"(^(\d\d?-\d\d?-)([0-4]\d ))", R"(\120\2)");
  text = replaced(text, R"(^(\d\d?-\d\d?-)(\d\d ))", R"(\119\2)");
  text = replaced(text, R"(^(\d\d?:|$))", R"(1900-01-01 \1)");
  text = replaced(text, R"((\.\d{6})\d+|[Z,])", R"(\1)");
  return format("trim({})", replaced(text, " *([AaPp][Mm])$", R"( \1)"));
}

std::string duckdb_moment(std::string_view tidied, bool day_first) {
  std::vector<std::string> patterns;
  for (const char* day :
       {day_first ? "%d-%m-%Y" : "%m-%d-%Y", "%Y-%m-%d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y"}) {
    for (const char* time : {"", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"}) {
      patterns.push_back(format("'{}{}'", day, time));
    }
  }
  return format(R"(CASE WHEN regexp_matches({0}, '\d{{4}}') THEN try_strptime({0}, [{1}]) END)", tidied,
                join(patterns, ", "));
}

/// PostgreSQL's cast cannot give null, so a regular expression lets through only moments that exist.
std::string postgres_moment(std::string_view tidied, bool day_first) {
  constexpr std::string_view kLongMonths =
      "0?[13578]|1[02]|jan|january|mar|march|may|jul|july|aug|august|oct|october|dec|december";
  constexpr std::string_view kShortMonths = "0?[469]|11|apr|april|jun|june|sep|september|nov|november";
  constexpr std::string_view kFebruary = "0?2|feb|february";
  constexpr std::string_view kLeapYears = R"(\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)";
  constexpr std::string_view kTimes =
      R"((?:[01]?\d|2[0-3]):[0-5]?\d(?::[0-5]?\d(?:\.\d+)?)?|(?:0?[1-9]|1[0-2])(?::[0-5]?\d){1,2} [ap]m)";
  std::string text = replaced(tidied, R"(^(\d\d?)-(\d\d?)-(\d{4}))", day_first ? R"(\3-\2-\1)" : R"(\3-\1-\2)");
  text = replaced(text, R"(^([A-Za-z]+) +(\d\d?) +(\d{4}))", R"(\3-\1-\2)");
  text = replaced(text, R"(^(\d\d?)[ -]+([A-Za-z]+)[ -]+(\d{4}))", R"(\3-\2-\1)");
  return format(R"(substring({0} FROM '(?i)^(?!0000)(?:\d{{4}}-(?:(?:{1}|{2}|{3})-(?:0?[1-9]|1\d|2[0-8])|)"
                R"((?:{1}|{2})-(?:29|30)|(?:{1})-31)|(?:{4})-(?:{3})-29)(?: +(?:{5}))?$'))",
                text, kLongMonths, kShortMonths, kFebruary, kLeapYears, kTimes);
}

/// Null where the text is no moment.
std::string parsed_moment(std::string_view sql, const Expression& conversion, const Engine& engine) {
  const std::string pattern = conversion.style ? date_pattern(*conversion.style, conversion.type) : "";
  const std::string tidied = tidied_moment(sql, pattern.starts_with("%y"));
  const auto parse = engine.postgres() ? postgres_moment : duckdb_moment;
  return cast(cast(parse(tidied, pattern.starts_with("%d")), kDateTime), conversion.type);
}

/// Null where the number is out of the type's range. Neither engine has `tinyint`.
std::string within_range(std::string_view number, const Type& type, const Engine& engine) {
  if (!engine.postgres()) {
    return type == kTinyInt ? cast(format("TRY_CAST({} AS UTINYINT)", number), type) : "TRY_" + cast(number, type);
  }
  const std::string most = type == kTinyInt       ? "255"
                           : type == kSmallInt    ? std::to_string(INT16_MAX)
                           : type == kInt         ? std::to_string(INT32_MAX)
                           : type == kBigInt      ? std::to_string(INT64_MAX)
                           : type.is(Kind::Real)  ? "3.4e38"
                           : type.is(Kind::Float) ? "1.79e308"
                                                  : Decimal{power_of_ten(type.size) - 1, type.scale}.to_string();
  const std::string least = type == kTinyInt ? "0" : format("-{}{}", most, type.is(Kind::Integer) ? " - 1" : "");
  return format("CASE WHEN round(CAST({} AS DECIMAL), {}) BETWEEN {} AND {} THEN {} END", number, type.scale, least,
                most, cast(number, type));
}

/// The engines' own casts would take `1.5` or `0x10` for integers. Blank text is zero for all types but `decimal`.
std::string parsed_number(std::string_view sql, const Type& type, const Engine& engine) {
  std::string text = format("trim({})", sql);
  if (type.is(Kind::Money)) text = replaced(text, "[$,]", "");
  if (type.is(Kind::Bit)) text = replaced(replaced(text, "(?i)^true$", "1"), "(?i)^false$", "0");
  if (!type.is(Kind::Decimal)) text = replaced(text, "^[+-]?$", "0");
  const bool whole = type.is(Kind::Integer) || type.is(Kind::Bit);
  const std::string regex =
      whole ? R"(\d+)" : format(R"((?:\d+\.?\d*|\.\d+){})", type.is_approximate() ? R"((?:[eE][+-]?\d{1,3})?)" : "");
  const std::string number =
      within_range(spell(engine, {"regexp_extract({}, '^[+-]?{}$')", "substring({} FROM '^[+-]?{}$')"}, text, regex),
                   type.is(Kind::Bit) ? kFloat : type, engine);
  return type.is(Kind::Bit) ? format("({} <> 0)", number) : number;
}

/// A regular expression for the usual texts of the type, which PostgreSQL's own cast reads as T-SQL does, and many
/// times faster than the general way. Empty if there is none.
std::string plain_texts(const Type& type) {
  if (type.is(Kind::Integer)) return format("^[0-9]{{1,{}}} *$", type.size - 1);
  if (type.is_exact() && type.size > type.scale + 1)
    return format(R"(^-?[0-9]{{1,{}}}(\.[0-9]+)? *$)", type.size - type.scale - 1);
  if (!type.is_temporal() || type.is(Kind::Time)) return "";
  const auto day = [](std::string_view mark) {
    return format("{0}((0[1-9]|1[0-2]){0}(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2]){0}(29|30)|(0[13578]|1[02]){0}31)",
                  mark);
  };
  return format(R"(^[12][0-9]{{3}}({}|{})( ([01][0-9]|2[0-3])(:[0-5][0-9]){{2}}(\.[0-9]{{1,6}})?)? *$)", day(""),
                day("-"));
}

std::string from_text(const Operand& text, const Expression& conversion, const Engine& engine) {
  const std::string parsed = conversion.type.is_temporal() ? parsed_moment(text.sql, conversion, engine)
                                                           : parsed_number(text.sql, conversion.type, engine);
  std::string general = format("coalesce({}, {})", parsed, failure(text.sql, conversion, engine));
  const std::string plain = engine.postgres() ? plain_texts(conversion.type) : "";
  if (plain.empty()) return general;
  return format("CASE WHEN {} ~ '{}' THEN {} ELSE {} END", text.sql, plain, cast(text.sql, conversion.type), general);
}

}  // namespace

std::string convert(const Operand& value, const Expression& conversion, const Engine& engine) {
  const Type& from = value.type;
  const Type& to = conversion.type;
  if (from.is(Kind::Null)) return cast("NULL", to);
  if (to.is(Kind::Text)) return to_sized_text(value, conversion, engine);
  if (from.is(Kind::Text)) return from_text(value, conversion, engine);
  if (from.is_temporal() && to.is_temporal()) return cast(as_timestamp(value), to);
  std::string sql = from.is(Kind::Bit) ? cast(value.sql, kInt) : value.sql;
  if (to.is_temporal()) {
    return spell(engine,
                 {"({} + to_microseconds(CAST(round({} * 86400000) AS BIGINT) * 1000))",
                  "({} + round({} * 86400000) * INTERVAL '1 millisecond')"},
                 kDayZero, cast(sql, kFloat));
  }
  if (from.is_temporal()) {
    sql = format("({} / {})", cast(elapsed(kDayZero, as_timestamp(value), engine), kFloat), kMicrosecondsPerDay);
    if (to.is(Kind::Integer)) sql = format("floor({} + 0.5)", sql);
  } else if (to.is(Kind::Integer) && from.is_number() && !from.is(Kind::Integer) && !from.is(Kind::Money)) {
    sql = format("trunc({})", sql);
  }
  if (to.is(Kind::Bit)) return format("({} <> 0)", sql);
  if (!conversion.tolerant && to != kTinyInt) return cast(sql, to);
  return format("coalesce({}, {})", within_range(sql, to, engine), failure(cast(sql, kText), conversion, engine));
}

std::string as_timestamp(const Operand& moment) {
  return moment.type.is(Kind::Time) ? format("(DATE '1900-01-01' + {})", moment.sql) : cast(moment.sql, kDateTime);
}

std::string elapsed(std::string_view from, std::string_view to, const Engine& engine) {
  return spell(engine, {"(epoch_us({1}) - epoch_us({0}))", "CAST(extract(epoch FROM {1} - {0}) * 1000000 AS BIGINT)"},
               from, to);
}

}  // namespace ck::sql::spelling
