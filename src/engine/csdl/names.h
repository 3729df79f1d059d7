#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace ck::engine::csdl {

/// Gives out identifiers of CSDL that differ from each other in more than case.
class Scope {
 public:
  /// `_Total Sales` becomes `v_Total_Sales`, and the next time `v_Total_Sales2`.
  std::string add(std::string_view name);

 private:
  std::unordered_map<std::string, int> taken_;  ///< Folded, with the last number that was put after each.
};

}  // namespace ck::engine::csdl
