#include "mining/algorithms/supervised/tree.h"

#include <algorithm>
#include <cmath>

#include "mining/algorithms/supervised/splitter.h"

namespace ck::mining::supervised {
namespace {

/// Growth goes on through so many splits in a row that do not pay, since those beneath them may.
constexpr int kLookAhead = 6;
constexpr int kMostLevels = 64;

/// A node that may yet be split.
struct Bud {
  std::size_t node = 0;
  std::span<std::uint32_t> cases;
  int unpaid = 0;
  std::size_t firsts = 0;  ///< Once it is split, the cases of its first child.
};

double price_of_split(const Training& training) {
  double penalty = training.number("COMPLEXITY_PENALTY");
  if (penalty == 0) penalty = training.attributes.size() < 10 ? 0.5 : training.attributes.size() < 100 ? 0.9 : 0.99;
  return -std::log1p(-penalty);
}

/// Cuts off each subtree whose splits together gain less than they cost.
Tree prune(Tree grown, double price) {
  std::vector<double> worth(grown.size());
  for (std::size_t i = grown.size(); i-- > 0;) {
    const TreeNode& node = grown[i];
    if (node.children == 0) continue;
    worth[i] = std::max(0.0, node.score - price + worth[node.children] + worth[node.children + 1]);
    if (worth[i] == 0) grown[i] = {node.counts, node.mean, node.variance};
  }
  Tree tree;
  tree.push_back(std::move(grown.front()));
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (tree[i].children == 0) continue;
    const std::size_t children = std::exchange(tree[i].children, tree.size());
    tree.push_back(std::move(grown[children]));
    tree.push_back(std::move(grown[children + 1]));
  }
  return tree;
}

}  // namespace

Tree grow_tree(const Problem& problem) {
  const Splitter splitter(problem);
  const double price = price_of_split(problem.training);
  std::vector<std::uint32_t> cases = problem.cases();
  Tree tree(1);
  std::vector<Bud> level{{.cases = cases}};
  for (int depth = 1; !level.empty(); ++depth) {
    parallel_for(level.size(), [&](std::size_t, std::size_t index) {
      Bud& bud = level[index];
      TreeNode& node = tree[bud.node];
      node = splitter.describe(bud.cases);
      const std::optional<Splitter::Choice> choice =
          depth < kMostLevels ? splitter.choose(node, bud.cases) : std::nullopt;
      if (!choice) return;
      bud.unpaid = choice->gain > price ? 0 : bud.unpaid + 1;
      if (bud.unpaid > kLookAhead) return;
      node.split = splitter.split_of(*choice);
      node.score = choice->gain;
      bud.firsts = splitter.partition(*choice, bud.cases);
    });
    std::vector<Bud> next;
    for (const Bud& bud : level) {
      if (bud.firsts == 0) continue;
      tree[bud.node].children = tree.size();
      next.push_back({tree.size(), bud.cases.first(bud.firsts), bud.unpaid});
      next.push_back({tree.size() + 1, bud.cases.subspan(bud.firsts), bud.unpaid});
      tree.resize(tree.size() + 2);
    }
    level = std::move(next);
  }
  return prune(std::move(tree), price);
}

}  // namespace ck::mining::supervised
