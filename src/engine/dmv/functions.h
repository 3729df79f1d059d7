#pragma once

#include <span>
#include <string_view>

#include "base/value.h"

namespace ck::engine::dmv {

using Arguments = std::span<const Value>;

/// A function or operator.
struct Function {
  static constexpr std::size_t kAny = SIZE_MAX;

  std::string_view name;
  std::size_t least = 0;  ///< Arguments.
  std::size_t most = 0;
  DataType type = DataType::Null;  ///< `Null` if it follows from the arguments.
  /// Null for `AND`, `OR` and `IIf`, which evaluate only the arguments that they need.
  Value (*apply)(Arguments) = nullptr;
  bool compares = false;  ///< Its first argument with the others.
};

std::span<const Function> functions();

/// Null is false. Fails on text that is not a truth value.
bool is_true(const Value& value);
/// Text as a value that can be compared with those of this type. Nothing if it spells none.
std::optional<Value> read_as(const std::string& text, DataType type);
/// Negative, zero or positive. As in Analysis Services, null is empty beside text, and 0 beside anything else.
int compare(const Value& left, const Value& right);

}  // namespace ck::engine::dmv
