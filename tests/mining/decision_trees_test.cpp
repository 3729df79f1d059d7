#include "base/xml.h"
#include "mining/supervised.h"

namespace ck::mining {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

Fixture customers() {
  Fixture fixture("Microsoft_Decision_Trees");
  fixture.column("Age", Content::Continuous, DataType::Integer);
  fixture.column("Region", Content::Discrete, DataType::Text);
  fixture.column("Buys", Content::Discrete, DataType::Boolean, Usage::Predict);
  return fixture;
}

/// Those under 40 buy if they are from two of five regions, but for some noise.
Fixture planted(double noise) {
  Fixture fixture = customers();
  Dice dice(1);
  for (int i = 0; i < 2000; ++i) {
    const int age = 20 + dice.below(60);
    const char region = static_cast<char>('A' + dice.below(5));
    fixture.add(
        {age, std::string(1, region), (age < 40 && (region == 'B' || region == 'E')) != (dice.uniform() < noise)});
  }
  return fixture;
}

std::vector<std::string> leaves_of(const Trained& trained) {
  std::vector<std::string> leaves;
  for (const Node& node : nodes_of_type(trained, 4)) leaves.push_back(node.description);
  return leaves;
}

TEST(DecisionTrees, FindThePlantedRuleByEachScore) {
  for (const char* method : {"1", "3", "4"}) {
    Fixture fixture = planted(0.02);
    fixture.set("SCORE_METHOD", method).set("COMPLEXITY_PENALTY", "0.99");
    EXPECT_THAT(leaves_of(*fixture.train()),
                UnorderedElementsAre("Age >= 40", "Age < 40 and Region in (B, E)", "Age < 40 and Region not in (B, E)"))
        << method;
  }
}

TEST(DecisionTrees, AnswerFromTheLeafOfTheCase) {
  Fixture fixture = customers();
  for (int i = 0; i < 100; ++i) fixture.add({30, i < 20 ? "R&D" : "Sales", i < 20});
  const auto trained = fixture.train();
  const auto predictor = trained->predictor(fixture.blank().add({30, "R&D"}).cases(), Fixture::job());
  const Outcome best = predictor->histogram(0, attribute_named(*trained, "Buys")).front();
  EXPECT_EQ(trained->value_of(best), Value(true));
  EXPECT_DOUBLE_EQ(best.probability, 20.2 / 21);
  EXPECT_EQ(best.support, 20);
  EXPECT_THAT(predictor->nodes(0), ElementsAre(*best.node));
  const Node& leaf = trained->content()[*best.node];
  EXPECT_TRUE(leaf.is_member);
  EXPECT_EQ(leaf.probability, 0.2);
  EXPECT_EQ(leaf.caption, "Region = R&D");
  EXPECT_EQ(*xml::parse(leaf.rule).attribute("value"), "R&D");
}

TEST(DecisionTrees, LookPastASplitThatGainsNothing) {
  Fixture fixture = customers();
  for (int i = 0; i < 200; ++i) fixture.add({i % 2, i % 4 < 2 ? "A" : "B", (i % 2 == 0) != (i % 4 < 2)});
  EXPECT_EQ(leaves_of(*fixture.train()).size(), 4);
}

TEST(DecisionTrees, DoNotFitNoise) {
  Fixture fixture = planted(0.5);
  EXPECT_LE(leaves_of(*fixture.train()).size(), 3);
}

TEST(DecisionTrees, HeedSupportAndPenalty) {
  Fixture fixture = planted(0);
  for (const char* support : {"400", "0.2"}) {
    const std::vector<Node> leaves = nodes_of_type(*fixture.set("MINIMUM_SUPPORT", support).train(), 4);
    EXPECT_FALSE(leaves.empty());
    for (const Node& leaf : leaves) EXPECT_GE(leaf.support, 400);
  }
  EXPECT_EQ(fixture.set("COMPLEXITY_PENALTY", "1").train()->content().size(), 2);
  EXPECT_THAT(fixture.set("SCORE_METHOD", "2").failure(), HasSubstr("1, 3 or 4"));
}

TEST(DecisionTrees, SendMissingNumbersWhereTheyFit) {
  const auto leaves = [](bool young, bool old, bool unknown) {
    Fixture fixture = customers();
    for (int i = 0; i < 30; ++i) fixture.add({39, "A", young}).add({40, "A", old}).add({{}, "A", unknown});
    const auto trained = fixture.train();
    EXPECT_EQ(trained->value_of(outcomes_for(*trained, fixture, {}, "Buys").front()), Value(unknown));
    EXPECT_EQ(trained->value_of(outcomes_for(*trained, fixture, {1}, "Buys").front()), Value(young));
    return leaves_of(*trained);
  };
  EXPECT_THAT(leaves(true, false, true), ElementsAre("Age < 40 or Missing", "Age >= 40"));
  EXPECT_THAT(leaves(true, false, false), ElementsAre("Age < 40", "Age >= 40 or Missing"));
  EXPECT_THAT(leaves(true, true, false), ElementsAre("Age = Missing", "Age not = Missing"));
}

TEST(DecisionTrees, StopWhereTheCaseCannotBeTested) {
  const Fixture fixture = planted(0);
  const auto trained = fixture.train();
  EXPECT_EQ(trained->content()[*outcomes_for(*trained, fixture, {25}, "Buys").front().node].description, "Age < 40");
}

TEST(DecisionTrees, FindStepsInANumberOverDates) {
  Fixture fixture("Microsoft_Decision_Trees");
  fixture.column("Day", Content::Continuous, DataType::DateTime);
  fixture.column("Price", Content::Continuous, DataType::Double, Usage::Predict);
  for (int i = 0; i < 400; ++i) {
    fixture.add({DateTime{i / 20 * std::int64_t{86'400'000'000}}, (i < 200 ? 1e9 : 1e9 + 50) + (i % 2 == 0 ? 2 : -2)});
  }
  const auto trained = fixture.train();
  EXPECT_EQ(nodes_of_type(*trained, 25).size(), 1);
  EXPECT_THAT(leaves_of(*trained), ElementsAre("Day < 1970-01-11", "Day >= 1970-01-11"));
  const Outcome later = outcomes_for(*trained, fixture, {"1980-01-01T00:00:00"}, "Price").front();
  EXPECT_NEAR(later.number, 1e9 + 50, 1e-6);
  EXPECT_NEAR(later.variance, 4, 1e-6);
}

}  // namespace
}  // namespace ck::mining
