#include <algorithm>

#include "mining/algorithms/baskets/rules.h"
#include "mining/algorithms/outcomes.h"

namespace ck::mining::baskets {
namespace {

class RulePredictor final : public Predictor {
 public:
  RulePredictor(const Rules& rules, const Subject& subject, const Dataset& data)
      : rules_(rules), attributes_(subject.attributes), baskets_(rules.baskets_of(data)) {}

  /// The best rule gives one state its confidence. The others share the rest as they do among all cases.
  std::vector<Outcome> histogram(std::size_t index, std::size_t attribute) override {
    const Rule* rule = best_rules(index)[attribute];
    std::vector<Outcome> outcomes;
    for (State state = 0; state < attributes_[attribute].state_count(); ++state)
      outcomes.push_back(by_count(attribute, state));
    if (rule != nullptr) {
      const Outcome chosen = by_rule(*rule);
      const double others = 1 - outcomes[chosen.state].probability;
      for (Outcome& outcome : outcomes) {
        const double usual = outcome.probability;
        outcome.probability = others > 0 ? (1 - chosen.probability) * usual / others : 0;
        outcome.adjusted_probability = adjust_probability(outcome.probability, usual);
        outcome.support = outcome.probability * rules_.support(rule->left);
      }
      outcomes[chosen.state] = chosen;
    }
    sort_by_probability(outcomes);
    return outcomes;
  }

  std::vector<Outcome> rows(std::size_t index, std::size_t table) override {
    const std::vector<const Rule*> best = best_rules(index);
    std::vector<Outcome> outcomes;
    for (std::size_t attribute = 0; attribute < attributes_.size(); ++attribute) {
      if (attributes_[attribute].column != table) continue;
      outcomes.push_back(best[attribute] == nullptr ? by_count(attribute, 1) : by_rule(*best[attribute]));
    }
    sort_by_probability(outcomes);
    return outcomes;
  }

  std::vector<std::size_t> nodes(std::size_t index) override {
    const std::vector<std::size_t> itemsets = itemsets_of(index);
    std::vector<std::size_t> found;
    for (const std::size_t itemset : itemsets) {
      const auto listed = std::ranges::lower_bound(rules_.listed, itemset);
      if (listed != rules_.listed.end() && *listed == itemset) found.push_back(1 + (listed - rules_.listed.begin()));
    }
    for (const std::size_t itemset : itemsets) {
      for (const Rule& rule : rules_from(itemset)) {
        if (std::ranges::binary_search(baskets_[index], rule.right)) found.push_back(node_of(rule));
      }
    }
    return found;
  }

 private:
  std::size_t node_of(const Rule& rule) const { return rules_.node_of_rule(&rule - rules_.rules.data()); }
  std::span<const Rule> rules_from(std::size_t itemset) const {
    return std::ranges::equal_range(rules_.rules, itemset, {}, &Rule::left);
  }

  /// The frequent itemsets that the case has, in order.
  std::vector<std::size_t> itemsets_of(std::size_t index) const {
    const std::span<const Item> basket = baskets_[index];
    std::vector<std::size_t> found(basket.begin(), basket.end());
    std::vector<Item> items;
    for (std::size_t i = 0; i < found.size(); ++i) {
      items = rules_.itemsets[found[i]].items;
      if (items.size() == rules_.itemsets.back().items.size()) break;
      const auto later = std::ranges::upper_bound(basket, items.back());
      items.emplace_back();
      for (const Item item : std::span(later, basket.end())) {
        items.back() = item;
        if (const std::size_t longer = rules_.find(items); longer < rules_.itemsets.size()) found.push_back(longer);
      }
    }
    return found;
  }

  /// For each attribute, the most confident rule whose left side the case has, or null.
  std::vector<const Rule*> best_rules(std::size_t index) const {
    std::vector<const Rule*> best(attributes_.size());
    for (const std::size_t itemset : itemsets_of(index)) {
      for (const Rule& rule : rules_from(itemset)) {
        const Rule*& held = best[rules_.facts[rule.right].attribute];
        if (held == nullptr || rules_.confidence(rule) > rules_.confidence(*held)) held = &rule;
      }
    }
    return best;
  }

  Outcome by_count(std::size_t attribute, State state) const {
    const auto support = static_cast<double>(rules_.counts[attribute][state]);
    const double usual = support / static_cast<double>(rules_.cases);
    return {.attribute = attribute,
            .state = state,
            .probability = usual,
            .adjusted_probability = adjust_probability(usual, usual),
            .support = support};
  }

  Outcome by_rule(const Rule& rule) const {
    Outcome outcome = by_count(rules_.facts[rule.right].attribute, rules_.facts[rule.right].state);
    outcome.adjusted_probability = adjust_probability(rules_.confidence(rule), outcome.probability);
    outcome.probability = rules_.confidence(rule);
    outcome.support = rules_.support(rule.whole);
    outcome.node = node_of(rule);
    return outcome;
  }

  const Rules& rules_;
  std::span<const Attribute> attributes_;
  CaseLists<Item> baskets_;
};

}  // namespace

std::unique_ptr<Predictor> predictor_of(const Rules& rules, const Subject& subject, const Dataset& data) {
  return std::make_unique<RulePredictor>(rules, subject, data);
}

}  // namespace ck::mining::baskets
