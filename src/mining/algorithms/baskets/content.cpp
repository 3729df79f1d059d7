#include <algorithm>

#include "base/text.h"
#include "mining/algorithms/baskets/rules.h"
#include "mining/algorithms/outcomes.h"
#include "mining/columns.h"

namespace ck::mining::baskets {
namespace {

/// `Helmet = Existing`, or `Basket(Helmet) = Existing` if there are several nested tables.
std::vector<std::string> item_captions(const Rules& rules, const Subject& subject) {
  const std::vector<std::size_t> tables = columns_with(subject.structure, subject.model, std::nullopt, Content::Table);
  std::vector<std::string> captions;
  for (const Fact& fact : rules.facts) {
    const Attribute& attribute = subject.attributes[fact.attribute];
    const bool key_suffices = tables.size() == 1 && attribute.column == tables.front();
    captions.push_back((key_suffices ? caption_of(attribute.key) : attribute.name) + " = " +
                       attribute.describe(fact.state));
  }
  return captions;
}

std::string range_of(std::string_view name, std::span<const double> numbers) {
  const auto [least, most] = numbers.empty() ? std::ranges::minmax_result<double>() : std::ranges::minmax(numbers);
  return ck::format("MIN_{0}={1}; MAX_{0}={2}", name, to_text(least), to_text(most));
}

std::string summary_of(const Rules& rules) {
  std::vector<double> supports;
  std::vector<double> sizes;
  for (const std::size_t itemset : rules.listed) {
    supports.push_back(rules.support(itemset));
    sizes.push_back(static_cast<double>(rules.itemsets[itemset].items.size()));
  }
  std::vector<double> confidences;
  std::vector<double> importances;
  for (const Rule& rule : rules.rules) {
    confidences.push_back(rules.confidence(rule));
    importances.push_back(rules.importance(rule));
  }
  return ck::format("Association Rules Model; ITEMSET_COUNT={}; RULE_COUNT={}; {}; {}; {}; {}", rules.listed.size(),
                    rules.rules.size(), range_of("SUPPORT", supports), range_of("ITEMSET_SIZE", sizes),
                    range_of("PROBABILITY", confidences), range_of("LIFT", importances));
}

}  // namespace

std::vector<Node> content_of(const Rules& rules, const Subject& subject) {
  const auto cases = static_cast<double>(rules.cases);
  const std::vector<std::string> captions = item_captions(rules, subject);
  const auto caption_of_itemset = [&](std::size_t itemset) {
    std::vector<Item> items = rules.itemsets[itemset].items;
    std::ranges::sort(items, {}, [&](Item item) { return rules.facts[item].attribute; });
    std::vector<std::string> parts;
    for (const Item item : items) parts.push_back(captions[item]);
    return join(parts, ", ");
  };
  const auto share_of_item = [&](Item item, double support, double total) {
    return state_share(subject.attributes[rules.facts[item].attribute], rules.facts[item].state, support, total);
  };
  const auto name_of_itemset = [](std::size_t itemset) { return ck::format("{}", itemset + 1); };

  std::vector<Node> nodes{
      {.name = "0", .caption = "Association Rules Model", .description = summary_of(rules), .support = cases}};
  const auto add = [&](int type, std::string name, const std::string& caption, double support,
                       double probability) -> Node& {
    return nodes.emplace_back(Node{.name = std::move(name),
                                   .parent = 0,
                                   .type = type,
                                   .caption = caption,
                                   .description = caption,
                                   .probability = probability,
                                   .marginal_probability = probability,
                                   .support = support,
                                   .is_member = true});
  };
  for (const std::size_t itemset : rules.listed) {
    const double support = rules.support(itemset);
    Node& node = add(7, name_of_itemset(itemset), caption_of_itemset(itemset), support, support / cases);
    node.score = node.probability;
    for (const Item item : rules.itemsets[itemset].items) {
      node.distribution.push_back(share_of_item(item, rules.support(item), cases));
      node.score /= rules.support(item) / cases;
    }
  }
  for (std::size_t number = rules.itemsets.size(); const Rule& rule : rules.rules) {
    Node& node = add(8, name_of_itemset(number++), caption_of_itemset(rule.left) + " -> " + captions[rule.right],
                     rules.support(rule.whole), rules.confidence(rule));
    node.attribute = subject.attributes[rules.facts[rule.right].attribute].name;
    node.score = rules.importance(rule);
    node.rule = ck::format(R"(<AssocRule support="{}" confidence="{}" antecedent="{}" consequent="{}"/>)",
                           rules.itemsets[rule.whole].support, node.probability, name_of_itemset(rule.left),
                           name_of_itemset(rule.right));
    node.distribution = {share_of_item(rule.right, node.support, rules.support(rule.left)),
                         {.value = name_of_itemset(rule.right), .value_type = 10}};
  }
  return nodes;
}

}  // namespace ck::mining::baskets
