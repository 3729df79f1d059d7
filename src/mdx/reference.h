#pragma once

// What the language offers, for the schema rowsets.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace ck::mdx {

/// One form of a function, property or method. Operators are left out.
struct FunctionInfo {
  struct Parameter {
    std::string name;
    bool optional = false;
    bool repeatable = false;
  };
  std::string name;
  std::string description;
  std::string category;  ///< `Set`, `Navigation`, `Statistical`, `Time`, `VBA`...
  std::string object;    ///< What a property or method applies to: `Member`, `Set`... Empty for a function.
  std::string result;    ///< `Value`, `Member`, `Tuple`, `Set`, `Level` or `Hierarchy`.
  std::vector<Parameter> parameters;
};
std::vector<FunctionInfo> list_functions();

/// The words that need brackets to be names.
std::span<const std::string_view> reserved_words();

struct PropertyInfo {
  std::string_view name;
  DataType type;  ///< `Null` if it varies.
};
std::span<const PropertyInfo> cell_properties();

}  // namespace ck::mdx
