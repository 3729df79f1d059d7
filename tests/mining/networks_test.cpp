#include "mining/supervised.h"

namespace ck::mining {
namespace {

Fixture points(const char* algorithm, Content outcome) {
  Fixture fixture(algorithm);
  fixture.column("A", Content::Continuous, DataType::Double);
  fixture.column("B", Content::Continuous, DataType::Double);
  fixture.column("Y", outcome, outcome == Content::Discrete ? DataType::Boolean : DataType::Double, Usage::Predict);
  return fixture;
}

Fixture quadrants() {
  Fixture fixture = points("Microsoft_Neural_Network", Content::Discrete);
  Dice dice(1);
  for (int i = 0; i < 1000; ++i) {
    const double a = dice.normal();
    const double b = dice.normal();
    fixture.add({a, 500 + 100 * b, a * b > 0});
  }
  return fixture;
}

TEST(LogisticRegression, RecoversPlantedOdds) {
  Fixture fixture = points("Microsoft_Logistic_Regression", Content::Discrete);
  Dice dice(1);
  for (int i = 0; i < 10'000; ++i) {
    const double a = dice.normal();
    const double b = dice.normal();
    fixture.add({a, 50 + 10 * b, dice.uniform() < 1 / (1 + std::exp(-(0.5 + 2 * a - b)))});
  }
  const auto trained = fixture.train();
  EXPECT_TRUE(nodes_of_type(*trained, 22).empty());
  const std::vector<Node> inputs = nodes_of_type(*trained, 21);
  const std::vector<Node> outputs = nodes_of_type(*trained, 23);
  const auto odds = [&](std::string_view source) {
    return share_in(outputs.at(1), source, 7).value.real() - share_in(outputs.at(0), source, 7).value.real();
  };
  EXPECT_NEAR(odds(inputs.at(0).name), 2, 0.12);
  EXPECT_NEAR(odds(inputs.at(1).name), -1, 0.08);
  EXPECT_NEAR(odds(""), 0.5, 0.08);
}

TEST(LogisticRegression, GivesEachStateItsSharesOfThreeClasses) {
  Fixture fixture("Microsoft_Logistic_Regression");
  fixture.column("Group", Content::Discrete, DataType::Integer);
  fixture.column("Class", Content::Discrete, DataType::Text, Usage::Predict);
  // So many that the descent starts on a sample.
  for (int i = 0; i < 100'000; ++i)
    fixture.add({i / 10 % 2, i % 10 < 1 + i / 10 % 2 * 5 ? "a" : i % 10 < 8 ? "b" : "c"});
  const auto trained = fixture.set("SAMPLE_SIZE", "0").train();
  EXPECT_NEAR(probability_of(*trained, outcomes_for(*trained, fixture, {0}, "Class"), "b"), 0.7, 2e-3);
  EXPECT_NEAR(probability_of(*trained, outcomes_for(*trained, fixture, {1}, "Class"), "a"), 0.6, 2e-3);
}

TEST(LogisticRegression, FitsALineToANumber) {
  Fixture fixture = points("Microsoft_Logistic_Regression", Content::Continuous);
  Dice dice(2);
  for (int i = 0; i < 4000; ++i) {
    const double a = dice.normal();
    fixture.add({a, dice.normal(), 100 + 7 * a + 2 * dice.normal()});
  }
  const auto trained = fixture.train();
  const Outcome outcome = outcomes_for(*trained, fixture, {2, 0}, "Y").front();
  EXPECT_NEAR(outcome.number, 114, 0.25);
  EXPECT_NEAR(outcome.variance, 4, 0.3);
}

TEST(NeuralNetwork, LearnsWhatNoLineSeparates) {
  const Fixture fixture = quadrants();
  const auto trained = fixture.train();
  for (const int a : {-1, 1}) {
    for (const int b : {-1, 1}) {
      EXPECT_GT(probability_of(*trained, outcomes_for(*trained, fixture, {a, 500 + 100 * b}, "Y"), a == b), 0.9);
    }
  }
}

TEST(NeuralNetwork, LearnsACurve) {
  Fixture fixture = points("Microsoft_Neural_Network", Content::Continuous);
  for (int i = -500; i <= 500; ++i) fixture.add({i / 100.0, 0, i * i / 1e4});
  const auto trained = fixture.set("HIDDEN_NODE_RATIO", "10").set("HOLDOUT_PERCENTAGE", "0").train();
  for (const int a : {-4, 0, 3}) EXPECT_NEAR(outcomes_for(*trained, fixture, {a}, "Y").front().number, a * a, 0.5);
}

TEST(NeuralNetwork, HasContentFromWhichItsAnswersFollow) {
  const Fixture fixture = quadrants();
  const auto trained = fixture.train();
  std::map<std::string, double> levels{{"", 1}};
  std::vector<double> scores;
  for (const Node& node : trained->content()) {
    double sum = 0;
    for (const Share& share : node.distribution) {
      if (share.value_type == 7) sum += share.value.real() * levels.at(share.attribute);
    }
    if (node.type == 21) {
      const Share& usual = node.distribution.front();
      levels[node.name] = ((node.attribute == "A" ? 0.02 : 503) - usual.value.real()) / std::sqrt(usual.variance);
    }
    if (node.type == 22) levels[node.name] = std::max(sum, 0.0);
    if (node.type == 23) scores.push_back(sum);
  }
  EXPECT_NEAR(probability_of(*trained, outcomes_for(*trained, fixture, {0.02, 503}, "Y"), true),
              1 / (1 + std::exp(scores.at(0) - scores.at(1))), 1e-9);
}

TEST(NeuralNetwork, HeedsItsParameters) {
  Fixture fixture = quadrants();
  EXPECT_EQ(nodes_of_type(*fixture.set("HIDDEN_NODE_RATIO", "2").train(), 22).size(), 7);
  std::set<std::string> models{fixture.bytes()};
  for (const char* parameter : {"HOLDOUT_SEED", "HOLDOUT_PERCENTAGE", "SAMPLE_SIZE"}) {
    EXPECT_TRUE(models.insert(fixture.set(parameter, "50").bytes()).second) << parameter;
  }
  EXPECT_TRUE(nodes_of_type(*fixture.set("HIDDEN_NODE_RATIO", "0").train(), 22).empty());
}

TEST(NeuralNetwork, RefusesTooManyWeights) {
  Fixture fixture("Microsoft_Neural_Network");
  fixture.column("Name", Content::Discrete, DataType::Integer);
  fixture.column("Y", Content::Discrete, DataType::Integer, Usage::Predict);
  for (int i = 0; i < 2000; ++i) fixture.add({i, i});
  EXPECT_THAT(fixture.set("MAXIMUM_STATES", "0").failure(), testing::HasSubstr("Lower HIDDEN_NODE_RATIO"));
}

}  // namespace
}  // namespace ck::mining
