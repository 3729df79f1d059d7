#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sql/tree.h"

namespace ck::sql {

/// What a T-SQL function takes and gives. The printer has a table of spellings under the same names.
struct Function {
  enum class Role : std::uint8_t { Scalar, Aggregate, Window };
  /// What an argument is converted to.
  enum class Parameter : std::uint8_t {
    Any,
    Text,
    Integer,
    Float,
    Number,  ///< Numbers stay as they are, and text becomes a float.
    Moment,  ///< Dates and times stay as they are, and the rest become `datetime`.
    Result,  ///< The type of the call.
    Common,  ///< The type that all such arguments have in common.
    Part,    ///< A word such as `year`, which the reader makes a text literal with the part's full name.
  };

  std::string_view name;
  std::vector<Parameter> parameters;
  Type (*result)(std::span<const Expression> arguments) = nullptr;
  std::size_t optional = 0;  ///< How many of the last parameters may be left out.
  bool repeats = false;      ///< Whether the last parameter may be given many times.
  Role role = Role::Scalar;
  Value (*constant)() = nullptr;  ///< Called once when binding, so that all parts of a table see one value.
};

std::span<const Function> functions();
/// Null if it is not known.
const Function* find_function(std::string_view name);
/// The full name of a date part in lower case, for any of its abbreviations. Empty if it is not known.
std::string_view find_date_part(std::string_view word);

}  // namespace ck::sql
