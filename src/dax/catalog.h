#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dax/function.h"
#include "dax/scalar.h"

namespace ck::dax {

/// A record with its signature read.
struct Function {
  std::string_view name;
  std::string_view category;
  std::string_view signature;
  std::string_view description;
  std::size_t least = 0;  ///< Arguments.
  std::size_t most = 0;
  std::vector<std::string_view> parameters;
  bool gives_table = false;
  DataType type = DataType::Null;
  // One of these is set.
  const ScalarRecord* rule = nullptr;
  ExpressionPtr (*bind)(Call&) = nullptr;
};

/// In the order of their names, and without the operators.
std::span<const Function> all_functions();
/// The name is in upper case. Null if there is none.
const Function* find_function(std::string_view name);

/// The tables of functions/core/.
namespace core {
using Records = std::span<const FunctionRecord>;
Records aggregates();
Records calculation();
Records information();
Records logic();
Records measures();
Records names();
Records rows();
Records summaries();
/// Any of the operators.
ExpressionPtr bind_operator(Call& call);
/// `IN`
ExpressionPtr bind_membership(Call& call);
/// `{1, 2}`
ExpressionPtr bind_constructor(Call& call);
/// `&&`, `||` and their functions.
ExpressionPtr bind_connective(Call& call);
}  // namespace core

}  // namespace ck::dax
