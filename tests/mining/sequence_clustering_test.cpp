#include "mining/planted.h"

namespace ck::mining {
namespace {

using enum Content;
using testing::HasSubstr;

/// Three groups that visit the same seven pages equally often, but each with its own stride.
struct Visits : Fixture {
  Visits() : Fixture("Microsoft_Sequence_Clustering") {
    column("Device", Discrete, DataType::Integer, Usage::PredictOnly);
    clicks = table("Clicks", Usage::Predict);
    column("Position", KeySequence, DataType::Integer, Usage::Key, clicks);
    column("Page", Discrete, DataType::Integer, Usage::Predict, clicks);
    Dice dice(3);
    for (int i = 0; i < 1500; ++i) {
      const int group = groups.emplace_back(dice.below(3));
      add({group});
      for (int position = 0, page = dice.below(7), length = 6 + dice.below(8); position < length; ++position) {
        nest(clicks, {position, page});
        page = dice.uniform() < 0.8 ? (page + group + 1) % 7 : dice.below(7);
      }
    }
  }
  std::size_t clicks = 0;
  std::vector<int> groups;
};

TEST(SequenceClustering, RecoversPlantedChains) {
  Visits visits;
  for (const std::string count : {"3", "0"}) {
    const auto trained = visits.set("CLUSTER_COUNT", count).train();
    EXPECT_EQ(count_nodes(*trained, 5), 3);
    EXPECT_GT(recovery(*trained, visits, visits.groups), 0.98);
  }
  EXPECT_EQ(visits.bytes(), visits.bytes());
}

TEST(SequenceClustering, ContinuesASequence) {
  Visits visits;
  const auto trained = visits.set("CLUSTER_COUNT", "3").train();
  Fixture given = visits.blank();
  given.add().nest(visits.clicks, {1, 0}).nest(visits.clicks, {2, 2}).nest(visits.clicks, {3, 4}).add();
  const auto predictor = trained->predictor(given.cases(), Fixture::job());
  std::vector<Value> pages;
  for (const std::vector<Outcome>& step : predictor->continuation(0, 3)) {
    pages.push_back(trained->value_of(step[0]));
    EXPECT_NEAR(step[0].probability, 0.83, 0.06);
  }
  EXPECT_EQ(pages, (std::vector<Value>{6, 1, 3}));
  EXPECT_EQ(trained->value_of(predictor->rows(0, visits.clicks)[0]), Value(6));
  EXPECT_EQ(trained->value_of(predictor->histogram(0, 0)[0]), Value(1));
  EXPECT_NEAR(predictor->continuation(1, 1)[0][0].probability, 1.0 / 7, 0.03);
  EXPECT_THROW(predictor->continuation(0, 1'000'000), Error);
}

TEST(SequenceClustering, ContentCountsTransitions) {
  Fixture fixture = Visits().blank();
  for (const std::vector<int>& pages : {std::vector{1, 2, 1}, {1, 2}, {2, 3}, {}}) {
    fixture.add();
    for (int position = 0; const int page : pages) fixture.nest(2, {position++, page});
  }
  const auto trained = fixture.train();
  EXPECT_EQ(count_nodes(*trained, 5), 1);
  EXPECT_EQ(count_nodes(*trained, 13), 2);
  EXPECT_EQ(count_nodes(*trained, 14), 6);
  const auto supports = [&](std::size_t node) {
    std::vector<double> found;
    for (const Share& share : trained->content()[node].distribution) found.push_back(share.support);
    return found;
  };
  EXPECT_THAT(supports(2), testing::ElementsAre(1, 2, 1, 0));
  EXPECT_THAT(supports(3), testing::ElementsAre(1, 2));
  EXPECT_EQ(count_nodes(*fixture.set("MAXIMUM_SEQUENCE_STATES", "2").train(), 14), 4);
}

TEST(SequenceClustering, NeedsOneSequenceOfStates) {
  EXPECT_THAT(Fixture("Microsoft_Sequence_Clustering").failure(), HasSubstr("Key Sequence"));
  Fixture fixture = Visits().blank();
  fixture.structure.columns.back().content = Continuous;
  EXPECT_THAT(fixture.failure(), HasSubstr("'Page' of the mining model 'Model' has the content type Continuous"));
  fixture.structure.columns.back().content = Discrete;
  fixture.add();
  for (int page = 0; page < 2000; ++page) fixture.nest(2, {page, page});
  EXPECT_THAT(fixture.set("MAXIMUM_SEQUENCE_STATES", "0").failure(), HasSubstr("the limit is 2,000,000"));
}

}  // namespace
}  // namespace ck::mining
