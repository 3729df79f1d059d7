// The backup in tests/formats/1-mining was written by an earlier build, and its models must answer in every later one.

#include <filesystem>

#include "base/files.h"
#include "rowsets/played.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;

class MiningFormat : public Played {
 protected:
  const fs::path fixture_ = "tests/formats/1-mining/models.abf";
  const fs::path backup_ = fs::path(player_.world().data_folder()) / "backups/models.abf";
};

TEST_F(MiningFormat, AModelOfEachAlgorithmAnswers) {
  fs::create_directories(backup_.parent_path());
  fs::copy_file(fixture_, backup_);
  play("xmla <Restore><File>models.abf</File></Restore>\nproperty Catalog=Test\n");
  for (const char* model : {"Bayes", "Tree", "Logistic", "Network", "Groups"}) {
    for (const int cars : {0, 2}) {
      play(ck::format("mdx SELECT Buyer FROM {} NATURAL PREDICTION JOIN (SELECT {} AS Cars) AS t\nis\n  Buyer\n  {}\n",
                      model, cars, cars == 0 ? 1 : 0));
    }
  }
  play(R"(mdx SELECT Round(Months, 2) FROM Line NATURAL PREDICTION JOIN (SELECT 30 AS Age) AS t
judge SELECT 360
mdx SELECT FLATTENED PredictAssociation(Items, 1) FROM Rules NATURAL PREDICTION JOIN (SELECT (SELECT 'Bike' AS Product) AS Items) AS t
judge SELECT 'Helmet'
mdx SELECT FLATTENED (SELECT Product FROM PredictSequence(Steps, 1)) FROM Paths
  NATURAL PREDICTION JOIN (SELECT (SELECT 1 AS Step, 'Bike' AS Product) AS Steps) AS t
judge SELECT 'Helmet'
mdx SELECT FLATTENED (SELECT $TIME, Round(Amount) FROM PredictTimeSeries(Amount, 1)) FROM Trend
judge SELECT 301, 602
mdx SELECT Id FROM MINING STRUCTURE People.CASES WHERE IsTestCase()
rows 30
mdx DELETE FROM MINING MODEL Tree
mdx INSERT INTO Tree
)");
}

TEST_F(MiningFormat, DISABLED_WritesTheFixture) {
  ASSERT_FALSE(fs::exists(fixture_)) << "A fixture never changes.";
  play(read_file("tests/formats/mining-recipe.test"));
  ASSERT_FALSE(HasFailure());
  fs::create_directories(fixture_.parent_path());
  fs::copy_file(backup_, fixture_);
}

}  // namespace
}  // namespace ck::test
