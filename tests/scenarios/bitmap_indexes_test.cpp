// Random filters must give DuckDB's answers with and without bitmap indexes, while rows and members come and go.

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "base/error.h"
#include "base/text.h"
#include "runner/script.h"

namespace ck::runner {
namespace {

struct Attribute {
  const char* dimension;
  const char* name;
  const char* column;
  unsigned members;
};

/// Of the fixture `visits`.
constexpr std::array<Attribute, 9> kAttributes = {{{"Shop", "Shop", "s.id", 200},
                                                   {"Shop", "Town", "town", 20},
                                                   {"Buyer", "Buyer", "b.id", 20000},
                                                   {"Buyer", "City", "city", 500},
                                                   {"Buyer", "State", "state", 10},
                                                   {"Article", "Article", "a.id", 50000},
                                                   {"Article", "Brand", "brand", 100},
                                                   {"Article", "Maker", "maker", 25},
                                                   {"Article", "Shelf", "shelf", 100}}};

/// The changes spare the members with these keys, which queries name, and are most likely to move their rows.
constexpr unsigned kWatched = 10;

std::string random_query(std::mt19937& random) {
  std::vector<std::string> sets;
  std::string conditions = "true";
  for (std::size_t place = random() % 9, left = 1 + random() % 2; left > 0; --left, place = (place + 4) % 9) {
    const auto& [dimension, name, column, count] = kAttributes[place];
    std::vector<std::string> members;
    std::vector<std::string> tests;
    for (unsigned n = 1U << (random() % 3); n > 0; --n) {
      const bool unknown = random() % 8 == 0;
      const auto key = random() % (count > 10000 || random() % 2 == 0 ? kWatched : count);
      members.push_back(format("[{}].[{}].{}", dimension, name, unknown ? "UnknownMember" : format("&[{}]", key)));
      tests.push_back(unknown ? format("{} IS NULL", column) : format("{} = {}", column, key));
    }
    sets.push_back("{" + join(members, ", ") + "}");
    conditions += " AND (" + join(tests, " OR ") + ")";
  }
  return format(
      "mdx SELECT {{[Measures].[Amount], [Measures].[Last], [Measures].[Rows]}} ON 0 FROM (SELECT {} ON 0 FROM "
      "[Mall])\n"
      "judge SELECT sum(amount), max(n), nullif(count(*), 0) FROM visit LEFT JOIN shop s ON shop_id = s.id "
      "LEFT JOIN buyer b ON buyer_id = b.id LEFT JOIN article a ON article_id = a.id WHERE {}\n",
      join(sets, " * "), conditions);
}

std::vector<std::string> history(std::size_t rows) {
  const std::string update =
      "process update dimension Article\nprocess update dimension Shop\nprocess update dimension Buyer\n";
  const std::string rebuild = "process indexes cube Mall\n";
  std::string appends;
  for (std::size_t day = 1; day <= 9; ++day) {  // Enough to be compacted. Some keys are missing from their dimensions.
    appends += format(
        "sql INSERT INTO visit SELECT n + {0}, shop_id + {1}, buyer_id, article_id + {1} * 5000, amount FROM visit "
        "WHERE n < {2}\n"
        "process add partition Visits KeyErrorLimit=-1 as SELECT * FROM visit WHERE n >= {0}\n",
        day * 1'000'000, day * 10, rows / 30);
  }
  // Members that sort first, and late ones that take over rows from the unknown member.
  const std::string additions =
      "sql INSERT INTO article SELECT i, abs(i) % 7 - 1, if(abs(i) % 7 = 0, -1, (abs(i) % 7 - 1) // 4), 0, 0, 0 "
      "FROM (FROM range(-50, 0) UNION ALL FROM range(50000, 60000)) t(i); "
      "INSERT INTO shop SELECT i, abs(i) % 20 FROM (FROM range(-5, 0) UNION ALL FROM range(200, 230)) t(i)\n"
      "process add dimension Article\nprocess add dimension Shop\n";
  return {
      format("include visits\nsql DELETE FROM visit WHERE n >= {}\nprocess full\n", rows), appends, additions, rebuild,
      "sql UPDATE article SET brand = 3, maker = 0 WHERE id % 1000 = 37; UPDATE shop SET town = 1 WHERE id % 50 = 7; "
      "UPDATE buyer SET city = 2, state = 0 WHERE id % 1000 = 99\n" +
          update,
      rebuild,
      format("sql DELETE FROM article WHERE (brand = -1 OR id % 700 = 74) AND id >= {0}; DELETE FROM buyer WHERE id "
             "BETWEEN {0} AND 40\n",
             kWatched) +
          update,
      // These take the ids that the last update freed.
      "sql INSERT INTO article VALUES (74, 0, 0, 0, 0, 0), (60001, -2, -2, 0, 0, 0)\n" + update + rebuild};
}

/// Returns the fact rows that the queries read.
std::uint64_t play(Settings settings, std::size_t rows) {
  settings.cache_bytes = 0;
  const Mode mode{.name = "indexes", .settings = settings};
  Player player(mode);
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): the cases must repeat.
  std::uint64_t rows_read = 0;
  for (const std::string& change : history(rows)) {
    EXPECT_THAT(player.play(change, "change").failures, testing::IsEmpty()) << change;
    for (int q = 0; q < 16; ++q) {
      const std::string query = random_query(random);
      EXPECT_THAT(player.play(query, "query").failures, testing::IsEmpty()) << query << "after " << change;
      for (const Event& event : player.outcome().events)
        rows_read += event.kind == Event::Kind::ScanFacts ? event.rows : 0;
    }
  }
  return rows_read;
}

TEST(BitmapIndexes, ChangeNoAnswerAndSaveRows) {
  const std::uint64_t with = play({}, 150'000);
  const std::uint64_t without = play({.use_indexes = false}, 150'000);
  EXPECT_LT(with, without * 2 / 3);
}

TEST(BitmapIndexes, ChangeNoAnswerWithSmallSegments) {
  play({.segment_rows = 2500, .index_threshold = 0}, 90'000);
  play({.segment_rows = 3, .index_threshold = 0}, 3000);
}

}  // namespace
}  // namespace ck::runner
