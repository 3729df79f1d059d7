#include "mining/supervised.h"

namespace ck::mining {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Fixture shoppers() {
  Fixture fixture("Microsoft_Naive_Bayes");
  fixture.column("Colour", Content::Discrete, DataType::Text);
  fixture.column("Size", Content::Discrete, DataType::Text);
  fixture.column("Buys", Content::Discrete, DataType::Text, Usage::Predict);
  fixture.add({"red", "S", "yes"}).add({"red", "L", "yes"}).add({"blue", "L", "yes"});
  fixture.add({"blue", "S", "no"}).add({"green", "S", "no"});
  return fixture;
}

TEST(NaiveBayes, MultipliesSmoothedShares) {
  const Fixture fixture = shoppers();
  const auto trained = fixture.train();
  const auto outcomes = outcomes_for(*trained, fixture, {"red", "S"}, "Buys");
  const double yes = 3.0 / 5 * (3.0 / 6) * (2.0 / 5);
  const double no = 2.0 / 5 * (1.0 / 5) * (3.0 / 4);
  EXPECT_NEAR(probability_of(*trained, outcomes, "yes"), yes / (yes + no), 1e-12);
  EXPECT_EQ(probability_of(*trained, outcomes, {}), 0);
}

TEST(NaiveBayes, LeavesOutWhatTrainingNeverSaw) {
  const Fixture fixture = shoppers();
  const auto trained = fixture.train();
  EXPECT_NEAR(probability_of(*trained, outcomes_for(*trained, fixture, {"pink"}, "Buys"), "yes"), 0.6, 1e-12);
}

TEST(NaiveBayes, CountsRareStatesAsMissing) {
  Fixture fixture = shoppers();
  fixture.set("MAXIMUM_STATES", "2");
  const auto trained = fixture.train();
  EXPECT_EQ(share_in(nodes_of_type(*trained, 26).at(0), "Colour", 1).support, 1);
  const double yes = 3.0 / 5 * (1.0 / 6);
  const double no = 2.0 / 5 * (2.0 / 5);
  EXPECT_NEAR(probability_of(*trained, outcomes_for(*trained, fixture, {"green"}, "Buys"), "no"), no / (yes + no),
              1e-12);
}

TEST(NaiveBayes, ListsTheInputsThatMatterWithTheirCounts) {
  Fixture fixture = shoppers().blank();
  for (int i = 0; i < 80; ++i)
    fixture.add({i % 2 == 0 ? "red" : "blue", i < 40 ? "S" : "L", i % 4 == 0 ? "yes" : "no"});
  const auto trained = fixture.train();
  EXPECT_THAT(captions_of_type(*trained, 10), ElementsAre("Buys -> Colour"));
  EXPECT_THAT(captions_of_type(*trained, 11),
              ElementsAre("Buys -> Colour = Missing", "Buys -> Colour = blue", "Buys -> Colour = red"));
  const Node red = nodes_of_type(*trained, 11).back();
  EXPECT_EQ(red.support, 40);
  EXPECT_EQ(red.distribution.back().value, Value("yes"));
  EXPECT_EQ(red.distribution.back().support, 20);
  EXPECT_EQ(red.distribution.back().probability, 0.5);

  fixture.set("MINIMUM_DEPENDENCY_PROBABILITY", "0");
  EXPECT_THAT(captions_of_type(*fixture.train(), 10), ElementsAre("Buys -> Colour", "Buys -> Size"));
}

TEST(NaiveBayes, RefusesAContinuousColumn) {
  Fixture fixture = shoppers().blank();
  fixture.column("Income", Content::Continuous, DataType::Double);
  EXPECT_THAT(fixture.add({"red", "S", "yes", 1.0}).failure(), HasSubstr("'Income'"));
}

}  // namespace
}  // namespace ck::mining
