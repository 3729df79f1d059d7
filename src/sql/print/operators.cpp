#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sql/print/spelling.h"

namespace ck::sql::spelling {
namespace {

using Kind = Type::Kind;

/// An exact number without its point.
std::string units(const Operand& number, int more_places, const Engine& engine) {
  const std::string digits =
      number.type.scale == 0 ? number.sql : format("replace({}, '.', '')", cast(number.sql, kText, engine));
  return spell(engine, {"(CAST({} AS HUGEINT) * 1{})", "", "(CAST({} AS DECIMAL(38,0)) * DECIMAL '1{}')"}, digits,
               std::string(std::max(more_places, 0), '0'));
}

/// DuckDB would give NULL or infinity, and Trino infinity.
std::string nonzero(const Operand& divisor, const Operand& dividend, const Engine& engine) {
  if (divisor.literal != nullptr && divisor.literal->is_number() && to_text(*divisor.literal) != "0")
    return divisor.sql;
  return format("CASE WHEN {0} = 0 AND {1} IS NOT NULL THEN {2} ELSE {0} END", divisor.sql, dividend.sql,
                raised("'Division by zero.'", divisor.type, engine));
}

/// DuckDB divides decimals as doubles, and the others round. T-SQL cuts the exact quotient off at the result's scale.
std::string exact_quotient(const Operand& left, const Operand& right, const Type& result, const Engine& engine) {
  const int places = result.scale - left.type.scale + right.type.scale;
  const std::string quotient = engine.postgres()
                                   ? format("div({} * 1e{}, {})", left.sql, result.scale, right.sql)
                                   : cast(spell(engine, {"{0} // {1}", "", "({0} - {0} % {1}) / {1}"},
                                                units(left, places, engine), units(right, -places, engine)),
                                          decimal(Type::kMaxPrecision, 0), engine);
  const std::string step =
      cast(text_literal(Decimal{1, result.scale}.to_string()), decimal(Type::kMaxPrecision, result.scale), engine);
  return cast(format("{} * {}", quotient, step), result, engine);
}

std::string whole_arithmetic(char operation, std::string_view left, std::string_view right, const Engine& engine) {
  const std::string a = cast(left, kBigInt, engine);
  const std::string b = cast(right, kBigInt, engine);
  if (operation == '^') return spell(engine, {"xor({}, {})", "({} # {})", "bitwise_xor({}, {})"}, a, b);
  if (operation == '&') return spell(engine, {"({} & {})", "({} & {})", "bitwise_and({}, {})"}, a, b);
  if (operation == '|') return spell(engine, {"({} | {})", "({} | {})", "bitwise_or({}, {})"}, a, b);
  if (operation == '/') return spell(engine, {"({} // {})", "({} / {})", "({} / {})"}, a, b);
  return format("({} {} {})", a, operation, b);
}

std::string without_accents(std::string_view sql, const Engine& engine) {
  return spell(
      engine,
      {"strip_accents({})", R"(normalize(regexp_replace(normalize({}, NFD), '[\u0300-\u036f]', '', 'g'), NFC))",
       R"(normalize(regexp_replace(normalize({}, NFD), '[\x{{300}}-\x{{36f}}]', ''), NFC))"},
      sql);
}

/// In other languages, some letters with accents have places of their own.
void require_plain_alphabet(const Collation& collation) {
  if (collation.locale() == "en") return;
  fail(ErrorKind::Unsupported,
       "The SQL compares texts for their order, which Trino cannot do in the alphabet of the model's collation ({}).",
       collation.locale());
}

void append_regex_literal(char c, std::string& regex) {
  if (std::string_view(R"(\.+*?()|[]{}^$)").contains(c)) regex += '\\';
  regex += c;
}

}  // namespace

/// PostgreSQL has no function for it, but repeats text that is no integer. It would fail on a constant while planning,
/// even in a branch that no row takes, and `concat` is never constant.
std::string raised(std::string_view message, const Type& type, const Engine& engine) {
  return spell(engine,
               {"error({0})", "CAST(CAST(CAST(concat({0}) AS INTEGER) AS TEXT) AS {1})", "CAST(fail({0}) AS {1})"},
               message, type_name(type, engine));
}

std::string recased(std::string_view function, std::string_view sql, const Engine& engine) {
  return spell(engine, {"{0}({1})", R"(({0}({1} COLLATE {2}) COLLATE "default"))", "{0}({1})"}, function, sql,
               identifier(engine.letters));
}

std::string folded(std::string_view sql, const Engine& engine) {
  std::string result(sql);
  if (!engine.collation.case_sensitive()) result = recased("lower", result, engine);
  if (!engine.collation.accent_sensitive()) result = without_accents(result, engine);
  return result;
}

std::string equality_key(const Operand& value, const Engine& engine) {
  return value.type.is(Kind::Text) ? folded(format("rtrim({}, ' ')", cast(value.sql, kText, engine)), engine)
                                   : value.sql;
}

std::string order_key(const Operand& value, const Engine& engine) {
  if (value.type.undeclared) {
    fail(ErrorKind::Invalid,
         "The SQL orders by {}, whose type the model does not declare. Add its table to the data source view, or CAST "
         "it.",
         value.sql.substr(value.sql.find('.') + 1));
  }
  std::string key = equality_key(value, engine);
  if (!value.type.is(Kind::Text)) return key;
  if (engine.collation.binary()) return spell(engine, {"{}", R"(({} COLLATE "C"))", "{}"}, key);
  if (engine.duckdb()) return format("icu_sort_key({}, {})", key, text_literal(engine.collation.locale()));
  if (!engine.alphabet.empty()) return format("({} COLLATE {})", key, identifier(engine.alphabet));
  if (engine.trino()) require_plain_alphabet(engine.collation);
  return spell(engine, {"", R"((({} || chr(1) || {}) COLLATE "C"))", "({} || chr(1) || {})"},
               without_accents(recased("lower", key, engine), engine), key);
}

std::string arithmetic(char operation, const Operand& left, const Operand& right, const Type& result,
                       const Engine& engine) {
  if (result.is(Kind::Text)) return format("({} || {})", left.sql, right.sql);
  if (result.is(Kind::DateTime)) {
    if (!engine.trino()) return format("({} {} ({} - {}))", left.sql, operation, right.sql, kDayZero);
    return later_in_trino(left.sql, format("{}date_diff('millisecond', {}, {})", operation, kDayZero, right.sql));
  }
  const bool guarded =
      (operation == '/' || operation == '%') && (engine.duckdb() || (engine.trino() && result.is_approximate()));
  const Operand second = guarded ? Operand{nonzero(right, left, engine), right.type} : right;
  if (result.is_approximate()) return format("({} {} {})", left.sql, operation, second.sql);
  if (result.is(Kind::Bit))
    return format("({} <> 0)",
                  whole_arithmetic(operation, cast(left.sql, kInt, engine), cast(second.sql, kInt, engine), engine));
  if (result.is(Kind::Integer)) return whole_arithmetic(operation, left.sql, second.sql, engine);
  if (operation == '/') return exact_quotient(left, second, result, engine);
  // A column of PostgreSQL may have more places than its type says.
  const auto wide = [&](const Operand& number) {
    return spell(engine, {"CAST({0} AS DECIMAL(38,{1}))", "CAST({0} AS DECIMAL)", "CAST({0} AS DECIMAL(38,{1}))"},
                 number.sql, number.type.scale);
  };
  return cast(format("{} {} {}", wide(left), operation, wide(second)), result, engine);
}

std::string like_to_regex(std::string_view pattern, std::string_view escape) {
  std::string regex;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (!escape.empty() && pattern.substr(i).starts_with(escape) && i + escape.size() < pattern.size()) {
      i += escape.size();
      append_regex_literal(pattern[i], regex);
    } else if (pattern[i] == '%' || pattern[i] == '_') {
      regex += pattern[i] == '%' ? ".*" : ".";
    } else if (pattern[i] == '[') {
      const std::size_t close = pattern.find(']', i + 1);
      if (close == std::string_view::npos || close == i + 1) return "$.";  // Nothing matches a broken class.
      regex += pattern[i + 1] == '^' && close > i + 2 ? pattern.substr(i++, 2) : "[";
      while (++i < close) append_regex_literal(pattern[i], regex);
      regex += ']';
    } else {
      append_regex_literal(pattern[i], regex);
    }
  }
  return regex;
}

/// Trailing spaces count in the pattern, but the text may have more of them.
std::string like(std::span<const Operand> operands, const Engine& engine) {
  const auto is_text = [](const Operand& operand) { return operand.literal != nullptr && !operand.literal->is_null(); };
  const std::string text = folded(operands[0].sql, engine);
  if (std::ranges::all_of(operands.subspan(1), is_text)) {
    const std::string regex =
        like_to_regex(operands[1].literal->text(), operands.size() > 2 ? operands[2].literal->text() : "");
    return spell(engine, {"regexp_matches({}, {})", "({} ~ {})", "regexp_like({}, {})"}, text,
                 folded(regex_literal(format("(?s)^{} *$", regex), engine), engine));
  }
  const std::string given = folded(operands[1].sql, engine);
  const std::string pattern =
      format("CASE WHEN strpos({0}, '[') > 0 THEN {1} ELSE {0} END{2}", given,
             raised("'A computed LIKE pattern with brackets cannot be translated: ' || " + given, kText, engine),
             operands.size() > 2 ? " ESCAPE " + folded(operands[2].sql, engine)
             : engine.trino()    ? ""
                                 : " ESCAPE ''");
  return format("({0} LIKE {1} OR rtrim({0}, ' ') LIKE {1})", text, pattern);
}

/// In Trino, `$` also matches before a last line feed, and `&&` in a class intersects.
std::string regex_literal(std::string_view regex, const Engine& engine) {
  if (!engine.trino()) return text_literal(regex);
  std::string own;
  bool in_class = false;
  for (std::size_t i = 0; i < regex.size(); ++i) {
    const char c = regex[i];
    if (c == '[' || c == ']') in_class = c == '[';
    if (c == '\\') {
      own += regex.substr(i++, 2);
    } else {
      own += c == '&' ? R"(\&)" : c == '$' && !in_class ? R"(\z)" : regex.substr(i, 1);
    }
  }
  return text_literal(own);
}

std::string replaced(std::string_view sql, std::string_view regex, std::string_view with, const Engine& engine) {
  std::string replacement(with);
  if (engine.trino()) std::ranges::replace(replacement, '\\', '$');
  return format("regexp_replace({}, {}, '{}'{})", sql, regex_literal(regex, engine), replacement,
                engine.trino() ? "" : ", 'g'");
}

std::string repeated(std::string_view text, std::string_view count, const Engine& engine) {
  return spell(engine, {"repeat({0}, {1})", "repeat({0}, {1})", "replace(lpad('', greatest({1}, 0), ' '), ' ', {0})"},
               text, count);
}

}  // namespace ck::sql::spelling
