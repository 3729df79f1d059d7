#pragma once

// What Microsoft_Association_Rules learns. An item is a state of an attribute.

#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "mining/algorithms/baskets/itemsets.h"
#include "mining/learned.h"

namespace ck::mining::baskets {

struct Fact {
  std::size_t attribute = 0;
  State state = kMissing;

  auto members(this auto& self) { return std::tie(self.attribute, self.state); }
};

struct Rule {
  std::size_t left = 0;  ///< Among the itemsets.
  Item right = 0;
  std::size_t whole = 0;  ///< The itemset of both sides.

  auto members(this auto& self) { return std::tie(self.left, self.right, self.whole); }
};

/// The content is the root, the listed itemsets and the rules, in this order.
struct Rules {
  std::size_t cases = 0;
  std::vector<std::vector<std::size_t>> counts;  ///< By attribute and state.
  std::vector<Fact> facts;                       ///< By item. Only the frequent ones are items.
  std::vector<Itemset> itemsets;    ///< As `frequent_itemsets` gives them, so each item is at its own position.
  std::vector<std::size_t> listed;  ///< The itemsets that the parameters do not hide.
  std::vector<Rule> rules;          ///< By their left side.

  double support(std::size_t itemset) const { return static_cast<double>(itemsets[itemset].support); }
  double confidence(const Rule& rule) const { return support(rule.whole) / support(rule.left); }
  /// The decimal log of how much likelier the right side is with the left than without it.
  double importance(const Rule& rule) const;
  /// The position of a frequent itemset, or that of the end.
  std::size_t find(std::span<const Item> items) const;
  CaseLists<Item> baskets_of(const Dataset& data) const;
  std::size_t node_of_rule(std::size_t rule) const { return 1 + listed.size() + rule; }

  auto members(this auto& self) {
    return std::tie(self.cases, self.counts, self.facts, self.itemsets, self.listed, self.rules);
  }
};

Rules find_rules(const Training& training);
std::vector<Node> content_of(const Rules& rules, const Subject& subject);
std::unique_ptr<Predictor> predictor_of(const Rules& rules, const Subject& subject, const Dataset& data);

}  // namespace ck::mining::baskets
