// What is kept between runs, how files are divided, and files that change.

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "base/date.h"
#include "base/files.h"
#include "source/fixture.h"
#include "source/parquet/footer.h"

namespace ck::source {
namespace {

namespace fs = std::filesystem;
using Streams = std::vector<std::unique_ptr<Stream>>;

Query where(const std::string& condition) {
  return query_of({"", "Test", "SELECT * FROM T WHERE " + condition}, {"x"});
}

std::size_t count_rows(const Streams& streams) {
  std::size_t rows = 0;
  for (const auto& stream : streams) {
    for (Batch batch; stream->next(batch);) rows += batch.rows;
  }
  return rows;
}

class Parquet : public SourceTest {
 protected:
  /// With a connection of its own, as a processing command has.
  std::string run(const Query& query) { return rows_of(*connect({folder.path()}, access()), query); }

  /// Footers of files that have only just been written are not kept.
  void settle(const std::string& name) {
    while (!parquet::read_footer(folder.path(name))->file.stamp.settled_by(now_utc()))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  /// The error of reading streams that were made before the change.
  template <typename Change>
  std::string error_after(const Query& query, Change change) {
    const auto connected = connect({folder.path()}, access());
    const Streams streams = connected->read(query, job);
    change();
    return error_of([&] { count_rows(streams); });
  }

  Job job;
};

TEST_F(Parquet, EachRunSeesTheFilesAsTheyAreNow) {
  parquet("T/a.parquet", "SELECT 1 x");
  parquet("next.parquet", "SELECT 7 x");
  settle("next.parquet");
  EXPECT_EQ(run(where("x < 5")), "1");
  parquet("T/b.parquet", "SELECT 2 x");
  EXPECT_EQ(run(where("x < 5")), "1; 2");

  // The same name, inode, size and time of modification.
  const std::string path = folder.path("T/a.parquet");
  const auto modified = fs::last_write_time(path);
  ASSERT_EQ(fs::file_size(path), fs::file_size(folder.path("next.parquet")));
  std::ofstream(path) << read_file(folder.path("next.parquet"));
  fs::last_write_time(path, modified);
  EXPECT_EQ(run(where("x > 5")), "7");

  fs::remove(path);
  EXPECT_EQ(run(where("x > 0")), "2");
  parquet("T/b.parquet", "SELECT 2.5::DOUBLE x");
  EXPECT_EQ(run(where("x > 0")), "2.5");
  const Query native = query_of({"", "Test", "SELECT x * 2 AS x FROM T"}, {"x"}, sql::Dialect::Native);
  EXPECT_EQ(run(native), "5");
  parquet("T/c.parquet", "SELECT 4::DOUBLE x");
  EXPECT_EQ(run(native), "5; 8");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1) << "Only the writer has a folder.";
}

TEST_F(Parquet, ALaterRunHasOnlyItsOwnAccess) {
  parquet("in/T.parquet", "SELECT 1 x");
  parquet("out/T.parquet", "SELECT 2 x");
  const Query outside =
      query_of({"", "Test", ck::format("FROM '{}'", folder.path("out/T.parquet"))}, {"x"}, sql::Dialect::Native);
  const Access narrow{{folder.path("in")}, scratch.path()};
  for (const Access& before : {access(), narrow}) {
    EXPECT_EQ(rows_of(*connect({folder.path("in")}, before), where("x > 0")), "1");
    EXPECT_THAT(error_of([&] { rows_of(*connect({folder.path("in")}, narrow), outside); }), HasSubstr("Permission"));
  }
}

TEST_F(Parquet, StatisticsOfEveryOrderedTypeRuleFilesOut) {
  for (const int day : {1, 2, 3}) {
    parquet(ck::format("T/{}.parquet", day),
            ck::format("SELECT {{'x': 9, 'l': [9]}} s, {0} x, -{0}::TINYINT tiny, (4000000000 + {0})::UINTEGER u, "
                       "{0} * 10000000000 big, DATE '1969-12-30' + {0} d, d::TIMESTAMP us, us::TIMESTAMP_MS ms, "
                       "us::TIMESTAMP_NS ns, us::TIMESTAMPTZ tz, nullif({0}, 1) sparse, {0}::DECIMAL(9, 2) cents",
                       day));
  }
  for (const auto& [condition, streams] : {std::pair{"x = 2", 1},
                                           {"tiny = -2", 1},
                                           {"u = 4000000002 AND x = 2", 1},
                                           {"u > CAST('4000000001' AS bigint) AND u < '4000000003'", 1},
                                           {"big = '20000000000'", 1},
                                           {"d = '19700101'", 1},
                                           {"us = CONVERT(datetime, '1970-01-01 00:00:00', 102)", 1},
                                           {"ms = '19700101'", 1},
                                           {"ns = '19700101'", 1},
                                           {"tz = '19700101'", 1},
                                           {"sparse = 2", 2},
                                           {"cents = 2", 3}}) {
    EXPECT_EQ(rows(where(condition)), "2") << condition;
    EXPECT_EQ(source().read(where(condition), job).size(), streams) << condition;
  }
}

TEST_F(Parquet, AFileBetweenAllAlternativesIsRuledOutUnlessItHasNulls) {
  for (const int x : {1, 2, 3, 4, 5}) parquet(ck::format("T/{}.parquet", x), ck::format("SELECT {0} x, {0} y", x));
  parquet("T/nulls.parquet", "FROM (VALUES (2, 2), (NULL, 2)) t(x, y)");
  for (const auto& [condition, files, found] : {std::tuple{"x IS NULL OR x < 2 OR x >= 5", 3U, 3U},
                                                {"x IS NULL OR x < 1 OR (x >= 3 AND x < 4) OR x > 5", 2U, 2U},
                                                {"x < 2 OR x > 1", 6U, 6U},
                                                {"x < 2 OR y = 3 OR x > 4", 6U, 3U},
                                                {"x IS NOT NULL OR x < 1 OR x > 5", 6U, 6U}}) {
    const Streams streams = source().read(where(condition), job);
    EXPECT_EQ(streams.size(), files) << condition;
    EXPECT_EQ(count_rows(streams), found) << condition;
  }
  const std::string others = "x IS NULL OR x < 2 OR x > 4";
  for (const std::string& sql :
       {"SELECT x FROM (SELECT b.x FROM T a LEFT JOIN T b ON a.y = b.y) j WHERE " + others,
        std::string("SELECT b.x FROM T a LEFT JOIN T b ON a.y = b.y WHERE b.x IS NULL OR b.x < 2 OR b.x > 4")}) {
    EXPECT_EQ(count_rows(source().read(query_of({"", "Test", sql}, {"x"}), job)), 5) << sql;
  }
}

TEST_F(Parquet, SmallFilesShareAStreamAndALargeOneIsCutEvenWithAFilter) {
  for (int i = 0; i < 64; ++i) parquet(ck::format("T/{}.parquet", i), ck::format("SELECT {} x", i));
  Streams streams = source().read(where("x >= 0"), job);
  EXPECT_EQ(streams.size(), 16);
  EXPECT_EQ(count_rows(streams), 64);
  streams.clear();
  parquet("T/large.parquet", "FROM range(1000, 1001000) t(x)");
  streams = source().read(where("x BETWEEN 300000 AND 699999"), job);
  EXPECT_EQ(streams.size(), 4);
  EXPECT_EQ(count_rows(streams), 400'000);
}

TEST_F(Parquet, AFileThatChangesDuringARunFailsIt) {
  const std::string path = folder.path("T/b.parquet");
  const Query joined = query_of({"", "Test", "SELECT a.x FROM T a JOIN T b ON a.x = b.x"}, {"x"});
  parquet("T/a.parquet", "SELECT 1.5::DECIMAL(4, 1) x");
  for (const Query& query : {where("x > 0"), joined}) {
    const auto restore = [&] { parquet("T/b.parquet", "SELECT 2.5::DECIMAL(4, 1) x"); };
    restore();
    EXPECT_EQ(error_after(query, restore), "");
    EXPECT_THAT(error_after(query, [&] { parquet("T/b.parquet", "SELECT 2.55::DOUBLE x"); }),
                HasSubstr("b.parquet', or their types, changed while it was being read. (Reading the query of 'Test'"));
    EXPECT_THAT(error_after(query, [&] { fs::resize_file(path, 40); }), AllOf(HasSubstr(path), HasSubstr("cut short")));
    EXPECT_THAT(error_of([&] { run(query); }), AllOf(HasSubstr(path), HasSubstr("cut short")));
    restore();
    EXPECT_THAT(error_after(query, [&] { fs::remove(path); }), AllOf(HasSubstr(path), HasSubstr("No such file")));
  }
}

TEST_F(Parquet, ThePartsOfAFileAreOfOneVersion) {
  parquet("T.parquet", "FROM range(300000) t(x)");
  EXPECT_THAT(error_after(where("x >= 0"), [&] { parquet("T.parquet", "FROM range(400000) t(x)"); }),
              HasSubstr("T.parquet' changed while it was being read"));
}

TEST_F(Parquet, ADamagedFooterIsAnErrorThatNamesTheFile) {
  parquet("T.parquet", "SELECT 1 x, DATE '2024-01-31' d, {'a': [1]} s");
  const std::string good = read_file(folder.path("T.parquet"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = good;
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::string error = error_of([&] { parquet::read_footer(folder.write(ck::format("{}-bad", round), bytes)); });
    if (error.empty()) continue;
    ASSERT_THAT(error, HasSubstr("-bad'"));
    ++refused;
  }
  EXPECT_GT(refused, 50);
  const std::string deep = std::string(100'000, '\x1C') + std::string("\xA0\x86\x01\0PAR1", 8);
  EXPECT_THAT(error_of([&] { parquet::read_footer(folder.write("bad", deep)); }), HasSubstr("damaged footer"));
}

TEST_F(Parquet, ALongQueryEndsOnCancelOrAtTheTimeOut) {
  parquet("T.parquet", "FROM range(100000) t(x)");
  const Query endless = query_of({"", "Test", "SELECT MAX(a.x ^ b.x ^ c.x) x FROM T a, T b, T c"}, {"x"});
  EXPECT_THAT(error_of([&] {
                rows_of(*connect({.url = folder.path(), .properties = {.query_seconds = 1}}, access()), endless);
              }),
              HasSubstr("time-out of 1 s. (Reading the query of 'Test'"));
  job.listener = [&](const Event&) { job.cancellation.cancel(); };
  EXPECT_THAT(error_of([&] { rows_of(*connect({folder.path()}, access()), endless, job); }), HasSubstr("cancelled"));
  EXPECT_EQ(run(where("x = 5")), "5");
}

}  // namespace
}  // namespace ck::source
