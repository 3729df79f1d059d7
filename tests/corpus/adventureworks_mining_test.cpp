// The whole of Microsoft's Adventure Works database, with its mining structures and the cube that uses their models.

#include <filesystem>

#include "base/text.h"
#include "corpus/tabular_refresh.h"
#include "model/cube/load.h"
#include "support/answer.h"

namespace ck::corpus {
namespace {

namespace fs = std::filesystem;

class AdventureWorksMining : public RealModel {
 protected:
  /// The structures read views, which the corpus keeps apart from the tables.
  void deploy_with_views() {
    const fs::path source = folder_.path("other");
    fs::create_directories(source);
    for (const auto& entry : fs::recursive_directory_iterator(data_)) {
      if (entry.path().extension() != ".parquet") continue;
      fs::copy_file(entry.path(), source / entry.path().filename());
      duck_.run(ck::format("CREATE OR REPLACE VIEW {} AS FROM {}", entry.path().stem().string(),
                           tools::sql_text(entry.path().string())));
    }
    const xml::Element database = assl::load(test::corpus_path("corpus/adventureworks-multidimensional"));
    tmsl_.database = database.child_text("Name");
    send({engine::Deploy{database, {{"", source.string()}}}}).checked();
    run(ck::format("<Process xmlns='{}'><Object><DatabaseID>{}</DatabaseID></Object><Type>ProcessFull</Type></Process>",
                   engine::kCommandSpace, database.child_text("ID")));
  }

  void expect(const tools::Rows& found, const std::string& sql) {
    const tools::Rows expected = duck_.query(sql);
    ASSERT_FALSE(expected.empty()) << sql;
    EXPECT_EQ(tools::difference(expected, found, {.ordered = false}), "") << sql;
  }

  void check_states() {
    EXPECT_EQ(rows_of("SELECT STRUCTURE_NAME FROM $system.DMSCHEMA_MINING_STRUCTURES WHERE IS_POPULATED").size(), 5);
    expect(rows_of("SELECT MINING_STRUCTURE, TRAINING_SET_SIZE FROM $system.DMSCHEMA_MINING_MODELS"), R"(
      SELECT 'Customer Mining', (SELECT count(*) FROM DimCustomer) FROM range(2)
      UNION ALL SELECT 'Targeted Mailing', (SELECT count(*) FROM vTargetMail) FROM range(4)
      UNION ALL SELECT unnest(['Market Basket', 'Sequence Clustering']), count(*) FROM vAssocSeqOrders
      UNION ALL SELECT 'Forecasting', count(*) FROM vTimeSeries)");
    expect(rows_of("SELECT CUBE_NAME FROM $system.CUBEKILN_OBJECTS WHERE OBJECT_TYPE = 'Cube' AND STATE = 'Processed'"),
           "VALUES ('Adventure Works'), ('Mined Customers')");
  }

  /// The model wants 1% of the orders, and a confidence of 10%.
  void check_association_rules() {
    duck_.run(R"(CREATE TABLE item AS SELECT DISTINCT OrderNumber AS id, Model AS name FROM vAssocSeqLineItems;
      CREATE TABLE sets AS FROM (
        SELECT [name] AS names, count(*) AS n FROM item GROUP BY ALL
        UNION ALL SELECT [a.name, b.name], count(*) FROM item a JOIN item b ON a.id = b.id AND a.name < b.name GROUP BY ALL
        UNION ALL SELECT [a.name, b.name, c.name], count(*) FROM item a JOIN item b ON a.id = b.id AND a.name < b.name
          JOIN item c ON a.id = c.id AND b.name < c.name GROUP BY ALL)
      WHERE n >= (SELECT count(*) * 0.01 FROM vAssocSeqOrders))");
    expect(rows_of("SELECT NODE_SUPPORT FROM Association.CONTENT WHERE NODE_TYPE = 7"), "SELECT n FROM sets");
    expect(rows_of("SELECT NODE_SUPPORT, NODE_PROBABILITY FROM Association.CONTENT WHERE NODE_TYPE = 8"), R"(
      SELECT whole.n, whole.n / given.n FROM sets whole, sets given
      WHERE len(whole.names) = len(given.names) + 1 AND list_has_all(whole.names, given.names) AND whole.n / given.n >= 0.1)");
  }

  /// Each cluster has the sales of the customers that the model puts in it.
  void check_mining_dimensions() {
    std::vector<std::string> pairs;
    for (const auto& row : rows_of(
             R"(SELECT FLATTENED Cluster(), t.[Customer Counts], (SELECT [Internet Sales Amount] FROM t.Subcategories)
        FROM [Customer Clusters] NATURAL PREDICTION JOIN (SELECT * FROM MINING STRUCTURE [Customer Mining].CASES) AS t)")) {
      pairs.push_back(ck::format("({}, {}::DOUBLE)", tools::sql_text(row[0].text()), to_text(row[2])));
    }
    const auto cells = [&](const std::string& mdx) { return tools::tabulate(run(mdx).cellset(), {.header = false}); };
    expect(
        cells(R"(WITH MEMBER Sold AS Round([Internet Sales Amount], 0) SELECT Sold ON 0,
                    Descendants([Clustered Customers].[Customer Clusters], , LEAVES) ON 1 FROM [Mined Customers])"),
        ck::format("SELECT name, round(sum(amount)) FROM (VALUES {}) t(name, amount) GROUP BY ALL", join(pairs, ", ")));

    // A basket's customers are its support, however many other baskets they have.
    tools::Rows counts = cells(R"(SELECT [Customer Count] ON 0,
      Descendants([Subcategory Basket Analysis].[Subcategory Baskets], , LEAVES) ON 1 FROM [Mined Customers])");
    EXPECT_GT(counts.size(), 10);
    EXPECT_EQ(tools::difference(rows_of("SELECT NODE_CAPTION, NODE_SUPPORT FROM [Subcategory "
                                        "Associations].DIMENSION_CONTENT WHERE CHILDREN_CARDINALITY = 0"),
                                counts, {.ordered = false}),
              "");
  }

  void check_predictions() {
    for (const char* model : {"TM Decision Tree", "TM Naive Bayes", "TM Neural Net", "TM Clustering"}) {
      const tools::Rows right = rows_of(ck::format(R"(SELECT t.[Customer Key] FROM [{0}] NATURAL PREDICTION JOIN
        (SELECT * FROM MINING STRUCTURE [Targeted Mailing].CASES) AS t WHERE [{0}].[Bike Buyer] = t.[Bike Buyer])",
                                                   model));
      EXPECT_GT(right.size(), 18'484 * 0.55) << model;  // Half are buyers.
    }
    EXPECT_EQ(rows_of("SELECT FLATTENED [Model Region], PredictTimeSeries(Quantity, 3) FROM Forecasting").size(),
              3 * duck_.query("SELECT DISTINCT ModelRegion FROM vTimeSeries").size());
    expect(
        rows_of(
            R"(SELECT FLATTENED (SELECT Model FROM PredictSequence([v Assoc Seq Line Items], 1)) FROM [Sequence Clustering]
        NATURAL PREDICTION JOIN (SELECT (SELECT 1 AS [Line Number], 'Touring Tire' AS Model) AS [v Assoc Seq Line Items]) AS t)"),
        R"(SELECT mode(b.Model) FROM vAssocSeqLineItems a JOIN vAssocSeqLineItems b
              ON a.OrderNumber = b.OrderNumber AND b.LineNumber = 2 WHERE a.LineNumber = 1 AND a.Model = 'Touring Tire')");
  }
};

TEST_F(AdventureWorksMining, TheWholeDatabaseProcesses) {
  deploy_with_views();
  restart();
  check_states();
  check_association_rules();
  check_mining_dimensions();
  check_predictions();
}

}  // namespace
}  // namespace ck::corpus
