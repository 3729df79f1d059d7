#include "mining/algorithms/all.h"
#include "mining/algorithms/baskets/rules.h"

namespace ck::mining {
namespace {

struct LearnedRules final : Learned {
  void save(Saver& saver) const override { saver(rules); }
  std::vector<Node> content(const Subject& subject) const override { return baskets::content_of(rules, subject); }
  std::unique_ptr<Predictor> predictor(const Subject& subject, Dataset data) const override {
    return baskets::predictor_of(rules, subject, data);
  }

  baskets::Rules rules;
};

void check_sizes(const Structure&, const Model& model) {
  const double largest = parameter_number(model, "MAXIMUM_ITEMSET_SIZE");
  if (largest == 0 || parameter_number(model, "MINIMUM_ITEMSET_SIZE") <= largest) return;
  fail(ErrorKind::Invalid, "The MINIMUM_ITEMSET_SIZE of the mining model '{}' is above its MAXIMUM_ITEMSET_SIZE of {}.",
       model.name, largest);
}

std::unique_ptr<Learned> train(const Training& training) {
  auto learned = std::make_unique<LearnedRules>();
  learned->rules = baskets::find_rules(training);
  return learned;
}

std::unique_ptr<Learned> load(Loader& loader) {
  auto learned = std::make_unique<LearnedRules>();
  loader(learned->rules);
  return learned;
}

}  // namespace

Algorithm association_rules() {
  using enum Content;
  constexpr DataType kWhole = DataType::Integer;
  constexpr DataType kReal = DataType::Double;
  constexpr double kAny = 2'147'483'647;
  return {
      .name = "Microsoft_Association_Rules",
      .description = "Counts the items that occur together, and derives rules that predict one item from others.",
      .service_type = 4,
      .inputs = {Discrete, Discretized, Key, Table},
      .predicted = {Discrete, Discretized, Table},
      .makes_dimensions = true,
      .allows_drillthrough = true,
      .parameters =
          {
              {"MAXIMUM_ITEMSET_COUNT", kWhole, "200000", 1, 2'000'000, true,
               "Training fails if more itemsets are frequent."},
              {"MAXIMUM_ITEMSET_SIZE", kWhole, "3", 0, 500, true, "The most items in an itemset. 0 allows any number."},
              {"MAXIMUM_SUPPORT", kReal, "1", 0, kAny, true,
               "Commoner itemsets are left out. Up to 1 it is a share of the cases, and above that their number."},
              {"MINIMUM_IMPORTANCE", kReal, "-999999999", -kAny, kAny, true, "Less important rules are left out."},
              {"MINIMUM_ITEMSET_SIZE", kWhole, "1", 1, 500, true, "Smaller itemsets are left out."},
              {"MINIMUM_PROBABILITY", kReal, "0.4", 0, 1, true, "Less confident rules are left out."},
              {"MINIMUM_SUPPORT", kReal, "0.03", 0, kAny, true,
               "Rarer itemsets are left out. Below 1 it is a share of the cases, and otherwise their number."},
              {"OPTIMIZED_PREDICTION_COUNT", kWhole, "0", 0, kAny, false,
               "Sizes a cache of predictions. There is none."},
          },
      .check = check_sizes,
      .train = train,
      .load = load,
  };
}

}  // namespace ck::mining
