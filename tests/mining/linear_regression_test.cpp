#include "mining/supervised.h"

namespace ck::mining {
namespace {

Fixture plane() {
  Fixture fixture("Microsoft_Linear_Regression");
  fixture.column("A", Content::Continuous, DataType::Double);
  fixture.column("B", Content::Continuous, DataType::Double);
  fixture.column("Y", Content::Continuous, DataType::Double, Usage::Predict);
  return fixture;
}

double coefficient(const Node& formula, std::string_view name) { return share_in(formula, name, 7).value.real(); }

TEST(LinearRegression, AgreesWithTheTextbookFormula) {
  Fixture fixture = plane();
  fixture.add({1, 7, 1}).add({2, 7, 3}).add({3, 7, 2}).add({4, 7, 6}).add({9, 7});
  const auto trained = fixture.train();
  const Node formula = nodes_of_type(*trained, 25).at(0);
  EXPECT_NEAR(coefficient(formula, "A"), 1.4, 1e-12);
  EXPECT_NEAR(share_in(formula, "A", 9).value.real(), 2.5, 1e-12);
  EXPECT_NEAR(share_in(formula, "A", 8).value.real(), 2 * std::log(14 / 4.2), 1e-12);
  EXPECT_NEAR(share_in(formula, "", 11).value.real(), -0.5, 1e-12);
  const Outcome outcome = outcomes_for(*trained, fixture, {10}, "Y").front();
  EXPECT_NEAR(outcome.number, 13.5, 1e-12);
  EXPECT_NEAR(outcome.variance, 4.2 / 2, 1e-12);
  EXPECT_EQ(outcome.probability, 0.8);
}

TEST(LinearRegression, RecoversCoefficientsOfVeryDifferentScales) {
  Fixture fixture = plane();
  Dice dice(1);
  for (int i = 0; i < 3000; ++i) {
    const double a = 1e9 + dice.normal();
    const double b = 1e-6 * dice.normal();
    fixture.add({a, b, 3 * (a - 1e9) - 2e6 * b + 0.01 * dice.normal()});
  }
  const Node formula = nodes_of_type(*fixture.train(), 25).at(0);
  EXPECT_NEAR(coefficient(formula, "A"), 3, 1e-3);
  EXPECT_NEAR(coefficient(formula, "B"), -2e6, 1e3);
}

TEST(LinearRegression, SharesTheWeightOfCollinearInputs) {
  Fixture fixture = plane();
  for (int i = 0; i < 50; ++i) fixture.add({i * 0.1, i * 0.2 + 1, i * 0.4});
  const Node formula = nodes_of_type(*fixture.train(), 25).at(0);
  EXPECT_NEAR(coefficient(formula, "A"), 2, 1e-9);
  EXPECT_NEAR(coefficient(formula, "B"), 1, 1e-9);
}

TEST(LinearRegression, TakesTheMeanForAMissingInput) {
  Fixture fixture = plane();
  fixture.add({0, 0, 0}).add({4, 0, 8}).add({0, 1, 1}).add({4, 1, 9}).add({{}, 1, 5});
  const auto trained = fixture.train();
  EXPECT_NEAR(outcomes_for(*trained, fixture, {{}, 3}, "Y").front().number, 7, 1e-12);
}

TEST(LinearRegression, PricesNestedRows) {
  Fixture fixture = plane();
  const std::size_t basket = fixture.table("Basket");
  fixture.column("Item", Content::Key, DataType::Text, Usage::Key, basket);
  fixture.column("Count", Content::Continuous, DataType::Integer, Usage::Input, basket);
  Dice dice(2);
  for (int i = 0; i < 1500; ++i) {
    const int caps = dice.below(4);
    const int tyres = dice.below(3);
    fixture.add({0, 0, 9 * caps + (tyres > 0 ? 5 + 20 * tyres : 0)});
    if (caps > 0) fixture.nest(basket, {"Cap", caps});
    if (tyres > 0) fixture.nest(basket, {"Tyre", tyres});
  }
  const auto trained = fixture.train();
  const auto predictor = trained->predictor(fixture.blank().add().nest(basket, {"Tyre", 4}).cases(), Fixture::job());
  EXPECT_NEAR(predictor->histogram(0, attribute_named(*trained, "Y")).front().number, 85, 1e-9);
}

TEST(LinearRegression, RefusesWhatItCannotComputeWith) {
  Fixture fixture = plane();
  EXPECT_THAT(fixture.add({1e300, 0, 1}).add({-1e300, 1, 2}).failure(), testing::HasSubstr("'A' are too far apart"));
  fixture = plane();
  fixture.column("Colour", Content::Discrete, DataType::Text);
  EXPECT_THAT(fixture.add({1, 2, 3, "red"}).failure(), testing::HasSubstr("'Colour'"));
}

}  // namespace
}  // namespace ck::mining
