#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "mining/algorithms/supervised/problem.h"

namespace ck::mining::supervised {

/// Which cases go to the first of a node's two children.
struct Split {
  std::size_t attribute = 0;
  std::vector<Code> codes;   ///< Those that do, ascending. Of a continuous attribute, at most the missing one.
  double threshold = 0;      ///< Numbers below it do.
  bool saw_missing = false;  ///< Otherwise a case that lacks the attribute goes no further.

  auto members(this auto& self) { return std::tie(self.attribute, self.codes, self.threshold, self.saw_missing); }
};

struct TreeNode {
  std::vector<double> counts;  ///< By the target's code.
  double mean = 0;
  double variance = 0;
  std::size_t children = 0;  ///< The first of the two, which come later. 0 for a leaf.
  Split split;
  double score = 0;  ///< How much the split raises the score.

  auto members(this auto& self) {
    return std::tie(self.counts, self.mean, self.variance, self.children, self.split, self.score);
  }
};

using Tree = std::vector<TreeNode>;

Tree grow_tree(const Problem& problem);

}  // namespace ck::mining::supervised
