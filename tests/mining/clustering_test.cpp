#include "mining/planted.h"

namespace ck::mining {
namespace {

using enum Content;
using testing::HasSubstr;

/// Four groups of unequal size. Each has a corner of the plane, a favourite colour and a usual spending.
struct Customers : Fixture {
  explicit Customers(int count = 2000) : Fixture("Microsoft_Clustering") {
    column("X", Continuous, DataType::Double);
    column("Y", Continuous, DataType::Double);
    column("Colour", Discrete, DataType::Text, Usage::Predict);
    column("Spending", Continuous, DataType::Double, Usage::PredictOnly);
    Dice dice(1);
    for (int i = 0; i < count; ++i) {
      const int group = groups.emplace_back(std::min(dice.below(6), 3));
      const int row = group / 2;
      add({group % 2 * 8 + dice.normal(), 1000 * (row * 8 + dice.normal()),
           "c" + std::to_string(dice.uniform() < 0.9 ? group : dice.below(4)), 100 * group + dice.normal()});
    }
  }
  std::vector<int> groups;
};

TEST(Clustering, RecoversPlantedGroupsByEveryMethod) {
  Customers customers;
  for (const std::string method : {"1", "2", "3", "4"}) {
    for (const std::string count : {"4", "0"}) {
      customers.set("CLUSTERING_METHOD", method).set("CLUSTER_COUNT", count).set("SAMPLE_SIZE", "1000");
      const auto trained = customers.train();
      EXPECT_EQ(count_nodes(*trained, 5), 4) << method << " " << count;
      EXPECT_GT(recovery(*trained, customers, customers.groups), 0.98) << method << " " << count;
    }
  }
}

TEST(Clustering, RecoversGroupsFromNestedRows) {
  Fixture fixture("Microsoft_Clustering");
  const std::size_t basket = fixture.table("Basket", Usage::Predict);
  fixture.column("Product", Key, DataType::Integer, Usage::Key, basket);
  Dice dice(2);
  std::vector<int> groups;
  for (int i = 0; i < 900; ++i) {
    const int group = groups.emplace_back(dice.below(3));
    fixture.add();
    for (int product = 0; product < 30; ++product) {
      if (dice.uniform() < (product / 10 == group ? 0.6 : 0.03)) fixture.nest(basket, {product});
    }
  }
  const auto trained = fixture.set("CLUSTER_COUNT", "0").train();
  EXPECT_EQ(count_nodes(*trained, 5), 3);
  EXPECT_GT(recovery(*trained, fixture, groups), 0.98);
  const Cases cases = fixture.blank().add().nest(basket, {11}).nest(basket, {12}).nest(basket, {13}).cases();
  const std::vector<Outcome> rows = trained->predictor(cases, Fixture::job())->rows(0, basket);
  ASSERT_EQ(rows.size(), 30);
  for (std::size_t i = 0; i < 10; ++i) EXPECT_EQ(trained->value_of(rows[i]).integer() / 10, 1);
}

TEST(Clustering, PredictsThroughTheMixture) {
  Customers customers;
  const auto trained = customers.set("CLUSTER_COUNT", "4").train();
  const Cases cases =
      customers.blank().add({8.0, 0.0}).add({4.0, 0.0, "c0"}).add({4.0, 0.0, "c1"}).add({90.0, 0.0}).cases();
  const auto predictor = trained->predictor(cases, Fixture::job());
  const std::size_t colour = attribute_named(*trained, "Colour");
  const std::vector<Outcome> colours = predictor->histogram(0, colour);
  ASSERT_EQ(colours.size(), 5);
  EXPECT_EQ(trained->value_of(colours[0]), Value("c1"));
  EXPECT_NEAR(colours[0].probability, 0.925, 0.05);
  EXPECT_EQ(predictor->histogram(1, colour)[0].probability, predictor->histogram(2, colour)[0].probability);
  const Outcome spending = predictor->histogram(0, attribute_named(*trained, "Spending"))[0];
  EXPECT_NEAR(spending.number, 100, 1);
  EXPECT_EQ(predictor->nodes(0), std::vector{*spending.node});
  EXPECT_GT(predictor->likelihood(0, true), 0.5);
  EXPECT_LT(predictor->likelihood(3, true), 0.01);
  EXPECT_THROW(predictor->continuation(0, 1), Error);
}

TEST(Clustering, ContentCountsTheCasesOfEachCluster) {
  Customers customers;
  const auto trained = customers.set("CLUSTERING_METHOD", "4").train();
  const auto predictor = trained->predictor(customers.cases(), Fixture::job());
  std::vector<double> sizes(trained->content().size());
  for (std::size_t i = 0; i < customers.groups.size(); ++i) ++sizes[predictor->nodes(i).front()];
  ASSERT_EQ(sizes.size(), 11);
  EXPECT_EQ(trained->content()[0].support, 2000);
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    const Node& node = trained->content()[i];
    EXPECT_EQ(node.support, sizes[i]);
    EXPECT_EQ(node.caption, "Cluster " + std::to_string(i));
    EXPECT_TRUE(node.is_member);
    EXPECT_THAT(node.description, HasSubstr(" <= X <= "));
  }
}

TEST(Clustering, DissolvesSmallClusters) {
  Customers customers;
  const auto trained = customers.set("MINIMUM_SUPPORT", "250").train();
  EXPECT_GE(count_nodes(*trained, 5), 4);
  for (const Node& node : trained->content()) EXPECT_GE(node.support, 249.5);
}

TEST(Clustering, CopesWithHardlyAnyData) {
  Fixture fixture("Microsoft_Clustering");
  fixture.column("Same", Continuous, DataType::Double);
  fixture.column("Empty", Discrete, DataType::Text, Usage::Predict);
  fixture.column("Void", Continuous, DataType::Integer, Usage::Predict);
  for (int i = 0; i < 3; ++i) {
    const auto trained = fixture.add({1e300}).train();
    EXPECT_EQ(count_nodes(*trained, 5), 1);
    const auto predictor = trained->predictor(fixture.cases(), Fixture::job());
    for (const std::size_t attribute : {1, 2})
      EXPECT_TRUE(trained->value_of(predictor->histogram(0, attribute)[0]).is_null());
  }
  EXPECT_THAT(Fixture("Microsoft_Clustering").add().failure(), HasSubstr("no input column"));
}

TEST(Clustering, RepeatsAndCanBeCancelled) {
  Customers customers(9000);
  const std::string bytes = customers.bytes();
  EXPECT_EQ(customers.bytes(), bytes);
  EXPECT_NE(customers.set("CLUSTER_SEED", "7").bytes(), bytes);
  Job job;
  job.cancellation.cancel();
  EXPECT_THROW(Trained::train(customers.structure, customers.model, customers.cases(), job), Error);
}

}  // namespace
}  // namespace ck::mining
