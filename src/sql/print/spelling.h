#pragma once

// The pieces of the printer that work on SQL which is printed already. Each result can stand as an operand.
// PostgreSQL refuses an expression in which two explicit collations meet, so values have only the default one. Keys
// for ordering have another, and meet only each other.

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "sql/print/printer.h"
#include "sql/tree.h"

namespace ck::sql::spelling {

/// A printed value.
struct Operand {
  std::string sql;
  Type type;
  const Value* literal = nullptr;  ///< Set if it is one.
};

/// One thing in the words of each engine. Those of an engine that never gets there are empty.
struct Words {
  std::string_view duckdb;
  std::string_view postgres;
  std::string_view trino;

  std::string_view of(const Engine& engine) const {
    return engine.trino() ? trino : engine.postgres() ? postgres : duckdb;
  }
};

/// `format`, with the engine's words.
template <typename... Arguments>
std::string spell(const Engine& engine, const Words& words, const Arguments&... arguments) {
  const std::string_view text = words.of(engine);
  return ck::vformat({text.data(), text.size()}, fmt::make_format_args(arguments...));
}

// operators.cpp
/// Stands for a value of the type, but fails the query with the message, which is SQL.
std::string raised(std::string_view message, const Type& type, const Engine& engine);
/// Applies `lower` or `upper`.
std::string recased(std::string_view function, std::string_view sql, const Engine& engine);
/// Text that is the same for texts that the collation finds equal. Trailing spaces stay.
std::string folded(std::string_view sql, const Engine& engine);
/// What to compare, group or sort by in place of the value.
std::string equality_key(const Operand& value, const Engine& engine);
std::string order_key(const Operand& value, const Engine& engine);
std::string arithmetic(char operation, const Operand& left, const Operand& right, const Type& result,
                       const Engine& engine);
/// The operands are those of `Expression::Kind::Like`.
std::string like(std::span<const Operand> operands, const Engine& engine);
/// A `LIKE` pattern as a regular expression.
std::string like_to_regex(std::string_view pattern, std::string_view escape);
/// A regular expression, in which `$` is the very end, as a literal.
std::string regex_literal(std::string_view regex, const Engine& engine);
/// Replaces every match of a regular expression. In `with`, `\1` stands for a group.
std::string replaced(std::string_view sql, std::string_view regex, std::string_view with, const Engine& engine);
/// Empty if the count is negative.
std::string repeated(std::string_view text, std::string_view count, const Engine& engine);

// conversions.cpp
std::string convert(const Operand& value, const Expression& conversion, const Engine& engine);
std::string as_timestamp(const Operand& moment, const Engine& engine);
/// A timestamp as any type of moment.
std::string from_timestamp(std::string_view sql, const Type& type, const Engine& engine);
std::string later_in_trino(std::string_view timestamp, std::string_view milliseconds);
/// Trino has no function for microseconds. This is the last digits, as text, of a timestamp's six.
std::string fraction_digits(std::string_view timestamp, int count);

// formats.cpp
/// A value as `CONVERT` writes it.
std::string as_text(const Operand& value, std::optional<int> style, const Engine& engine);
/// `FORMAT`, in the en-US culture.
std::string format_value(const Operand& value, std::string_view pattern, const Engine& engine);
/// A date style of `CONVERT` as a pattern of `strftime`.
std::string date_pattern(int style, const Type& type);

// functions.cpp
/// `over` is the call's `OVER` clause, or empty.
std::string call(const Expression& node, std::span<const Operand> arguments, std::string_view over,
                 const Engine& engine);

/// Day zero of `datetime`.
inline constexpr std::string_view kDayZero = "TIMESTAMP '1900-01-01'";

}  // namespace ck::sql::spelling
