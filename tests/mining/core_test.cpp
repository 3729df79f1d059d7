#include <limits>

#include "base/date.h"
#include "mining/archive.h"
#include "mining/buckets.h"
#include "mining/fixture.h"

namespace ck::mining {
namespace {

using enum Content;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Attribute> attributes_of(const Fixture& fixture) {
  return find_attributes(fixture.structure, fixture.model, fixture.cases(), Fixture::job());
}

Dataset encoded(const Fixture& fixture, const std::vector<Attribute>& attributes) {
  return encode(fixture.structure, fixture.model, attributes, fixture.cases(), Fixture::job());
}

TEST(Attributes, TextStatesFollowTheCollation) {
  Fixture fixture("Microsoft_Clustering");
  fixture.column("Colour", Discrete, DataType::Text);
  fixture.add({"red"}).add({"Blue"}).add({"RED"}).add();
  const std::vector<Attribute> attributes = attributes_of(fixture);
  EXPECT_THAT(attributes[0].states, ElementsAre(Value("Blue"), Value("red")));
  EXPECT_THAT(encoded(fixture, attributes).values[0].states, ElementsAre(2, 1, 2, kMissing));
  EXPECT_THAT(encoded(fixture.blank().add({"bLUE"}).add({"green"}), attributes).values[0].states,
              ElementsAre(1, kMissing));
  fixture.structure.collation = Collation::named("Latin1_General_CS_AS");
  EXPECT_EQ(attributes_of(fixture)[0].states.size(), 3);
}

TEST(Attributes, NumbersThatAreNotFiniteAreMissing) {
  Fixture fixture("Microsoft_Clustering");
  for (const Content content : {Discrete, Discretized, Continuous}) {
    fixture.column(std::string(to_string(content)), content, DataType::Double);
  }
  for (const double number : {0.0, -0.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    fixture.add({number, number, number});
  }
  const Dataset data = encoded(fixture, attributes_of(fixture));
  EXPECT_THAT(data.values[0].states, ElementsAre(1, 1, kMissing, kMissing));
  EXPECT_THAT(data.values[1].states, ElementsAre(1, 1, kMissing, kMissing));
  EXPECT_TRUE(std::isnan(data.values[2].numbers[3]));
}

TEST(Attributes, DatesHaveBuckets) {
  Fixture fixture("Microsoft_Clustering");
  fixture.structure.columns[fixture.column("Day", Discretized, DataType::DateTime)].buckets = 3;
  for (int day = 1; day <= 30; ++day) fixture.add({*from_civil({2024, 4, day})});
  const std::vector<Attribute> attributes = attributes_of(fixture);
  EXPECT_EQ(attributes[0].describe(1), "< 2024-04-11");
  EXPECT_EQ(attributes[0].describe(2), "2024-04-11 - 2024-04-21");
  EXPECT_EQ(attributes[0].describe(3), ">= 2024-04-21");
  EXPECT_EQ(attributes[0].states[1], Value(*from_civil({2024, 4, 16})));
  const Fixture others = fixture.blank().add({"1990-01-01"}).add({"2024-04-11"}).add({"2030-01-01"});
  EXPECT_THAT(encoded(others, attributes).values[0].states, ElementsAre(1, 2, 3));
}

TEST(Buckets, FollowTheirMethod) {
  EXPECT_THAT(bucket_edges({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, Discretization::Automatic, 0),
              ElementsAre(1, 3, 5, 7, 9, 10));
  EXPECT_THAT(bucket_edges({0, 0, 0, 0, 0, 0, 1, 2, 3, 4}, Discretization::EqualAreas, 3), ElementsAre(0, 1, 3, 4));
  EXPECT_THAT(bucket_edges({1, 2, 3, 4, 5, 6, 50, 51, 99}, Discretization::Clusters, 3), ElementsAre(1, 50, 99, 99));
  EXPECT_THAT(bucket_edges({7, 7, 8}, Discretization::Clusters, 5), ElementsAre(7, 8, 8));
}

TEST(Attributes, EachNestedKeyHasItsOwn) {
  Fixture fixture("Microsoft_Clustering");
  const std::size_t basket = fixture.table("Basket", Usage::Predict);
  fixture.column("Product", Key, DataType::Text, Usage::Key, basket);
  fixture.column("Quantity", Continuous, DataType::Integer, Usage::Input, basket);
  fixture.add().nest(basket, {"Helmet", 2}).nest(basket, {"Tire"}).add().add().nest(basket, {"helmet", 5});
  const std::vector<Attribute> attributes = attributes_of(fixture);
  ASSERT_EQ(attributes.size(), 4);
  EXPECT_EQ(attributes[0].name, "Basket(Helmet)");
  EXPECT_EQ(attributes[1].name, "Basket(Helmet).Quantity");
  EXPECT_TRUE(attributes[0].is_predicted && !attributes[1].is_predicted);
  const Dataset data = encoded(fixture, attributes);
  EXPECT_THAT(data.values[0].dense(3).states, ElementsAre(1, kMissing, 1));
  EXPECT_THAT(data.values[1].numbers, ElementsAre(2, 5));
  EXPECT_THAT(data.values[2].cases, ElementsAre(0));
  EXPECT_TRUE(std::isnan(data.values[3].dense(3).numbers[0]));

  const Cases not_given = Cases::of(2, std::vector<Column>(fixture.structure.columns.size()));
  EXPECT_TRUE(encode(fixture.structure, fixture.model, attributes, not_given, Fixture::job()).values[0].cases.empty());
}

TEST(Attributes, StepsAreInTheOrderOfTheirKey) {
  Fixture fixture("Microsoft_Sequence_Clustering");
  const std::size_t clicks = fixture.table("Clicks");
  fixture.column("Position", KeySequence, DataType::Integer, Usage::Key, clicks);
  fixture.column("Page", Discrete, DataType::Text, Usage::Input, clicks);
  fixture.add().nest(clicks, {2, "a"}).nest(clicks, {1, "b"}).nest(clicks, {3}).add().add().nest(clicks, {1, "c"});
  const Dataset data = encoded(fixture, attributes_of(fixture));
  EXPECT_THAT(data.steps, ElementsAre(2, 1, 3));
  EXPECT_THAT(data.step_ends, ElementsAre(2, 2, 3));
}

TEST(Attributes, TooManyAreRefused) {
  Fixture fixture("Microsoft_Clustering");
  fixture.column("Serial", Discrete, DataType::Integer);
  for (std::size_t i = 0; i <= kMaxStates; ++i) fixture.add({static_cast<std::int64_t>(i)});
  EXPECT_THAT(fixture.failure(),
              HasSubstr("'Serial' of the mining model 'Model' has more than 100,000 distinct values"));

  Fixture nested("Microsoft_Clustering");
  const std::size_t table = nested.table("Rows");
  nested.column("Key", Key, DataType::Integer, Usage::Key, table);
  nested.column("Value", Discrete, DataType::Integer, Usage::Input, table);
  nested.add();
  for (int i = 0; i < 2000; ++i) nested.nest(table, {i, i});
  EXPECT_THAT(nested.failure(), HasSubstr("more than 2,000,000 states"));
}

TEST(Archive, KeepsValues) {
  const std::vector<Value> values{{}, true, -5, 0.1, *Decimal::parse("1.25"), DateTime{-7}, "text"};
  Saver saver;
  saver(values);
  const std::string bytes = std::move(saver).finish();
  std::vector<Value> loaded;
  Loader loader(bytes);
  loader(loaded);
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_EQ(loaded.at(i).type(), values[i].type());
    EXPECT_EQ(to_text(loaded[i]), to_text(values[i]));
  }
}

TEST(Trained, ShowsTheNamesOfItsDefinition) {
  Fixture fixture("Microsoft_Clustering");
  const std::size_t colour = fixture.column("Colour", Discrete, DataType::Text);
  const std::string bytes = fixture.add({"red"}).bytes();
  fixture.model.columns[colour].name = "Hue";
  const Trained trained(fixture.structure, fixture.model, bytes);
  EXPECT_EQ(trained.content()[0].distribution[0].attribute, "Hue");
  EXPECT_THROW(Trained(fixture.structure, fixture.model, bytes.substr(0, bytes.size() / 2)), Error);
}

TEST(ModelChecks, NameTheCause) {
  Fixture fixture("Microsoft_Naive_Bayes");
  const std::size_t income = fixture.column("Income", Continuous, DataType::Double);
  const std::size_t buys = fixture.column("Buys", Discrete, DataType::Boolean);
  EXPECT_THAT(fixture.failure(), HasSubstr("'Income' of the mining model 'Model' has the content type Continuous"));
  EXPECT_THAT(fixture.failure(), HasSubstr("Discretize it"));
  fixture.structure.columns[income].content = Discretized;
  EXPECT_THAT(fixture.failure(), HasSubstr("no predictable column"));
  fixture.model.columns[buys].usage = Usage::Predict;
  EXPECT_THAT(fixture.failure(), HasSubstr("'Model' has no cases"));
  EXPECT_THAT(fixture.blank().set("SPEED", "1").failure(),
              HasSubstr("SPEED, which Microsoft_Naive_Bayes does not have"));
  EXPECT_THAT(fixture.blank().set("maximum_states", "-1").failure(), HasSubstr("must be a whole number from 0"));
  fixture.model.columns.erase(fixture.model.columns.begin());
  EXPECT_THAT(fixture.failure(), HasSubstr("no key column"));
  fixture.model.algorithm = "Magic";
  EXPECT_THAT(fixture.failure(), HasSubstr("Microsoft_Time_Series"));
}

TEST(ModelChecks, EveryDefaultIsWithinItsRange) {
  EXPECT_EQ(algorithms().size(), 9);
  for (const Algorithm& algorithm : algorithms()) {
    for (const Parameter& parameter : algorithm.parameters) {
      if (parameter.type == DataType::Text || parameter.otherwise.empty()) continue;
      EXPECT_NO_THROW(parameter_number({.algorithm = std::string(algorithm.name)}, parameter.name)) << parameter.name;
    }
  }
}

}  // namespace
}  // namespace ck::mining
