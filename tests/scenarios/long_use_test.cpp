// Scenarios about the passing of time: the dates that a job compares, and the disk after months of updates.

#include <unistd.h>

#include "base/date.h"
#include "scenarios/stage.h"

namespace ck::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Sources, Stage, testing::Values("default", "postgresql"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(Stage, ProcessingACubeAdvancesItsTimeAndNoOther) {
  play("include warehouse");
  const auto times = [&] {
    play("mdx SELECT LAST_DATA_UPDATE FROM $system.MDSCHEMA_CUBES WHERE CUBE_SOURCE = 1 ORDER BY CUBE_NAME\nrows 2");
    const engine::Rowset& rowset = response().rowset();
    return std::pair(rowset.rows[0][0].date_time().microseconds, rowset.rows[1][0].date_time().microseconds);
  };
  const auto [finance, sales] = times();
  // Times are shown in whole seconds.
  while (now_utc().microseconds < std::max(finance, sales) + 1'000'000) ::usleep(10'000);

  play("process default");
  EXPECT_EQ(times(), std::pair(finance, sales));
  play("process full partition IS_202410");
  EXPECT_EQ(times().first, finance);
  EXPECT_GT(times().second, sales);
  play(
      "mdx SELECT TOP 1 CUBE_NAME FROM $system.MDSCHEMA_CUBES WHERE CUBE_SOURCE = 1 ORDER BY LAST_DATA_UPDATE\n"
      "judge SELECT 'Finance'");
}

TEST_P(Stage, ReplacedTextsLeaveTheDisk) {
  // The comments are keys as well as names, and do not compress.
  play(R"(
source any
sql
  CREATE MACRO noise(seed) AS array_to_string([md5(seed || i) FOR i IN range(32)], '');
  CREATE TABLE filler AS SELECT i::INT AS id, noise(i || ' ') AS words FROM range(1000) t(i);
  CREATE TABLE edition AS SELECT 0 AS number;
  CREATE TABLE sale AS SELECT id, 1 AS amount FROM filler;
model
  query note id:int comment:text as SELECT id, CAST(number AS varchar(10)) + ' ' + words AS comment FROM filler CROSS JOIN edition
  dimension Note note StringStoresCompatibilityLevel=1050
    attribute Note id
    attribute Comment comment
  cube Shop
    group Sales sale
      measure Amount amount
      link Note id
process full
)");
  const std::uintmax_t at_first = bytes();
  EXPECT_LT(at_first, 3 << 20);
  const int updates = GetParam() == "default" ? 200 : 20;
  const std::size_t versions = 1 + engine::Options().kept_versions;
  for (int i = 0; i < updates; ++i) {
    play("sql UPDATE edition SET number = number + 1\nprocess update dimension Note");
    ASSERT_LT(bytes(), (versions + 1) * at_first) << "After update " << i;
  }
  play(R"(
state Processed cube Shop
mdx SELECT [Amount] ON 0, [Note].[Comment].[Comment] ON 1 FROM [Shop]
judge SELECT number || ' ' || words, 1 FROM filler, edition
)");
}

}  // namespace
}  // namespace ck::test
