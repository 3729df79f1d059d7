#include "mining/algorithms/baskets/rules.h"

#include <algorithm>
#include <cmath>

#include "base/wording.h"

namespace ck::mining::baskets {
namespace {

constexpr std::size_t kMaxRules = 1'000'000;
/// Keeps 7% of 100 cases from coming to more than 7.
constexpr double kSlack = 1e-7;

void find_items(Rules& rules, const Training& training, std::size_t least_support) {
  for (std::size_t i = 0; i < training.attributes.size(); ++i) {
    const std::vector<std::size_t>& counts =
        rules.counts.emplace_back(count_states(training.attributes[i], training.data.values[i], rules.cases));
    for (State state = 1; state < counts.size(); ++state) {
      if (counts[state] >= least_support) rules.facts.emplace_back(i, state);
    }
  }
  std::ranges::stable_sort(rules.facts, {}, [&](const Fact& fact) { return rules.counts[fact.attribute][fact.state]; });
}

void derive_rules(Rules& rules, const Training& training) {
  const double least_confidence = training.number("MINIMUM_PROBABILITY");
  const double least_importance = training.number("MINIMUM_IMPORTANCE");
  const auto attribute_of = [&](Item item) -> const Attribute& {
    return training.attributes[rules.facts[item].attribute];
  };
  std::vector<Item> left;
  for (const std::size_t whole : rules.listed) {
    training.job.cancellation.poll();
    const std::vector<Item>& items = rules.itemsets[whole].items;
    for (const Item right : items) {
      if (items.size() == 1 || !attribute_of(right).is_predicted) continue;
      left = items;
      std::erase(left, right);
      if (!std::ranges::all_of(left, &Attribute::is_input, attribute_of)) continue;
      const Rule rule{rules.find(left), right, whole};
      if (rules.confidence(rule) >= least_confidence && rules.importance(rule) >= least_importance)
        rules.rules.push_back(rule);
    }
    if (rules.rules.size() > kMaxRules) {
      fail(ErrorKind::Limit,
           "The mining model '{}' has more than {} rules. Raise MINIMUM_PROBABILITY or MINIMUM_SUPPORT.",
           training.model.name, with_commas(kMaxRules));
    }
  }
  std::ranges::stable_sort(rules.rules, {}, &Rule::left);
}

}  // namespace

double Rules::importance(const Rule& rule) const {
  const double with = (support(rule.whole) + 1) / (support(rule.left) + 2);
  const double without =
      (support(rule.right) - support(rule.whole) + 1) / (static_cast<double>(cases) - support(rule.left) + 2);
  return std::log10(with / without);
}

std::size_t Rules::find(std::span<const Item> items) const {
  const auto found = std::ranges::partition_point(itemsets, [&](const Itemset& itemset) {
    if (itemset.items.size() != items.size()) return itemset.items.size() < items.size();
    return std::ranges::lexicographical_compare(itemset.items, items);
  });
  return found != itemsets.end() && std::ranges::equal(found->items, items) ? found - itemsets.begin()
                                                                            : itemsets.size();
}

CaseLists<Item> Rules::baskets_of(const Dataset& data) const {
  std::vector<std::vector<std::optional<Item>>> items(counts.size());
  for (Item item = 0; item < facts.size(); ++item) {
    const auto [attribute, state] = facts[item];
    items[attribute].resize(counts[attribute].size());
    items[attribute][state] = item;
  }
  CaseLists<Item> baskets(data.count, [&](const auto& add) {
    for (std::size_t attribute = 0; attribute < items.size(); ++attribute) {
      if (items[attribute].empty()) continue;
      for_each_state(data.values[attribute], [&](std::size_t index, State state) {
        if (const std::optional<Item> item = items[attribute][state]) add(index, *item);
      });
    }
  });
  for (std::size_t index = 0; index < baskets.size(); ++index) std::ranges::sort(baskets.edit(index));
  return baskets;
}

Rules find_rules(const Training& training) {
  Rules rules{.cases = training.data.count};
  const auto cases = static_cast<double>(rules.cases);
  const double least = training.number("MINIMUM_SUPPORT");
  const double most = training.number("MAXIMUM_SUPPORT");
  Search search{
      .least_support = static_cast<std::size_t>(std::max(1.0, std::ceil((least < 1 ? least * cases : least) - kSlack))),
      .largest_size = static_cast<std::size_t>(training.number("MAXIMUM_ITEMSET_SIZE")),
      .most_itemsets = static_cast<std::size_t>(training.number("MAXIMUM_ITEMSET_COUNT"))};
  find_items(rules, training, search.least_support);
  search.item_count = rules.facts.size();
  auto itemsets = frequent_itemsets(rules.baskets_of(training.data), search, training.job.cancellation);
  if (!itemsets) {
    fail(ErrorKind::Limit,
         "The mining model '{}' has more than {} itemsets with a support of {} or more. Raise MINIMUM_SUPPORT or "
         "MAXIMUM_ITEMSET_COUNT, or lower MAXIMUM_ITEMSET_SIZE.",
         training.model.name, with_commas(static_cast<std::int64_t>(search.most_itemsets)),
         count_of(search.least_support, "case"));
  }
  rules.itemsets = std::move(*itemsets);

  const auto least_size = static_cast<std::size_t>(training.number("MINIMUM_ITEMSET_SIZE"));
  const double most_support = (most <= 1 ? most * cases : most) + kSlack;
  for (std::size_t i = 0; i < rules.itemsets.size(); ++i) {
    if (rules.itemsets[i].items.size() >= least_size && rules.support(i) <= most_support) rules.listed.push_back(i);
  }
  derive_rules(rules, training);
  return rules;
}

}  // namespace ck::mining::baskets
