#pragma once

// JSON as TMSL scripts have it, with the place of every value for error messages.

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/lexer.h"

namespace ck::json {

inline constexpr std::size_t kMaxBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxValues = 4'000'000;
inline constexpr int kMaxDepth = 100;

struct Value {
  enum class Kind : std::uint8_t { Null, Boolean, Number, String, Array, Object };
  Kind kind = Kind::Null;
  std::string name;             ///< If it is a member of an object.
  std::string text;             ///< Of a string; otherwise as written: `true`, `1.5`.
  std::vector<Value> children;  ///< Items or members, in their order.
  Position position;            ///< For a member, that of its name.

  /// Names ignore the case of A to Z. Null if the member is absent or `null`.
  const Value* find(std::string_view member) const;
  const Value& required(std::string_view member) const;
  /// Fails unless this is an object with no other members, suggesting the nearest name.
  void allow_only(std::initializer_list<std::string_view> members) const;

  // Each fails if the value is of another kind.
  const std::vector<Value>& members() const;
  const std::vector<Value>& items() const;
  const std::string& string() const;
  /// A string, or an array of lines.
  std::string lines() const;
  bool boolean() const;          ///< Also from `"true"`.
  std::int64_t integer() const;  ///< Also from `"12"`.
  /// The position of the string among `values`, ignoring case.
  std::size_t choice(std::initializer_list<std::string_view> values) const;

  /// Fails with "Line 3, column 7: <problem>."
  template <typename... Args>
  [[noreturn]] void reject(fmt::format_string<const Args&...> problem, const Args&... arguments) const {
    fail_with(ck::format(problem, arguments...));
  }
  [[noreturn]] void fail_with(const std::string& problem) const;

  Value& add(std::string member, Value value);
};

Value string(std::string text);
inline Value boolean(bool value) { return {.kind = Value::Kind::Boolean, .text = value ? "true" : "false"}; }
inline Value number(std::int64_t value) { return {.kind = Value::Kind::Number, .text = std::to_string(value)}; }
inline Value object() { return {.kind = Value::Kind::Object}; }
inline Value array() { return {.kind = Value::Kind::Array}; }

/// Whether the first thing after white space and comments is `{`.
bool is_json(std::string_view text);
/// Reads UTF-8. It also takes a byte order mark, comments, trailing commas, single quotes, bare names, and line breaks
/// in strings. A member that is given twice is an error. `start` is where the text stands in a larger one.
Value parse(std::string_view text, Position start = {});
/// For text that `write` made. It has no limit of size, so whatever was stored can be read.
Value parse_own(std::string_view text);
/// With `indented`, one member to a line.
std::string write(const Value& value, bool indented = true);

}  // namespace ck::json
