// Tabular scenarios about the passing of time.

#include <unistd.h>

#include <array>

#include "base/date.h"
#include "scenarios/stage.h"

namespace ck::test {
namespace {

TEST_P(Stage, RefreshingAPartitionAdvancesItsTimeAndNoOther) {
  play("include parts\nrefresh full");
  const auto time_of = [&](const std::string& query) {
    play("dax SELECT " + query + "\nrows 1");
    return response().rowset().rows[0][0].date_time().microseconds;
  };
  const auto times = [&] {
    return std::array{time_of("LAST_DATA_UPDATE FROM $system.MDSCHEMA_CUBES WHERE CUBE_SOURCE = 1"),
                      time_of("RefreshedTime FROM $system.TMSCHEMA_PARTITIONS WHERE [Name] = 'New'"),
                      time_of("RefreshedTime FROM $system.TMSCHEMA_PARTITIONS WHERE [Name] = 'Old'"),
                      time_of("RefreshedTime FROM $system.TMSCHEMA_PARTITIONS WHERE [Name] = 'Part'")};
  };
  const auto before = times();
  // Times are shown in whole seconds.
  while (now_utc().microseconds < std::ranges::max(before) + 1'000'000) ::usleep(10'000);

  play("refresh automatic\nrestart");
  EXPECT_EQ(times(), before);
  play("refresh full partition Sale/New");
  EXPECT_THAT(times(), testing::ElementsAre(testing::Gt(before[0]), testing::Gt(before[1]), before[2], before[3]));
}

TEST_P(Stage, DefragmentFreesTheTextsOfReloadedPartitions) {
  play(R"(
source any
sql
  CREATE TABLE note AS SELECT i % 2 AS half, md5(i::TEXT) || md5((-i)::TEXT) AS body FROM range(4000) t(i)
tabular
  table Note
    partition Fixed as SELECT * FROM note WHERE half = 0
    partition Changing as SELECT * FROM note WHERE half = 1
refresh full
)");
  const std::uintmax_t at_first = bytes();
  for (int i = 0; i < 8; ++i) {
    play(
        "sql UPDATE note SET body = md5(body) || md5(reverse(body)) WHERE half = 1\nrefresh full partition "
        "Note/Changing");
  }
  EXPECT_GT(bytes(), 3 * at_first);
  play("refresh defragment\ndax EVALUATE Note\njudge FROM note");
  // The space is free once no version from before is kept.
  for (std::size_t i = 0; i < engine::Options().kept_versions; ++i) {
    EXPECT_GT(bytes(), 3 * at_first);
    play(ck::format("alter\n  table Note\n    measure M as {}", i));
  }
  EXPECT_LT(bytes(), at_first * 5 / 4);
}

TEST_P(Stage, ManyAppendsToATableLeaveFewFiles) {
  play(R"(
include parts
alter
  table Sale
    aggregation Materials Part.material sum=amount
refresh full
)");
  for (int i = 0; i < 100; ++i)
    play(
        ck::format("refresh add partition Sale/New as SELECT 2025 AS year, {} AS part_id, {} AS amount", 1 + i % 3, i));
  EXPECT_LT(files().size(), 60U);
  play(R"(
dax EVALUATE ROW("a", [Total], "b", SUM(Sale[Doubled]), "c", CALCULATE([Total], Part[material] = "Wood"))
judge SELECT sum(i) + 31, 2 * (sum(i) + 31), sum(i) FILTER (i % 3 = 2) + 24 FROM range(100) t(i)
)");
}

}  // namespace
}  // namespace ck::test
