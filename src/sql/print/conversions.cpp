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
  if (type.padded) return format("rpad({}, {}, ' ')", text, type.size);
  return spell(engine, {"left({}, {})", "left({}, {})", "substring({}, 1, {})"}, text, type.size);
}

/// Brings a moment to few spellings, as the engines' own parsers accept too much: numbers of a date have hyphens
/// between them, and a year has four digits. `year_first` is for years that are given with two.
std::string tidied_moment(std::string_view sql, bool year_first, const Engine& engine) {
  std::string text = replaced(format("trim({})", sql), R"(^(\d{4})(\d\d)(\d\d)(\W|$))", R"(\1-\2-\3\4)", engine);
  text = replaced(text, R"(^(\d+) *[/.-] *(\d+) *[/.-] *(\d+)T?)", R"(\1-\2-\3 )", engine);
  if (year_first) text = replaced(text, R"(^(\d\d)-?(\d\d?)-?(\d\d?)( |$))", R"(\2-\3-\1 )", engine);
  text = replaced(text, R"(^(\d\d?-\d\d?-)([0-4]\d ))", R"(\120\2)", engine);
  text = replaced(text, R"(^(\d\d?-\d\d?-)(\d\d ))", R"(\119\2)", engine);
  text = replaced(text, R"(^(\d\d?:|$))", R"(1900-01-01 \1)", engine);
  text = replaced(text, R"((\.\d{6})\d+|[Z,])", R"(\1)", engine);
  return format("trim({})", replaced(text, " *([AaPp][Mm])$", R"( \1)", engine));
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

/// The first match, or else null. DuckDB gives empty text.
std::string matched(std::string_view sql, std::string_view regex, const Engine& engine) {
  return spell(engine, {"regexp_extract({}, {})", "substring({} FROM {})", "regexp_extract({}, {})"}, sql,
               regex_literal(regex, engine));
}

/// PostgreSQL's cast cannot give null, so a regular expression lets through only moments that exist. The year comes
/// first.
std::string existing_moment(std::string_view tidied, bool day_first, const Engine& engine) {
  constexpr std::string_view kLongMonths =
      "0?[13578]|1[02]|jan|january|mar|march|may|jul|july|aug|august|oct|october|dec|december";
  constexpr std::string_view kShortMonths = "0?[469]|11|apr|april|jun|june|sep|september|nov|november";
  constexpr std::string_view kFebruary = "0?2|feb|february";
  constexpr std::string_view kLeapYears = R"(\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)";
  constexpr std::string_view kTimes =
      R"((?:[01]?\d|2[0-3]):[0-5]?\d(?::[0-5]?\d(?:\.\d+)?)?|(?:0?[1-9]|1[0-2])(?::[0-5]?\d){1,2} [ap]m)";
  std::string text = replaced(tidied, R"(^(\d\d?)-(\d\d?)-(\d{4}))", day_first ? R"(\3-\2-\1)" : R"(\3-\1-\2)", engine);
  text = replaced(text, R"(^([A-Za-z]+) +(\d\d?) +(\d{4}))", R"(\3-\1-\2)", engine);
  text = replaced(text, R"(^(\d\d?)[ -]+([A-Za-z]+)[ -]+(\d{4}))", R"(\3-\2-\1)", engine);
  return matched(text,
                 format(R"((?i)^(?!0000)(?:\d{{4}}-(?:(?:{0}|{1}|{2})-(?:0?[1-9]|1\d|2[0-8])|)"
                        R"((?:{0}|{1})-(?:29|30)|(?:{0})-31)|(?:{3})-(?:{2})-29)(?: +(?:{4}))?$)",
                        kLongMonths, kShortMonths, kFebruary, kLeapYears, kTimes),
                 engine);
}

/// Trino's cast reads neither the names of months nor `AM` and `PM`.
std::string in_digits(std::string_view moment, const Engine& engine) {
  const std::string text = format(
      "regexp_replace(lower({}), '-([a-z]{{3}})[a-z]*', "
      "m -> '-' || CAST(strpos('   jan feb mar apr may jun jul aug sep oct nov dec', m[1]) / 4 AS VARCHAR))",
      replaced(moment, " +", " ", engine));
  return format(R"(regexp_replace({}, ' (\d+)(:\S+) ([ap])m', )"
                "m -> ' ' || CAST(CAST(m[1] AS INTEGER) % 12 + IF(m[3] = 'p', 12, 0) AS VARCHAR) || m[2])",
                text);
}

/// Null where the text is no moment.
std::string parsed_moment(std::string_view sql, const Expression& conversion, const Engine& engine) {
  const std::string pattern = conversion.style ? date_pattern(*conversion.style, conversion.type) : "";
  const std::string tidied = tidied_moment(sql, pattern.starts_with("%y"), engine);
  const bool day_first = pattern.starts_with("%d");
  std::string moment = engine.duckdb() ? duckdb_moment(tidied, day_first) : existing_moment(tidied, day_first, engine);
  if (engine.trino()) moment = in_digits(moment, engine);
  return from_timestamp(cast(moment, kDateTime, engine), conversion.type, engine);
}

/// Null where the number is out of the type's range. No engine has T-SQL's `tinyint`.
std::string within_range(std::string_view number, const Type& type, const Engine& engine) {
  if (engine.trino()) {
    std::string tried = "TRY_" + cast(number, type, engine);
    if (type.is_approximate()) return format("nullif(nullif({}, infinity()), -infinity())", tried);
    return type == kTinyInt ? format("CASE WHEN {0} BETWEEN 0 AND 255 THEN {0} END", tried) : tried;
  }
  if (engine.duckdb()) {
    return type == kTinyInt ? cast(format("TRY_CAST({} AS UTINYINT)", number), type, engine)
                            : "TRY_" + cast(number, type, engine);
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
                most, cast(number, type, engine));
}

/// The engines' own casts would take `1.5` or `0x10` for integers. Blank text is zero for all types but `decimal`.
std::string parsed_number(std::string_view sql, const Type& type, const Engine& engine) {
  std::string text = format("trim({})", sql);
  if (type.is(Kind::Money)) text = replaced(text, "[$,]", "", engine);
  if (type.is(Kind::Bit)) text = replaced(replaced(text, "(?i)^true$", "1", engine), "(?i)^false$", "0", engine);
  if (!type.is(Kind::Decimal)) text = replaced(text, "^[+-]?$", "0", engine);
  const bool whole = type.is(Kind::Integer) || type.is(Kind::Bit);
  const std::string regex =
      whole ? R"(\d+)" : format(R"((?:\d+\.?\d*|\.\d+){})", type.is_approximate() ? R"((?:[eE][+-]?\d{1,3})?)" : "");
  const std::string number =
      within_range(matched(text, format("^[+-]?{}$", regex), engine), type.is(Kind::Bit) ? kFloat : type, engine);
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
  return format("CASE WHEN {} ~ '{}' THEN {} ELSE {} END", text.sql, plain, cast(text.sql, conversion.type, engine),
                general);
}

}  // namespace

std::string convert(const Operand& value, const Expression& conversion, const Engine& engine) {
  const Type& from = value.type;
  const Type& to = conversion.type;
  if (from.is(Kind::Null)) return cast("NULL", to, engine);
  if (to.is(Kind::Text)) return to_sized_text(value, conversion, engine);
  if (from.is(Kind::Text)) return from_text(value, conversion, engine);
  if (from.is_temporal() && to.is_temporal()) return from_timestamp(as_timestamp(value, engine), to, engine);
  std::string sql = from.is(Kind::Bit) ? cast(value.sql, kInt, engine) : value.sql;
  if (to.is_temporal()) {
    const std::string milliseconds = format("round({} * 86400000)", cast(sql, kFloat, engine));
    if (engine.trino()) return later_in_trino(kDayZero, cast(milliseconds, kBigInt));
    return spell(engine, {"({} + to_microseconds(CAST({} AS BIGINT) * 1000))", "({} + {} * INTERVAL '1 millisecond')"},
                 kDayZero, milliseconds);
  }
  if (from.is_temporal()) {
    sql = format("({} / {})", cast(elapsed(kDayZero, as_timestamp(value, engine), engine), kFloat, engine),
                 kMicrosecondsPerDay);
    if (to.is(Kind::Integer)) sql = format("floor({} + 0.5)", sql);
  } else if (to.is(Kind::Integer) && from.is_number() && !from.is(Kind::Integer) && !from.is(Kind::Money)) {
    sql = spell(engine, {"trunc({})", "trunc({})", "truncate({})"}, sql);
  }
  if (to.is(Kind::Bit)) return format("({} <> 0)", sql);
  if (!conversion.tolerant && to != kTinyInt) return cast(sql, to, engine);
  return format("coalesce({}, {})", within_range(sql, to, engine),
                failure(cast(sql, kText, engine), conversion, engine));
}

std::string as_timestamp(const Operand& moment, const Engine& engine) {
  if (!moment.type.is(Kind::Time)) return cast(moment.sql, kDateTime, engine);
  if (!engine.trino()) return format("(DATE '1900-01-01' + {})", moment.sql);
  return cast("'1900-01-01 ' || " + cast(moment.sql, kText, engine), kDateTime, engine);
}

/// Trino's own cast to a time loses a second before 1970.
std::string from_timestamp(std::string_view sql, const Type& type, const Engine& engine) {
  if (!engine.trino() || !type.is(Kind::Time)) return cast(sql, type, engine);
  return cast(format("substring({}, 12)", cast(sql, kText, engine)), type, engine);
}

/// Its `date_add` takes only 32 bits, and keeps the precision of the timestamp.
std::string later_in_trino(std::string_view timestamp, std::string_view milliseconds) {
  return format("date_add('millisecond', {1} % 86400000, date_add('day', {1} / 86400000, CAST({0} AS TIMESTAMP(6))))",
                timestamp, milliseconds);
}

std::string fraction_digits(std::string_view timestamp, int count) {
  return format("substring(CAST(CAST({} AS TIMESTAMP(6)) AS VARCHAR), -{})", timestamp, count);
}

}  // namespace ck::sql::spelling

namespace ck::sql {

std::string elapsed(std::string_view from, std::string_view to, const Engine& engine) {
  return spelling::spell(
      engine,
      {"(epoch_us({1}) - epoch_us({0}))", "CAST(extract(epoch FROM {1} - {0}) * 1000000 AS BIGINT)",
       "(date_diff('millisecond', date_trunc('millisecond', {0}), date_trunc('millisecond', {1})) * 1000 + "
       "CAST({3} AS BIGINT) - CAST({2} AS BIGINT))"},
      from, to, spelling::fraction_digits(from, 3), spelling::fraction_digits(to, 3));
}

}  // namespace ck::sql
