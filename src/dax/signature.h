#pragma once

#include <string_view>
#include <vector>

namespace ck::dax {

struct Parameter {
  std::string_view name;
  bool is_optional = false;
  int repeat_group = 0;  ///< Those that repeat together share a number. 0 if it does not repeat.
};

/// Of a signature as in `FunctionRecord`.
std::vector<Parameter> read_parameters(std::string_view signature);

}  // namespace ck::dax
