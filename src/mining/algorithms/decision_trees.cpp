// Binary classification and regression trees: their answers and their content. supervised/tree.h grows them.

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "mining/algorithms/all.h"
#include "mining/algorithms/supervised/description.h"
#include "mining/algorithms/supervised/per_target.h"
#include "mining/algorithms/supervised/tree.h"
#include "mining/columns.h"

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kMostStates = 255;

struct Condition {
  std::string text;
  std::string rule;
  bool has_alternatives = false;
};

Condition state_condition(const Attribute& attribute, std::span<const State> states, bool holds) {
  std::vector<std::string> texts;
  std::vector<std::string> rules;
  for (const State state : states) {
    texts.push_back(attribute.describe(state));
    rules.push_back(state_predicate(attribute, state, holds));
  }
  Condition condition{.rule = compound_predicate(holds ? "or" : "and", rules)};
  if (attribute.kind == Attribute::Kind::Presence && !holds) {
    condition.text = ck::format("{} = {}", attribute.name, attribute.describe(1 - states.front()));
  } else if (states.size() == 1) {
    condition.text = ck::format("{} {} {}", attribute.name, holds ? "=" : "not =", texts.front());
  } else {
    condition.text = ck::format("{} {} ({})", attribute.name, holds ? "in" : "not in", join(texts, ", "));
  }
  return condition;
}

Condition condition_of(const Subject& subject, const Census& census, const Split& split, bool is_first) {
  const Attribute& attribute = subject.attributes[split.attribute];
  if (!attribute.is_continuous() || std::isinf(split.threshold)) {
    std::vector<State> states;
    for (const Code code : split.codes) states.push_back(census.summaries[split.attribute].states[code]);
    return state_condition(attribute, states, is_first);
  }
  const bool is_date = source_of(subject.structure, subject.model, attribute.column).type == DataType::DateTime;
  const Value bound = is_date ? value_from(split.threshold, DataType::DateTime) : split.threshold;
  Condition condition{
      ck::format("{} {} {}", attribute.name, is_first ? "<" : ">=", is_date ? caption_of(bound) : to_text(bound)),
      predicate(attribute, is_first ? "lessThan" : "greaterOrEqual", to_text(bound))};
  if (split.saw_missing && split.codes.empty() != is_first) {
    condition = {condition.text + " or Missing",
                 compound_predicate("or", std::array{condition.rule, state_predicate(attribute, kMissing)}), true};
  }
  return condition;
}

/// The lowest node that the case reaches.
std::size_t follow(const Tree& tree, const Case& given) {
  std::size_t at = 0;
  while (tree[at].children != 0) {
    const Split& split = tree[at].split;
    const bool is_continuous = given.is_continuous(split.attribute);
    const std::optional<double> number = is_continuous ? given.number(split.attribute) : std::nullopt;
    const Code code = is_continuous ? static_cast<Code>(number.has_value()) : given.code(split.attribute);
    if (code == 0 && !split.saw_missing) break;
    const bool is_first = number ? *number < split.threshold : std::ranges::binary_search(split.codes, code);
    at = tree[at].children + (is_first ? 0 : 1);
  }
  return at;
}

double support_of(const TreeNode& node) { return std::ranges::fold_left(node.counts, 0.0, std::plus()); }

class Trees final : public PerTarget<Tree> {
 public:
  explicit Trees(const Training& training) : PerTarget(training, kMostStates, grow_tree) { place_trees(); }
  explicit Trees(Loader& loader) : PerTarget(loader) { place_trees(); }

  Estimate estimate(std::size_t part, const Case& given) const override {
    const std::size_t at = follow(parts_[part], given);
    const TreeNode& node = parts_[part][at];
    Estimate estimate{.mean = node.mean, .variance = node.variance, .supports = node.counts, .node = roots_[part] + at};
    if (!given.is_continuous(targets_[part])) estimate.probabilities = probabilities(part, node);
    return estimate;
  }

  std::vector<Node> content(const Subject& subject) const override {
    std::vector<Node> nodes(roots_.back());
    nodes.front() = {.name = "0", .support = static_cast<double>(census_.count)};
    for (std::size_t part = 0; part < parts_.size(); ++part) describe(subject, part, nodes);
    return nodes;
  }

 private:
  void place_trees() {
    for (const Tree& tree : parts_) roots_.push_back(roots_.back() + tree.size());
  }

  /// As if the node had one more case, shared out as all cases are.
  std::vector<double> probabilities(std::size_t part, const TreeNode& node) const {
    std::vector<double> shares = census_.shares(targets_[part]);
    const double support = support_of(node);
    for (std::size_t code = 0; code < shares.size(); ++code)
      shares[code] = (node.counts[code] + shares[code]) / (support + 1);
    return shares;
  }

  void describe(const Subject& subject, std::size_t part, std::vector<Node>& nodes) const {
    const Tree& tree = parts_[part];
    const Attribute& target = subject.attributes[targets_[part]];
    const std::span<Node> own = std::span(nodes).subspan(roots_[part], tree.size());
    own.front() = {.name = ck::format("{:09x}", targets_[part]),
                   .parent = 0,
                   .type = target.is_continuous() ? 25 : 2,
                   .caption = "All",
                   .short_caption = "All",
                   .description = "All",
                   .marginal_probability = 1};
    std::vector<std::vector<Condition>> paths(tree.size());
    for (std::size_t at = 0; at < tree.size(); ++at) {
      const TreeNode& grown = tree[at];
      Node& node = own[at];
      node.attribute = target.name;
      node.support = support_of(grown);
      node.probability = node.support / own.front().support;
      node.score = grown.score;
      node.is_member = true;
      node.distribution =
          distribution_of(target, {census_.summaries[targets_[part]].states, grown.counts, grown.mean, grown.variance});
      if (!target.is_continuous()) {
        for (auto [share, probability] : std::views::zip(node.distribution, probabilities(part, grown))) {
          share.probability = probability;
        }
      }
      const std::vector<Condition> path = std::move(paths[at]);
      for (std::size_t side = 0; grown.children != 0 && side < 2; ++side) {
        const std::size_t child = grown.children + side;
        paths[child] = path;
        paths[child].push_back(condition_of(subject, census_, grown.split, side == 0));
        own[child] = node_at(paths[child]);
        own[child].name = ck::format("{}{:02x}", node.name, side);
        own[child].parent = roots_[part] + at;
        own[child].type = tree[child].children == 0 ? 4 : 3;
        own[child].marginal_probability = support_of(tree[child]) / node.support;
      }
    }
  }

  static Node node_at(const std::vector<Condition>& path) {
    std::vector<std::string> texts;
    std::vector<std::string> rules;
    for (const Condition& condition : path) {
      texts.push_back(condition.has_alternatives && path.size() > 1 ? ck::format("({})", condition.text)
                                                                    : condition.text);
      rules.push_back(condition.rule);
    }
    return {.caption = path.back().text,
            .short_caption = path.back().text,
            .description = join(texts, " and "),
            .rule = compound_predicate("and", rules),
            .marginal_rule = path.back().rule};
  }

  std::vector<std::size_t> roots_{1};  ///< Where each tree begins in the content, and where the last ends.
};

void check_score_method(const Structure&, const Model& model) {
  if (parameter_number(model, "SCORE_METHOD") != 2) return;
  fail(ErrorKind::Invalid, "The parameter SCORE_METHOD of the mining model '{}' is '2'. It must be 1, 3 or 4.",
       model.name);
}

}  // namespace
}  // namespace ck::mining::supervised

namespace ck::mining {

Algorithm decision_trees() {
  using namespace supervised;
  using enum Content;
  return {
      .name = "Microsoft_Decision_Trees",
      .description = "Predicts a state or a number by a tree of two-way tests on the inputs.",
      .service_type = 1,
      .inputs = {Discrete, Continuous, Discretized, Key, Table},
      .predicted = {Discrete, Continuous, Discretized, Table},
      .makes_dimensions = true,
      .allows_drillthrough = true,
      .parameters = {{"COMPLEXITY_PENALTY", DataType::Double, "0", 0, 1, true,
                      "Higher values give smaller trees. 0 means 0.5 for under 10 attributes, 0.9 for under 100, "
                      "and else 0.99."},
                     {"FORCE_REGRESSOR", DataType::Text, "", 0, 0, false,
                      "Has no effect: a leaf predicts its mean, and has no formula."},
                     kMaximumInputs,
                     kMaximumOutputs,
                     {"MINIMUM_SUPPORT", DataType::Double, "10", 0, kLargestInteger, true,
                      "The fewest cases in a leaf. Below 1, it is a fraction of all cases."},
                     {"SCORE_METHOD", DataType::Integer, "4", 1, 4, true,
                      "How a split of states is scored: 1 by entropy, 3 with the K2 prior, 4 with a uniform "
                      "Dirichlet prior."},
                     {"SPLIT_METHOD", DataType::Integer, "3", 1, 3, false, "Has no effect: every split is binary."}},
      .check = check_score_method,
      .train = [](const Training& training) -> std::unique_ptr<Learned> { return std::make_unique<Trees>(training); },
      .load = load_as<Trees>};
}

}  // namespace ck::mining
