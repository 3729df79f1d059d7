#include <cmath>

#include "dmx/fixture.h"
#include "dmx/functions.h"
#include "mining/algorithm.h"
#include "support/seeds.h"

namespace ck::dmx {
namespace {

class Prediction : public Dmx {
 protected:
  /// For the case 0 of `People`: a woman of 20 who earns 90 and has a bike.
  std::string first(std::string_view name, std::string_view columns) { return ask(on_first(name, columns)); }
  static std::string on_first(std::string_view name, std::string_view columns) {
    return ck::format("SELECT {} FROM {} NATURAL PREDICTION JOIN (SELECT TOP 1 * FROM People.CASES) AS t", columns,
                      name);
  }
  std::unique_ptr<mining::Predictor> predictor(std::string_view name) {
    return model(name)->predictor(host.cases(host.structures[0]), job);
  }
  static std::string list(std::initializer_list<Value> values) {
    std::vector<std::string> parts;
    for (const Value& value : values) parts.push_back(value.is_null() ? "-" : to_text(value));
    return join(parts, ",");
  }
};

TEST_F(Prediction, OfADiscreteColumn) {
  const std::vector<mining::Outcome> outcomes = predictor("Bayes")->histogram(0, 2);
  const mining::Outcome& best = outcomes[0];
  EXPECT_EQ(first("Bayes", "Buyer, Bayes.Buyer, Predict(Buyer, INCLUDE_NULL), t.Buyer, Bayes.Gender"), "1,1,1,0,F");
  EXPECT_EQ(
      first("Bayes", "PredictProbability(Buyer), PredictSupport(Predict(Buyer)), PredictAdjustedProbability(Buyer)"),
      list({best.probability, best.support, best.adjusted_probability}));
  EXPECT_EQ(first("Bayes",
                  "PredictProbability(Buyer, '0'), PredictProbability(Buyer, t.Buyer), "
                  "PredictProbability(Buyer, NULL), PredictProbability(Buyer, 7)"),
            list({outcomes[1].probability, outcomes[1].probability, outcomes[2].probability, {}}));
  EXPECT_EQ(names(on_first("Bayes", "Buyer, Predict(Buyer), PredictHistogram(Buyer) AS h")),
            "Buyer,Expression,h{Buyer,$SUPPORT,$PROBABILITY,$ADJUSTEDPROBABILITY,$VARIANCE,$STDEV}");
  EXPECT_EQ(first("Bayes", "(SELECT Buyer FROM PredictHistogram(Buyer))"), "{1; 0; -}");
  EXPECT_EQ(first("Bayes",
                  "(SELECT $Probability, PredictSupport(Buyer) FROM TopCount(PredictHistogram(Buyer), $Support, 1))"),
            "{" + list({best.probability, best.support}) + "}");
}

TEST_F(Prediction, OfADiscretizedColumn) {
  const mining::Attribute& age = model("Bayes")->attributes()[1];
  const std::vector<mining::Outcome> outcomes = predictor("Bayes")->histogram(0, 1);
  const mining::State state = outcomes[0].state;
  EXPECT_EQ(first("Bayes", "Age, RangeMin(Age), RangeMax(Predict(Age))"),
            list({age.states[state - 1], age.edges[state - 1], age.edges[state]}));
  EXPECT_EQ(first("Bayes", "PredictProbability(Age, 1000)"),
            list({std::ranges::find(outcomes, 3U, &mining::Outcome::state)->probability}));
}

TEST_F(Prediction, OfANumber) {
  const mining::Outcome best = predictor("Tree")->histogram(0, 1)[0];
  EXPECT_NEAR(best.number, 92, 0.1);
  EXPECT_EQ(first("Tree AS m", "m.Income, PredictVariance(m.Income), PredictStdev(Income), PredictNodeId(Tree.Income)"),
            list({best.number, best.variance, std::sqrt(best.variance), model("Tree")->content()[*best.node].name}));
  EXPECT_EQ(ask("SELECT Round(Income) FROM Tree"), "72");
}

TEST_F(Prediction, OfClusters) {
  const std::vector<mining::Membership> clusters = predictor("Groups")->clusters(0);
  const std::vector<mining::Node>& nodes = model("Groups")->content();
  parameters["other"] = nodes[clusters[1].node].caption;
  EXPECT_EQ(first("Groups", "Cluster(), ClusterProbability(), ClusterDistance(), ClusterProbability(@other)"),
            list({nodes[clusters[0].node].caption, clusters[0].probability, 1 - clusters[0].probability,
                  clusters[1].probability}));
  EXPECT_EQ(first("Groups", "PredictCaseLikelihood(), PredictCaseLikelihood(NONNORMALIZED)"),
            list({predictor("Groups")->likelihood(0, true), predictor("Groups")->likelihood(0, false)}));
  EXPECT_EQ(names(on_first("Groups", "Cluster(), PredictHistogram(Cluster())")),
            "$CLUSTER,Expression{$CLUSTER,$DISTANCE,$PROBABILITY}");
  EXPECT_EQ(first("Groups", "(SELECT $Cluster FROM PredictHistogram(Cluster()))"),
            ck::format("{{{}; {}}}", nodes[clusters[0].node].caption, nodes[clusters[1].node].caption));
  EXPECT_THAT(error(on_first("Groups", "ClusterProbability('x')")), HasSubstr("has no cluster 'x'"));
}

TEST_F(Prediction, OfNestedRows) {
  EXPECT_EQ(first("Rules", "Basket, Predict(Basket, 1), PredictAssociation(Basket, INPUT_ONLY)"),
            "{Helmet; Sock},{Helmet},{Bike}");
  EXPECT_EQ(first("Rules", "(SELECT Item FROM Predict(Basket, INCLUSIVE) ORDER BY Item)"), "{Bike; Helmet; Sock}");
  EXPECT_EQ(first("Rules", "Predict(Basket, INCLUSIVE, $Support, 1)"), "{Bike}");
  EXPECT_EQ(names(on_first("Rules", "Predict(Basket, INCLUDE_STATISTICS, INCLUDE_NODE_ID)")),
            "Expression{Item,$SUPPORT,$PROBABILITY,$ADJUSTEDPROBABILITY,$NODEID}");
  EXPECT_EQ(first("Rules", "(SELECT Round(PredictProbability(Item), 3), $Support FROM PredictAssociation(Basket, 1))"),
            "{0.667,40}");
  EXPECT_EQ(first("Amounts", "(SELECT Item, Quantity, PredictProbability(Quantity) > 0.5 FROM Predict(Basket, 1))"),
            "{Helmet,2,true}");
  EXPECT_EQ(ask("SELECT Predict(Basket) FROM Rules NATURAL PREDICTION JOIN "
                "(SELECT (SELECT 'sock' AS Item UNION SELECT 'Bike' UNION SELECT 'Kite' AS Item) AS Basket) AS t"),
            "{Helmet}");
}

TEST_F(Prediction, OfSequences) {
  const auto after = [&](std::string_view columns) {
    return ck::format(
        "SELECT {} FROM Paths NATURAL PREDICTION JOIN "
        "(SELECT (SELECT 2 AS Step, 'list' AS Page UNION SELECT 1, 'home') AS Clicks)",
        columns);
  };
  EXPECT_EQ(names(after("PredictSequence(Clicks)")), "Expression{$SEQUENCE,Step,Page}");
  EXPECT_EQ(ask(after("Clicks, Predict(Clicks, 2), PredictSequence(Clicks, 2, 3)")),
            "{1,-,cart},{1,-,cart; 2,-,home},{2,-,home; 3,-,list}");
  EXPECT_EQ(ask(after("(SELECT PredictProbability(Page) > 0.8, (SELECT TOP 1 Page FROM PredictHistogram(Page)) "
                      "FROM PredictSequence(Clicks, 2))")),
            "{true,{cart}; true,{home}}");
}

TEST_F(Prediction, OfTimeSeries) {
  const std::vector<mining::Forecast> west = model("Forecast")->forecast(1, 1, 3);
  const auto of_west = [&](std::string_view columns) {
    return ask(ck::format("SELECT {} FROM Forecast WHERE Region = 'west'", columns));
  };
  EXPECT_EQ(ask("SELECT FLATTENED Region, (SELECT $TIME FROM PredictTimeSeries(Amount, 2)) FROM Forecast"),
            "East,25; East,26; West,25; West,26");
  EXPECT_EQ(names("SELECT Predict(Amount, 2) FROM Forecast"), "Expression{$TIME,Amount}");
  EXPECT_EQ(of_west("Amount, PredictVariance(Amount)"), list({west[0].value, west[0].variance}));
  EXPECT_EQ(of_west("PredictTimeSeries(Amount)"), "{" + list({25, west[0].value}) + "}");
  EXPECT_EQ(of_west("(SELECT $TIME, Amount, PredictVariance(Amount), PredictStdev(Amount) "
                    "FROM PredictTimeSeries(Forecast.Amount, 3, 3))"),
            "{" + list({27, west[2].value, west[2].variance, std::sqrt(west[2].variance)}) + "}");
}

/// The sales of the East, with their months in a nested table.
class NestedSales : public MemoryHost {
 public:
  NestedSales() {
    using enum mining::Content;
    using mining::Usage;
    structures[1].columns = {{"r", "Region", Key},
                             {"h", "History", Table, DataType::Integer},
                             {"m", "Month", KeyTime, DataType::Integer, 1},
                             {"a", "Amount", Continuous, DataType::Double, 1}};
    structures[1].models[0].columns = {{"r", "Region", 0, Usage::Key},
                                       {"h", "History", 1},
                                       {"m", "Month", 2, Usage::Key, 1},
                                       {"a", "Amount", 3, Usage::Predict, 1}};
  }

  mining::Cases cases(const mining::Structure&) const override {
    std::vector<Column> columns = {{DataType::Text}, {.integers = {24}}, {}, {DataType::Double}};
    columns[0].append("East");
    for (int month = 1; month <= 24; ++month) {
      columns[2].append(month);
      columns[3].append(10.0 * month);
    }
    return mining::Cases::of(1, std::move(columns));
  }
};

TEST_F(Prediction, OfTimeSeriesInANestedTable) {
  const Answer all = run_query(
      "SELECT Region, (SELECT $TIME, Round(Amount) FROM PredictTimeSeries(History, 2)), "
      "(SELECT (SELECT $TIME FROM PredictTimeSeries(Amount)) FROM History), "
      "Round(Predict(History.Amount)) FROM Forecast",
      NestedSales(), {}, 0, job);
  EXPECT_EQ(show(all, all.headings, all.rows), "East,{25,250; 26,260},{{25}},250");
}

TEST_F(Prediction, JoinsASourceQuery) {
  EXPECT_EQ(ask("SELECT t.Name, Buyer FROM Bayes PREDICTION JOIN OPENQUERY(Source, 'prospects') AS t "
                "ON Bayes.Gender = t.Sex AND t.Years = Bayes.Age WHERE Name <> 'Cy' "
                "ORDER BY PredictProbability(Buyer, 0) DESC"),
            "bob,0; Ann,1");
  EXPECT_EQ(names("SELECT t.*, * FROM Tree PREDICTION JOIN OPENQUERY(Source, 'prospects') t ON Gender = UCase(Sex)"),
            "Name,Sex,Years,Income,Name1,Sex1,Years1");
  EXPECT_EQ(ask("SELECT Name, Predict(Basket, INPUT_ONLY), (SELECT Product FROM t.Bought) FROM Rules PREDICTION JOIN "
                "SHAPE {OPENQUERY(Source, 'prospects')} APPEND ({OPENQUERY(Source, 'orders')} RELATE Name TO Owner) "
                "AS Bought AS t ON Rules.Basket.Item = t.Bought.Product"),
            "Ann,{Bike},{Bike; Kite}; bob,{Sock},{Sock}; Cy,{},{}");
  EXPECT_EQ(ask("SELECT t.Id FROM Bayes NATURAL PREDICTION JOIN (SELECT * FROM People.CASES WHERE IsTestCase()) AS t "
                "WHERE Bayes.Buyer <> t.Buyer"),
            "");
  parameters["age"] = "30";
  EXPECT_EQ(ask("SELECT Buyer, t.Age FROM Bayes NATURAL PREDICTION JOIN (SELECT 'F' AS gender, @age AS Age) AS t"),
            "1,30");
}

TEST_F(Prediction, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT Predict(Gender) FROM Bayes", "needs a predictable column, and 'Gender' is not one"},
      {"SELECT Predict(Buyr) FROM Bayes", "Did you mean 'Buyer'?"},
      {"SELECT Predict(1) FROM Bayes", "a column of the mining model 'Bayes' is needed"},
      {"SELECT Predict(Buyer, 2) FROM Bayes", "only for a nested table"},
      {"SELECT Predict(Buyer, INCLUSIVE) FROM Bayes", "cannot have INCLUSIVE"},
      {"SELECT Predict(Basket, INCLUSIVE, EXCLUSIVE) FROM Rules", "both EXCLUSIVE and INCLUSIVE"},
      {"SELECT PredictProbability(Basket) FROM Rules", "not a nested table"},
      {"SELECT Predict(Quantity) FROM Amounts", "only in a sub-select"},
      {"SELECT Cluster() FROM Bayes", "does not apply to the mining model 'Bayes'"},
      {"SELECT PredictTimeSeries(Income) FROM Tree", "does not apply"},
      {"SELECT PredictProbability(Amount) FROM Forecast", "does not apply"},
      {"SELECT PredictTimeSeries(Amount, 3, 2) FROM Forecast", "from 3 to 2"},
      {"SELECT PredictTimeSeries(Amount, 99999999) FROM Forecast", "steps ahead"},
      {"SELECT PredictTimeSeries(Amount, -2, 2) FROM Forecast", "past steps is not supported"},
      {"SELECT PredictTimeSeries(Amount, 2, EXTEND_MODEL_CASES) FROM Forecast", "EXTEND_MODEL_CASES is not supported"},
      {"SELECT Amount FROM Forecast NATURAL PREDICTION JOIN (SELECT 1 AS Amount)", "is not supported"},
      {"SELECT Buyer FROM Bayes PREDICTION JOIN (SELECT 1 AS Age) AS t", "expected 'ON'"},
      {"SELECT Buyer FROM Bayes PREDICTION JOIN (SELECT 1 AS Age) AS t ON Bayes.Age > t.Age", "only pairs"},
      {"SELECT Buyer FROM Bayes NATURAL PREDICTION JOIN (SELECT 'old' AS Age)",
       "The value 'old' does not suit the column 'Age' of the mining model 'Bayes'"},
      {"SELECT Basket FROM Rules NATURAL PREDICTION JOIN (SELECT 1 AS Basket)", "a nested table in the model"},
      {"SELECT Basket FROM Rules NATURAL PREDICTION JOIN (SELECT (SELECT 1 AS x) AS Basket)",
       "without its key, 'Item'"},
      {"SELECT 1 FROM Rules NATURAL PREDICTION JOIN (SELECT (SELECT 1 UNION SELECT 1, 2) AS Basket)", "same columns"},
  };
  for (const auto& [query, message] : cases) EXPECT_THAT(error(query), HasSubstr(message)) << query;
}

TEST_F(Prediction, FunctionsKnowTheirAlgorithms) {
  const auto applies = [](std::string_view function, std::string_view algorithm) {
    return std::ranges::find(functions(), function, &Function::name)->applies_to(mining::algorithm_named(algorithm));
  };
  EXPECT_TRUE(applies("Cluster", "Microsoft_Sequence_Clustering"));
  EXPECT_FALSE(applies("Cluster", "Microsoft_Naive_Bayes"));
  EXPECT_FALSE(applies("PredictAssociation", "Microsoft_Time_Series"));
  for (const Function& function : functions()) {
    EXPECT_TRUE(function.signature.starts_with(function.name));
    EXPECT_FALSE(function.description.empty());
  }
}

/// `CUBEKILN_DMX_CASES=1000000` makes this a measure of speed.
TEST_F(Prediction, OfManyCases) {
  const int count = static_cast<int>(test::from_environment("CUBEKILN_DMX_CASES", 20'000));
  Host::SourceRows& rows = host.queries["many"] = MemoryHost::rows_of({"Gender", "Age"}, {{"F", 30}});
  for (; std::cmp_less(rows.count, count); ++rows.count) {
    rows.columns[0].append_text(rows.count % 2 == 0 ? "F" : "M");
    rows.columns[1].integers.push_back(30);
  }
  const Answer all =
      answer("SELECT Buyer, PredictProbability(Buyer) FROM Bayes NATURAL PREDICTION JOIN OPENQUERY(S, 'many')");
  EXPECT_EQ(std::ranges::count(all.rows, Value(1), [](const Answer::Row& row) { return row[0]; }), (count + 1) / 2);
}

}  // namespace
}  // namespace ck::dmx
