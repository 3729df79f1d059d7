#pragma once

#include <vector>

#include "model/star.h"

namespace ck::semantic {

/// What a caller may see. A `Cube` is built for one view, so no look-up or scan can forget it.
struct SecurityView {
  /// A row of the dimension is allowed if it passes every rule, and a member is visible if an allowed row has it.
  /// On a parent attribute a rule allows the descendants too, and the ancestors stay visible.
  struct Rule {
    star::Field field;
    std::vector<star::Member> allowed;
    bool visual_totals = true;  ///< Otherwise totals still include what is hidden.
  };
  std::vector<Rule> rules;
  std::vector<std::uint32_t> hidden_measures;  ///< Positions in the whole cube's measures, ascending.
  bool of_roles = false;  ///< Then the texts of formulas, which may name what is hidden, are withheld too.
};

}  // namespace ck::semantic
