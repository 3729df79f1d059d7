// What holds for every classifier.

#include "mining/supervised.h"

#include "base/xml.h"

namespace ck::mining {
namespace {

class Classifier : public testing::TestWithParam<const char*> {
 protected:
  /// `Copy` repeats `Signal`, and `Other` mostly repeats `Noise`.
  static Fixture echoes(int count) {
    Fixture fixture(GetParam());
    fixture.column("Noise", Content::Discrete, DataType::Integer);
    fixture.column("Signal", Content::Discrete, DataType::Integer);
    fixture.column("Copy", Content::Discrete, DataType::Integer, Usage::PredictOnly);
    fixture.column("Other", Content::Discrete, DataType::Integer, Usage::Predict);
    Dice dice(1);
    for (int i = 0; i < count; ++i) {
      const int noise = dice.below(2);
      const Value signal = dice.below(10) == 0 ? Value() : Value(dice.below(4));
      fixture.add({noise, signal, signal.is_null() ? 9 : signal, dice.below(10) == 0 ? 1 - noise : noise});
    }
    return fixture;
  }

  static Fixture baskets(Usage usage) {
    Fixture fixture(GetParam());
    fixture.column("Rides", Content::Discrete, DataType::Boolean, Usage::PredictOnly);
    fixture.table("Basket", usage);
    fixture.column("Item", Content::Key, DataType::Text, Usage::Key, kBasket);
    fixture.column("Pack", Content::Discrete, DataType::Integer, Usage::Input, kBasket);
    Dice dice(2);
    for (int i = 0; i < 1500; ++i) {
      const bool rides = dice.below(4) == 0;
      fixture.add({rides});
      if (rides) fixture.nest(kBasket, {"Bike", 1});
      if (dice.below(2) == 0) fixture.nest(kBasket, {"Cap", 1});
      if (rides && dice.below(10) > 0) fixture.nest(kBasket, {"Helmet", 1});
    }
    return fixture;
  }

  static Value answer(const Trained& trained, const Fixture& fixture, const Fixture::Row& row, std::string_view name) {
    return trained.value_of(outcomes_for(trained, fixture, row, name).front());
  }

  static constexpr std::size_t kBasket = 2;
};

TEST_P(Classifier, PredictsEachColumnWithoutItsOwnValue) {
  const Fixture fixture = echoes(1000);
  const auto trained = fixture.train();
  EXPECT_EQ(answer(*trained, fixture, {1, 2, 3, 0}, "Copy"), Value(2));
  EXPECT_EQ(answer(*trained, fixture, {1, 2, 3, 0}, "Other"), Value(1));
  EXPECT_EQ(answer(*trained, fixture, {1, {}, 3, 0}, "Copy"), Value(9));
  const std::vector<Outcome> outcomes = outcomes_for(*trained, fixture, {}, "Copy");
  EXPECT_EQ(outcomes.size(), 6);
  double sum = 0;
  for (const Outcome& outcome : outcomes) sum += outcome.probability;
  EXPECT_NEAR(sum, 1, 1e-12);
  EXPECT_EQ(trained->content().at(*outcomes.front().node).attribute, "Copy");
}

TEST_P(Classifier, KeepsTheMostTellingInputOfEachTarget) {
  Fixture fixture = echoes(1000);
  const auto trained = fixture.set("MAXIMUM_INPUT_ATTRIBUTES", "1").train();
  EXPECT_EQ(answer(*trained, fixture, {0, 3}, "Copy"), Value(3));
  EXPECT_EQ(answer(*trained, fixture, {0, 3}, "Other"), Value(0));
  EXPECT_EQ(outcomes_for(*trained, fixture, {1, 0}, "Other").front().probability,
            outcomes_for(*trained, fixture, {1, 3}, "Other").front().probability);
}

TEST_P(Classifier, AnswersForADroppedTargetFromItsShares) {
  Fixture fixture = echoes(1000);
  const auto trained = fixture.set("MAXIMUM_OUTPUT_ATTRIBUTES", "1").train();
  EXPECT_EQ(answer(*trained, fixture, {0, 3}, "Copy"), Value(3));
  EXPECT_NEAR(outcomes_for(*trained, fixture, {0, 3}, "Other").front().probability, 0.5, 0.05);
}

TEST_P(Classifier, LearnsFromNestedRows) {
  const Fixture fixture = baskets(Usage::Input);
  const auto trained = fixture.train();
  Fixture given = fixture.blank();
  given.add().nest(kBasket, {"Cap", 1}).add().nest(kBasket, {"Bike", 1}).nest(kBasket, {"Helmet", 1});
  const auto predictor = trained->predictor(given.cases(), Fixture::job());
  EXPECT_EQ(trained->value_of(predictor->histogram(0, 0).front()), Value(false));
  EXPECT_EQ(trained->value_of(predictor->histogram(1, 0).front()), Value(true));
}

TEST_P(Classifier, PredictsNestedRowsOrRefusesTo) {
  const Fixture fixture = baskets(Usage::Predict);
  if (!std::ranges::contains(algorithm_named(GetParam()).predicted, Content::Table)) {
    EXPECT_THAT(fixture.failure(), testing::HasSubstr("'Basket'"));
    return;
  }
  const auto trained = fixture.train();
  const std::vector<Outcome> rows =
      trained->predictor(fixture.blank().add().nest(kBasket, {"Bike", 1}).cases(), Fixture::job())->rows(0, kBasket);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(trained->value_of(rows.front()), Value("Helmet"));
  EXPECT_GT(rows.front().probability, 0.85);
  EXPECT_NEAR(probability_of(*trained, rows, "Cap"), 0.5, 0.1);
}

TEST_P(Classifier, LearnsFromOneCaseOrNoValues) {
  Fixture fixture = echoes(0);
  const auto trained = fixture.add({1, {}, 5}).train();
  EXPECT_EQ(answer(*trained, fixture, {7, 7}, "Copy"), Value(5));
  EXPECT_EQ(answer(*trained, fixture, {7, 7}, "Other"), Value());
  EXPECT_FALSE(trained->content().empty());
}

TEST_P(Classifier, HasWellFormedContent) {
  const Fixture fixture = echoes(500);
  const auto trained = fixture.train();
  std::set<std::string> names;
  for (const Node& node : trained->content()) {
    EXPECT_EQ(node.parent.has_value(), !names.empty());
    EXPECT_LE(node.parent.value_or(0) + 1, std::max<std::size_t>(names.size(), 1));
    EXPECT_TRUE(names.insert(node.name).second) << node.name;
    EXPECT_NO_THROW(xml::parse("<rule>" + node.rule + "</rule>"));
  }
}

TEST_P(Classifier, GivesTheSameBytesAgain) {
  const Fixture fixture = echoes(5000);
  EXPECT_TRUE(fixture.bytes() == fixture.bytes());
}

TEST_P(Classifier, StopsWhenCancelled) {
  const Fixture fixture = echoes(100);
  Job job;
  job.cancellation.cancel();
  EXPECT_THROW(Trained::train(fixture.structure, fixture.model, fixture.cases(), job), Error);
}

INSTANTIATE_TEST_SUITE_P(All, Classifier,
                         testing::Values("Microsoft_Naive_Bayes", "Microsoft_Decision_Trees",
                                         "Microsoft_Logistic_Regression", "Microsoft_Neural_Network"),
                         [](const auto& each) { return std::string(each.param); });

}  // namespace
}  // namespace ck::mining
