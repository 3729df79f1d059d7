#include <bit>

#include "mining/planted.h"

namespace ck::mining {
namespace {

using enum Content;
using testing::HasSubstr;

constexpr int kProducts = 9;

std::string caption_of(unsigned mask) {
  std::string caption;
  for (int product = 0; product < kProducts; ++product) {
    if ((mask >> product & 1) != 0)
      caption += (caption.empty() ? "p" : ", p") + std::to_string(product) + " = Existing";
  }
  return caption;
}

struct Baskets : Fixture {
  Baskets() : Fixture("Microsoft_Association_Rules") {
    basket = table("Basket", Usage::Predict);
    column("Product", Key, DataType::Text, Usage::Key, basket);
  }
  Baskets& buy(unsigned mask) {
    masks.push_back(mask);
    add();
    for (int product = 0; product < 32; ++product) {
      if ((mask >> product & 1) != 0) nest(basket, {"p" + std::to_string(product)});
    }
    return *this;
  }
  /// Whoever buys product 0 mostly buys product 1.
  Baskets& shop(int count, std::uint64_t seed) {
    Dice dice(seed);
    for (int i = 0; i < count; ++i) {
      unsigned mask = 0;
      for (int product = 0; product < kProducts; ++product)
        mask |= dice.uniform() < 0.15 + 0.04 * product ? 1U << product : 0;
      buy((mask & 1) != 0 && dice.uniform() < 0.9 ? mask | 2 : mask);
    }
    return *this;
  }
  double support(unsigned mask) const {
    return static_cast<double>(std::ranges::count_if(masks, [&](unsigned bought) { return (bought & mask) == mask; }));
  }

  std::size_t basket = 0;
  std::vector<unsigned> masks;
};

TEST(AssociationRules, EqualABruteForceCount) {
  for (const int largest : {0, 1, 2, 3}) {
    Baskets baskets;
    baskets.shop(300, largest).set("MAXIMUM_ITEMSET_SIZE", std::to_string(largest));
    std::map<std::string, std::pair<double, double>> expected;
    for (unsigned mask = 1; mask < 1U << kProducts; ++mask) {
      const double support = baskets.support(mask);
      if (support < 9 || (largest > 0 && std::popcount(mask) > largest)) continue;
      expected[caption_of(mask)] = {support, support / 300};
      for (unsigned right = 1; right < mask; right <<= 1) {
        const double confidence = support / baskets.support(mask & ~right);
        if ((mask & right) == 0 || confidence < 0.4) continue;
        expected[caption_of(mask & ~right) + " -> " + caption_of(right)] = {support, confidence};
      }
    }
    const auto trained = baskets.train();
    std::map<std::string, std::pair<double, double>> found;
    for (const Node& node : trained->content()) {
      if (node.is_member) found[node.caption] = {node.support, node.probability};
    }
    EXPECT_EQ(found, expected);
    EXPECT_EQ(found.size() + 1, trained->content().size());
    EXPECT_EQ(baskets.bytes(), baskets.bytes());
  }
}

TEST(AssociationRules, RecommendByTheBestRule) {
  Baskets baskets;
  const auto trained = baskets.shop(1000, 5).train();
  const auto predictor = trained->predictor(Baskets().buy(1).buy(0).buy(3).cases(), Fixture::job());
  const Outcome best = predictor->rows(0, baskets.basket).front();
  EXPECT_EQ(trained->value_of(best), Value("p1"));
  EXPECT_EQ(best.probability, baskets.support(3) / baskets.support(1));
  const Node& rule = trained->content()[*best.node];
  EXPECT_EQ(rule.caption, "p0 = Existing -> p1 = Existing");
  EXPECT_NEAR(rule.score,
              std::log10(best.probability / ((baskets.support(2) - baskets.support(3)) / (1000 - baskets.support(1)))),
              0.01);
  const std::vector<Outcome> histogram = predictor->histogram(0, best.attribute);
  EXPECT_DOUBLE_EQ(histogram[0].probability + histogram[1].probability, 1);
  EXPECT_EQ(predictor->rows(1, baskets.basket).front().probability, baskets.support(256) / 1000);

  std::vector<std::string> captions;
  for (const std::size_t node : predictor->nodes(2)) captions.push_back(trained->content()[node].caption);
  EXPECT_THAT(captions, testing::UnorderedElementsAre(caption_of(1), caption_of(2), caption_of(3), rule.caption,
                                                      "p1 = Existing -> p0 = Existing"));
}

TEST(AssociationRules, PredictOnlyWhatIsPredictable) {
  Fixture fixture("Microsoft_Association_Rules");
  fixture.column("Sky", Discrete, DataType::Text);
  fixture.column("Coat", Discrete, DataType::Boolean, Usage::PredictOnly);
  fixture.add({"grey", true}).add({"grey", true}).add({"grey", false}).add({"blue", false});
  const auto trained = fixture.train();
  EXPECT_EQ(count_nodes(*trained, 8), 2);
  const Outcome best = trained->predictor(fixture.cases(), Fixture::job())->histogram(2, 1).front();
  EXPECT_EQ(trained->content()[*best.node].caption, "Sky = grey -> Coat = true");
}

TEST(AssociationRules, ParametersHideItemsets) {
  Baskets baskets;
  baskets.shop(500, 6).set("MINIMUM_ITEMSET_SIZE", "2").set("MAXIMUM_SUPPORT", "0.15").set("MINIMUM_SUPPORT", "30");
  const auto trained = baskets.set("MINIMUM_IMPORTANCE", "0.02").set("OPTIMIZED_PREDICTION_COUNT", "3").train();
  EXPECT_GT(count_nodes(*trained, 8), 0);
  for (const Node& node : std::span(trained->content()).subspan(1)) {
    EXPECT_TRUE(node.support >= 30 && node.support <= 75 && node.distribution.size() >= 2 && node.score >= 0.02);
  }
  EXPECT_THAT(check_model(baskets.structure, baskets.model), testing::ElementsAre(HasSubstr("has no effect")));
}

TEST(AssociationRules, RefuseTooManyItemsets) {
  EXPECT_THAT(Baskets().buy(~0U).set("MAXIMUM_ITEMSET_SIZE", "0").failure(), HasSubstr("more than 200,000 itemsets"));
  EXPECT_EQ(Baskets().buy(7).set("MAXIMUM_ITEMSET_COUNT", "7").failure(), "");
  EXPECT_THAT(Baskets().buy(7).set("MAXIMUM_ITEMSET_COUNT", "6").failure(), HasSubstr("Raise MINIMUM_SUPPORT"));
  EXPECT_EQ(Baskets().buy(0).train()->content().size(), 1);
}

}  // namespace
}  // namespace ck::mining
