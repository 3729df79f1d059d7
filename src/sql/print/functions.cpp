#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/functions.h"
#include "sql/print/spelling.h"

namespace ck::sql::spelling {
namespace {

using Kind = Type::Kind;

struct Call {
  const Expression& node;
  std::span<const Operand> arguments;
  std::string_view over;
  const Engine& engine;
};

std::string argument(char form, const Operand& value, const Call& call) {
  switch (form) {
    case 'k': return equality_key(value, call.engine);
    case 'o': return order_key(value, call.engine);
    case 'f': return folded(value.sql, call.engine);
    case 't': return as_timestamp(value, call.engine);
    case 'n':
      return value.type.is(Kind::Integer) ? cast(value.sql, decimal(Type::kMaxPrecision, 0), call.engine) : value.sql;
    case 'l': {
      const std::string message = format("'{} was given the negative length ' || {} || '.'", call.node.function->name,
                                         cast(value.sql, kText, call.engine));
      return format("CASE WHEN {0} < 0 THEN {1} ELSE {0} END", value.sql, raised(message, kInt, call.engine));
    }
    default: return value.sql;
  }
}

/// Fills in a pattern. `@1` is the first argument, `@*` all of them, and `@+` all but the first. A letter before the
/// digit gives the argument's `k`ey for equality, its `o`rder key, its `f`olded text, or its value as a `t`imestamp, as
/// a `n`umber that stays exact, or as a `l`ength, which may not be negative. `@R` is the result type, `@F` that of a
/// float, `@D` any `DISTINCT`, `@W` any `OVER`, and `@/` divides whole numbers.
std::string expand(std::string_view pattern, const Call& call) {
  std::string sql;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '@') {
      sql += pattern[i];
      continue;
    }
    const char form = pattern[++i];
    if (form == 'R') {
      sql += type_name(call.node.type, call.engine);
    } else if (form == 'F') {
      sql += type_name(kFloat, call.engine);
    } else if (form == 'D') {
      sql += call.node.distinct ? "DISTINCT " : "";
    } else if (form == '/') {
      sql += Words{"//", "/", "/"}.of(call.engine);
    } else if (form == 'W') {
      sql += call.over;
    } else if (form == '*' || form == '+') {
      const auto listed = call.arguments.subspan(form == '+' ? 1 : 0);
      for (const Operand& value : listed) sql += (&value == listed.data() ? "" : ", ") + value.sql;
    } else {
      if (form >= 'a') ++i;
      sql += argument(form, call.arguments[pattern[i] - '1'], call);
    }
  }
  return sql;
}

const std::string& literal_text(const Call& call, std::size_t index) {
  const Value* literal = call.arguments[index].literal;
  if (literal == nullptr || literal->type() != DataType::Text) {
    fail(ErrorKind::Unsupported, "{} can be translated only with literal text as argument {}.",
         call.node.function->name, index + 1);
  }
  return literal->text();
}

/// A field of a timestamp, as DuckDB and PostgreSQL name it. Seconds are whole, and their parts may count from the
/// minute.
std::string field(std::string_view name, char argument, const Call& call) {
  const std::string moment = format("@t{}", argument);
  if (!call.engine.trino()) return format("CAST(floor(date_part('{}', {})) AS INTEGER)", name, moment);
  if (name == "microseconds") return cast(fraction_digits(moment, 6), kInt);
  return cast(format("{}({}){}", name == "milliseconds" ? "millisecond" : name, moment, name == "dow" ? " % 7" : ""),
              kInt);
}

struct DatePart {
  std::string_view name;
  std::string_view field;
  std::string_view interval;
  std::int64_t microseconds = 0;  ///< Of a part that always has the same length.

  std::string_view unit() const { return microseconds == 0 ? name : interval.substr(2); }
};

constexpr auto kDateParts = std::to_array<DatePart>({
    {"year", "year", "1 year"},
    {"quarter", "quarter", "3 months"},
    {"month", "month", "1 month"},
    {"dayofyear", "doy", "1 day", kMicrosecondsPerDay},
    {"day", "day", "1 day", kMicrosecondsPerDay},
    {"week", "", "7 days"},
    {"iso_week", "week", ""},
    {"weekday", "dow", "1 day", kMicrosecondsPerDay},
    {"hour", "hour", "1 hour", 3'600'000'000},
    {"minute", "minute", "1 minute", 60'000'000},
    {"second", "second", "1 second", 1'000'000},
    {"millisecond", "milliseconds", "1 millisecond", 1000},
    {"microsecond", "microseconds", "1 microsecond", 1},
});

const DatePart& part_of(const Call& call) {
  const DatePart& part = *std::ranges::find(kDateParts, literal_text(call, 0), &DatePart::name);
  if (part.interval.empty() && call.arguments.size() > 2) {
    fail(ErrorKind::Invalid, "{} does not take the date part {}.", call.node.function->name, part.name);
  }
  return part;
}

/// Weeks begin on Sunday, as in SQL Server's us_english.
std::string date_part(const Call& call) {
  const DatePart& part = part_of(call);
  if (part.name == "week")
    return expand(format("(({} + 12 - {}) @/ 7)", field("doy", '2', call), field("dow", '2', call)), call);
  std::string number = expand(field(part.field, '2', call), call);
  if (part.name == "weekday") return format("({} + 1)", number);
  return part.field.ends_with("seconds") ? format("({} % {})", number, 1'000'000 / part.microseconds) : number;
}

std::string year_month_or_day(const Call& call) {
  return expand(field(ascii_lower(call.node.function->name), '1', call), call);
}

std::string date_name(const Call& call) {
  const std::string_view part = part_of(call).name;
  if (part != "month" && part != "weekday") return cast(date_part(call), kText, call.engine);
  return format_value({expand("@t2", call), kDateTime}, part == "month" ? "MMMM" : "dddd", call.engine);
}

std::string date_add(const Call& call) {
  const DatePart& part = part_of(call);
  if (call.engine.trino() && part.microseconds == 1)
    fail(ErrorKind::Unsupported, "DATEADD with microseconds cannot be translated for Trino.");
  const std::string moment = call.engine.trino() ? format("date_add('{}', @2, @t3)", part.unit())
                                                 : format("@t3 + @2 * INTERVAL '{}'", part.interval);
  return from_timestamp(expand(moment, call), call.node.type, call.engine);
}

/// The number of the part's boundaries between two moments.
std::string date_diff(const Call& call) {
  const DatePart& part = part_of(call);
  const auto change = [&](std::string_view name) {
    return format("({} - {})", field(name, '3', call), field(name, '2', call));
  };
  if (part.name == "year") return expand(change("year"), call);
  if (part.name == "week") {
    const std::string_view days = call.engine.trino() ? "date_diff('day', CAST(@t2 AS DATE), CAST(@t3 AS DATE))"
                                                      : "CAST(@t3 AS DATE) - CAST(@t2 AS DATE)";
    return expand(format("(({} - {}) @/ 7)", days, change("dow")), call);
  }
  if (part.microseconds == 0)
    return expand(format("({} * {} + {})", change("year"), part.name == "month" ? 12 : 4, change(part.field)), call);
  if (part.microseconds == 1) return expand(elapsed("@t2", "@t3", call.engine), call);
  const std::string from = format("date_trunc('{}', @t2)", part.unit());
  const std::string to = format("date_trunc('{}', @t3)", part.unit());
  if (call.engine.trino()) return expand(format("date_diff('{}', {}, {})", part.unit(), from, to), call);
  return expand(format("({} @/ {})", elapsed(from, to, call.engine), part.microseconds), call);
}

std::string end_of_month(const Call& call) {
  constexpr std::string_view kByIntervals =
      "CAST(date_trunc('month', @t1) + ({} + 1) * INTERVAL '1 month' - INTERVAL '1 day' AS DATE)";
  return expand(
      spell(call.engine, {kByIntervals, kByIntervals, "last_day_of_month(date_add('month', {}, CAST(@t1 AS DATE)))"},
            call.arguments.size() > 1 ? "@2" : "0"),
      call);
}

std::string change_case(const Call& call) {
  return recased(ascii_lower(call.node.function->name), call.arguments[0].sql, call.engine);
}

std::string format_call(const Call& call) {
  if (call.arguments.size() > 2 && !equals_ignoring_case(literal_text(call, 2), "en-US")) {
    fail(ErrorKind::Unsupported, "FORMAT with the culture '{}' cannot be translated; only en-US can.",
         literal_text(call, 2));
  }
  return format_value(call.arguments[0], literal_text(call, 1), call.engine);
}

std::string pattern_index(const Call& call) {
  std::string_view pattern = literal_text(call, 0);
  const bool anywhere = pattern.starts_with('%');
  pattern.remove_prefix(anywhere ? 1 : 0);
  const std::string regex = format("(?s)^({}){} *$", anywhere ? ".*?" : "", like_to_regex(pattern, ""));
  return spell(call.engine,
               {"(length(regexp_extract({0}, {1}, 1)) + CAST(regexp_matches({0}, {1}) AS INTEGER))",
                "(coalesce(length(substring({0} FROM {1})), 0) + CAST({0} ~ {1} AS INTEGER))",
                "(coalesce(length(regexp_extract({0}, {1}, 1)), 0) + CAST(regexp_like({0}, {1}) AS INTEGER))"},
               expand("@f2", call), folded(regex_literal(regex, call.engine), call.engine));
}

/// Trino finds empty text between all characters, so it is replaced by itself.
std::string trino_replace(const Call& call) {
  const std::string_view with = "IF(@2 = '', substring(@3, 1, 0), @3)";
  if (call.engine.collation.case_sensitive()) return expand(format("replace(@1, @2, {})", with), call);
  const auto escaped = [](std::string_view text) {
    return format(R"(regexp_replace({}, '[\\.+*?()|\[\]{{}}^$]', '\\$0'))", text);
  };
  return expand(format("regexp_replace(@1, '(?i)' || {}, {})", escaped("@2"), escaped(with)), call);
}

std::string replace(const Call& call) {
  if (call.engine.trino()) return trino_replace(call);
  if (call.engine.collation.case_sensitive()) return expand("replace(@*)", call);
  const std::string regex = expand(
      format("CASE WHEN @2 = '' THEN '$.' ELSE {} END", Words{"regexp_escape(@2)", "'***=' || @2", ""}.of(call.engine)),
      call);
  return spell(call.engine,
               {"regexp_replace({0}, {1}, {2}, 'gi')",
                R"((regexp_replace({0} COLLATE {3}, {1} COLLATE {3}, {2} COLLATE {3}, 'gi') COLLATE "default"))", ""},
               call.arguments[0].sql, regex, expand(R"(replace(@3, '\', '\\'))", call),
               identifier(call.engine.letters));
}

std::string replicate(const Call& call) {
  const std::string& count = call.arguments.back().sql;
  const std::string text = call.arguments.size() > 1 ? call.arguments.front().sql : "' '";
  return format("CASE WHEN {} >= 0 THEN {} END", count, repeated(text, count, call.engine));
}

std::string_view truncation(const Call& call) { return call.engine.trino() ? "truncate" : "trunc"; }

std::string str(const Call& call) {
  // Places give way to the length first; then the number becomes asterisks.
  const std::string length = call.arguments.size() > 1 ? "@2" : "10";
  const auto fixed = [&](std::string_view number, std::string_view places) {
    return spell(call.engine,
                 {"printf('%.' || {1} || 'f', round({0}, {1}))", "CAST(round(CAST({0} AS DECIMAL), {1}) AS TEXT)",
                  "CASE WHEN {0} IS NOT NULL THEN format('%.' || CAST({1} AS VARCHAR) || 'f', round({0}, {1})) END"},
                 number, places);
  };
  const std::string text = fixed(
      "@1", format("CAST(greatest(0, least({}, 16, {} - 1 - length({}))) AS INTEGER)",
                   call.arguments.size() > 2 ? "@3" : "0", length, fixed(format("{}(@1)", truncation(call)), "0")));
  return expand(format("CASE WHEN length({0}) > {1} THEN {2} ELSE lpad({0}, {1}, ' ') END", text, length,
                       repeated("'*'", length, call.engine)),
                call);
}

/// Where the other engines fail, Trino gives infinity or NaN.
std::string finite(const std::string& number, const Call& call) {
  if (!call.engine.trino()) return number;
  const std::string message = format("'{} was given a number for which it has no result.'", call.node.function->name);
  return format("CASE WHEN NOT is_finite({0}) THEN {1} ELSE {0} END", number, raised(message, kFloat, call.engine));
}

std::string power(const Call& call) {
  return convert({finite(expand("pow(CAST(@1 AS @F), @2)", call), call), kFloat}, {.type = call.node.type},
                 call.engine);
}

/// PostgreSQL rounds a float only to a whole number, and a half to the even one. Trino cannot cut one off.
std::string round(const Call& call) {
  const bool scaled = !call.engine.duckdb() && call.node.type.is_approximate();
  const auto to_places = [&](std::string_view function, std::string_view half) {
    return scaled ? format("CAST(sign(@1) * floor(abs(@1) * pow(10, @2) + {}) / pow(10, @2) AS @R)", half)
                  : format("CAST({}(@n1, @2) AS @R)", function);
  };
  const std::string rounded = to_places("round", "0.5");
  if (call.arguments.size() == 2) return expand(rounded, call);
  return expand(format("CASE WHEN @3 = 0 THEN {} ELSE {} END", rounded, to_places(truncation(call), "0")), call);
}

/// PostgreSQL and Trino would add up `real` values as such.
std::string sum(const Call& call) {
  return expand(call.node.type.is_approximate() ? "sum(@DCAST(@1 AS @F))@W" : "CAST(sum(@D@1)@W AS @R)", call);
}

std::string average(const Call& call) {
  if (call.node.type.is_approximate()) return expand("avg(@DCAST(@1 AS @F))@W", call);
  const Operand count{expand("nullif(count(@D@1)@W, 0)", call), kBigInt};
  return arithmetic('/', {expand("sum(@D@1)@W", call), call.arguments[0].type}, count, call.node.type, call.engine);
}

/// Of texts that compare as equal, their bytes decide.
std::string extreme(const Call& call) {
  const std::string name = ascii_lower(call.node.function->name);
  if (!call.node.type.is(Kind::Text)) return expand(name + "(@1)@W", call);
  if (call.engine.trino()) return expand(name + "_by(@1, @o1 || chr(0) || @1)@W", call);
  if (call.engine.duckdb()) return expand("arg_" + name + "(@1, @o1 || ' ' || @1)@W", call);
  const bool by_bytes = call.engine.collation.binary() || call.engine.alphabet.empty();
  return expand(
      format("(({0}(CASE WHEN @1 IS NOT NULL THEN ARRAY[@o1, encode(convert_to(@1, 'UTF8'), 'hex') COLLATE {1}, "
             R"(@1 COLLATE {1}] END)@W)[3] COLLATE "default"))",
             name, identifier(by_bytes ? "C" : call.engine.alphabet)),
      call);
}

struct Spelling {
  std::string_view name;
  std::string_view pattern;
  std::size_t arguments = 0;  ///< If not 0, the entry is for calls with just so many.
  std::string (*write)(const Call& call) = nullptr;
};

constexpr Spelling written(std::string_view name, std::string (*write)(const Call&)) { return {name, "", 0, write}; }

constexpr auto kSpellings = std::to_array<Spelling>({
    {"ASCII", "ascii(nullif(@1, ''))"},
    {"CHAR", "CASE WHEN @1 BETWEEN 0 AND 255 THEN chr(@1) END"},
    {"CHARINDEX", "(strpos(@f2, @f1) * least(length(@1), 1))", 2},
    {"CHARINDEX",
     "CASE strpos(substring(@f2, greatest(@3, 1)), @f1) * least(length(@1), 1) WHEN 0 THEN 0 * @3 "
     "ELSE strpos(substring(@f2, greatest(@3, 1)), @f1) + CASE WHEN @3 < 1 THEN 0 ELSE @3 - 1 END END"},
    {"CONCAT", "concat(@*)"},
    {"CONCAT_WS", "concat_ws(coalesce(@1, ''), @+)"},
    written("FORMAT", format_call),
    {"LEFT", "left(@1, @l2)"},
    {"LEN", "length(rtrim(@1, ' '))"},
    written("LOWER", change_case),
    {"LTRIM", "ltrim(@1, ' ')"},
    {"NCHAR", "CASE WHEN @1 BETWEEN 0 AND 65535 THEN chr(@1) END"},
    written("PATINDEX", pattern_index),
    written("REPLACE", replace),
    written("REPLICATE", replicate),
    {"REVERSE", "reverse(@1)"},
    {"RIGHT", "right(@1, @l2)"},
    {"RTRIM", "rtrim(@1, ' ')"},
    written("SPACE", replicate),
    written("STR", str),
    {"STUFF",
     "CASE WHEN @2 BETWEEN 1 AND length(@1) AND @3 >= 0 THEN concat(left(@1, @2 - 1), @4, substring(@1, @2 + @3)) END"},
    {"SUBSTRING", "substring(@1, greatest(@2, 1), CASE WHEN @2 + @l3 < 1 THEN 0 ELSE @3 + @2 - greatest(@2, 1) END)"},
    {"TRIM", "trim(@1, ' ')"},
    {"UNICODE", "ascii(nullif(@1, ''))"},
    written("UPPER", change_case),

    {"CHOOSE", "CASE WHEN @1 > 0 THEN (ARRAY[@+])[@1] END"},
    {"COALESCE", "coalesce(@*)"},
    {"ISNULL", "coalesce(@*)"},
    {"NULLIF", "CASE WHEN @k1 = @k2 THEN NULL ELSE @1 END"},

    {"ABS", "abs(@1)"},
    {"CEILING", "CAST(ceil(@n1) AS @R)"},
    {"EXP", "exp(@1)"},
    {"FLOOR", "CAST(floor(@n1) AS @R)"},
    {"LOG", "ln(@1)", 1},
    {"LOG", "(ln(@1) / ln(@2))"},
    {"LOG10", "log10(@1)"},
    {"PI", "pi()"},
    written("POWER", power),
    written("ROUND", round),
    {"SIGN", "CAST(sign(@1) AS @R)"},
    {"SQRT", "sqrt(@1)"},
    {"SQUARE", "pow(@1, 2)"},

    written("DATEADD", date_add),
    written("DATEDIFF", date_diff),
    written("DATEDIFF_BIG", date_diff),
    {"DATEFROMPARTS", "make_date(@*)"},
    written("DATENAME", date_name),
    written("DATEPART", date_part),
    {"DATETIMEFROMPARTS", "make_timestamp(@1, @2, @3, @4, @5, @6 + @7 / 1000.0)"},
    written("DAY", year_month_or_day),
    written("EOMONTH", end_of_month),
    written("MONTH", year_month_or_day),
    written("YEAR", year_month_or_day),

    written("AVG", average),
    {"COUNT", "count(@D@k1)@W"},
    {"COUNT_BIG", "count(@D@k1)@W"},
    written("MAX", extreme),
    written("MIN", extreme),
    {"STDEV", "stddev_samp(@D@1)@W"},
    {"STDEVP", "stddev_pop(@D@1)@W"},
    written("SUM", sum),
    {"VAR", "var_samp(@D@1)@W"},
    {"VARP", "var_pop(@D@1)@W"},

    {"CUME_DIST", "cume_dist()@W"},
    {"DENSE_RANK", "dense_rank()@W"},
    {"FIRST_VALUE", "first_value(@1)@W"},
    {"LAG", "lag(@*)@W"},
    {"LAST_VALUE", "last_value(@1)@W"},
    {"LEAD", "lead(@*)@W"},
    {"NTILE", "ntile(@1)@W"},
    {"PERCENT_RANK", "percent_rank()@W"},
    {"RANK", "rank()@W"},
    {"ROW_NUMBER", "row_number()@W"},
});

/// Where Trino differs. Its `concat` gives null for a null, and its `repeat` an array.
constexpr auto kTrinoSpellings = std::to_array<Spelling>({
    {"ASCII", "codepoint(CAST(nullif(@1, '') AS VARCHAR(1)))"},
    {"CHOOSE", "CASE WHEN @1 > 0 THEN element_at(ARRAY[@+], @1) END"},
    {"CONCAT", "concat_ws('', @*)"},
    {"DATEFROMPARTS", "CAST(CAST(@1 AS VARCHAR) || '-' || CAST(@2 AS VARCHAR) || '-' || CAST(@3 AS VARCHAR) AS DATE)"},
    {"DATETIMEFROMPARTS",
     "date_add('millisecond', @7, CAST(CAST(@1 AS VARCHAR) || '-' || CAST(@2 AS VARCHAR) || '-' || CAST(@3 AS VARCHAR) "
     "|| ' ' || CAST(@4 AS VARCHAR) || ':' || CAST(@5 AS VARCHAR) || ':' || CAST(@6 AS VARCHAR) AS @R))"},
    {"LEFT", "substring(@1, 1, @l2)"},
    {"RIGHT", "reverse(substring(reverse(@1), 1, @l2))"},
    {"STUFF",
     "CASE WHEN @2 BETWEEN 1 AND length(@1) AND @3 >= 0 "
     "THEN concat_ws('', substring(@1, 1, @2 - 1), @4, substring(@1, @2 + @3)) END"},
    {"UNICODE", "codepoint(CAST(nullif(@1, '') AS VARCHAR(1)))"},
});

const Spelling* find_spelling(std::span<const Spelling> spellings, std::string_view name, std::size_t arguments) {
  const auto found = std::ranges::find_if(spellings, [&](const Spelling& entry) {
    return entry.name == name && (entry.arguments == 0 || entry.arguments == arguments);
  });
  return found == spellings.end() ? nullptr : &*found;
}

}  // namespace

std::string call(const Expression& node, std::span<const Operand> arguments, std::string_view over,
                 const Engine& engine) {
  const Spelling* spelling =
      engine.trino() ? find_spelling(kTrinoSpellings, node.function->name, arguments.size()) : nullptr;
  if (spelling == nullptr) spelling = find_spelling(kSpellings, node.function->name, arguments.size());
  check(spelling != nullptr, "every SQL function has a spelling");
  // Counts and positions are `bigint` in the tree, which few of the engines' functions take.
  std::vector<Operand> narrowed(arguments.begin(), arguments.end());
  const std::vector<Function::Parameter>& parameters = node.function->parameters;
  for (std::size_t i = 0; i < std::min(narrowed.size(), parameters.size()); ++i) {
    if (parameters[i] == Function::Parameter::Integer) narrowed[i].sql = cast(narrowed[i].sql, kInt, engine);
  }
  const Call context{node, narrowed, over, engine};
  if (spelling->write != nullptr) return spelling->write(context);
  const bool is_of_floats = node.function->role == Function::Role::Scalar && !parameters.empty() &&
                            parameters.front() == Function::Parameter::Float;
  return is_of_floats ? finite(expand(spelling->pattern, context), context) : expand(spelling->pattern, context);
}

}  // namespace ck::sql::spelling
