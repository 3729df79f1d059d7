// Parquet files that are decoded without DuckDB must give just what DuckDB does.

#include <filesystem>
#include <random>

#include "base/files.h"
#include "source/compose.h"
#include "source/fixture.h"
#include "source/parquet/direct.h"
#include "source/parquet/table.h"
#include "sql/print/printer.h"

namespace ck::source {
namespace {

using Rows = std::vector<std::string>;

/// Each row with its types, and what its nulls' slots hold, which fingerprints and loads rely on.
Rows rows_in(Stream& stream) {
  Rows rows;
  for (Batch batch; stream.next(batch);) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      std::string& text = rows.emplace_back();
      for (const Column& column : batch.columns) {
        ColumnView slots = column.view();
        EXPECT_EQ(slots.size, batch.rows);
        const bool is_null = slots.is_null(row);
        slots.nulls = {};
        text +=
            ck::format("{} {} {} {}|", static_cast<int>(column.type), column.scale, is_null, to_text(slots.value(row)));
      }
    }
  }
  return rows;
}

struct Noted final : Stream {
  Noted(std::unique_ptr<Stream> inner, bool& flag) : stream(std::move(inner)), was_read(flag) {}
  bool next(Batch& batch) override { return was_read = true, stream->next(batch); }

  std::unique_ptr<Stream> stream;
  bool& was_read;
};

class ParquetDirect : public SourceTest {
 protected:
  void write(const std::string& name, const std::string& sql, const std::string& options = "FORMAT parquet") {
    database.run(ck::format("COPY ({}) TO '{}' ({})", sql, folder.write(name, ""), options));
  }

  /// For a query of the table `T`. Null if it is not of the kind that is read directly.
  std::unique_ptr<Stream> open(const std::string& query, const std::vector<std::string>& names, bool directly) {
    std::vector<File> files;
    for (const std::string& name : names) files.push_back(file_at(folder.path(name)));
    auto table = parquet::table(database, files, job);
    const auto bound = translated_query({"", "Test", query}, [&](const auto&, const auto&) { return table; }).query;
    const auto selection = parquet::Selection::of(*bound, bound->columns.size());
    if (!selection) return nullptr;
    const Part part = dynamic_cast<const DividedTable&>(*table).whole(selection->ranges);
    std::vector<std::string> items;
    for (const sql::Field& field : bound->columns) items.push_back(delivered(field));
    const std::string sql = ck::format("SELECT {} FROM ({})", join(items, ", "), sql::print(*bound, {}));
    auto stream = database.stream(sql, {}, job);
    if (!directly) return stream;
    used_sql = false;
    return parquet::read_directly(selection, part, sql, std::make_unique<Noted>(std::move(stream), used_sql), job);
  }

  /// Returns whether DuckDB was left out.
  bool agrees(const std::string& query, const std::vector<std::string>& names = {"T.parquet"}) {
    const Rows expected = rows_in(*open(query, names, false));
    EXPECT_TRUE(rows_in(*open(query, names, true)) == expected) << query << " on " << names.front();
    return !used_sql;
  }

  DuckDb database{access()};
  Job job;
  bool used_sql = false;
};

TEST_F(ParquetDirect, UsualTypesAndCodecsAreDecoded) {
  const std::string rows = R"sql(
    SELECT i::INT i, if(hash(i) % 7 = 0, NULL, hash(i, 1) % 5000)::BIGINT - 2500 n, (n % 100)::TINYINT tiny,
           n * 1000000007 big, n % 3 = 0 flag, (n / 8)::REAL r, n / 7 f, (n / 8)::DECIMAL(8, 3) d4,
           (n / 8)::DECIMAL(15, 1) d8, (n * 1e20)::DECIMAL(30, 4) d16, DATE '1970-01-01' + n::INT AS day,
           day::TIMESTAMP + to_microseconds(i) us, us::TIMESTAMP_MS ms, us::TIMESTAMPTZ tz, [i] list,
           repeat('aö', n % 30) few, md5(n::TEXT) || i many, NULL::INT AS nothing, if(i < 3000, NULL, '') late
    FROM range(7000) t(i))sql";
  const std::string all = "SELECT i, n, tiny, big, flag, r, f, d4, d8, d16, day, us, ms, tz, few, many, nothing, late ";
  for (const char* codec : {"snappy", "zstd", "uncompressed"}) {
    write("T.parquet", rows, ck::format("COMPRESSION {}, ROW_GROUP_SIZE 4096", codec));
    EXPECT_TRUE(agrees(all + "FROM T"));
    EXPECT_TRUE(agrees(all + "FROM T WHERE n > -100 AND i BETWEEN 100 AND 6000"));
  }
  for (const char* condition : {"i = 4096", "i < 0", "5000 <= i", "nothing = 0", "n = 0", "n >= 0 AND n < 1",
                                "day > '19700105'", "us <= '19700101' AND tz > '19690101'"})
    EXPECT_TRUE(agrees(ck::format("SELECT few, n, i, n AS again FROM T WHERE {}", condition))) << condition;
  EXPECT_TRUE(agrees("SELECT a AS i FROM (SELECT n AS a, i AS n FROM T WHERE n > 9) x WHERE n < 50"));
}

TEST_F(ParquetDirect, PagesOfAnotherWriterAreDecoded) {
  for (const auto& entry : std::filesystem::directory_iterator("tests/source/parquet")) {
    if (entry.path().extension() != ".parquet") continue;
    const std::string name = entry.path().filename();
    folder.write(name, read_file(entry.path()));
    for (const char* condition : {"", "WHERE i BETWEEN 69 AND 235", "WHERE day > '19691220'", "WHERE required < 0"})
      EXPECT_TRUE(agrees(ck::format("SELECT * FROM T {}", condition), {name})) << name << condition;
  }
}

TEST_F(ParquetDirect, OnlyColumnsWithinLimitsAreASelection) {
  write("T.parquet", "SELECT 1 a, 2 b, 1.5 c, 'x' d");
  for (const char* query :
       {"SELECT a + 1 x FROM T", "SELECT DISTINCT a FROM T", "SELECT TOP 1 a FROM T", "SELECT a FROM T WHERE a <> 1",
        "SELECT a FROM T WHERE a IN (0, 2)", "SELECT a FROM T WHERE a BETWEEN 2 AND 0", "SELECT a FROM T WHERE a < b",
        "SELECT a FROM T WHERE a NOT BETWEEN 0 AND 2", "SELECT a FROM T WHERE a < 1 OR a > 1",
        "SELECT a FROM T WHERE a < 1.5", "SELECT a FROM T WHERE c > 1", "SELECT a FROM T WHERE a = 1 AND d = 'y'",
        "SELECT a FROM T WHERE a = NULL", "SELECT a FROM (SELECT a, -b AS b FROM T) x WHERE b > 0"})
    EXPECT_EQ(open(query, {"T.parquet"}, true), nullptr) << query;
}

TEST_F(ParquetDirect, DuckDbTakesOverAtAnyRow) {
  for (const char* value : {"i::UBIGINT", "4000000000::UINTEGER", "make_timestamp_ns(i)", "md5(i::TEXT)::UUID",
                            "'a'::BLOB", "TIME '10:00'", "[i]"}) {
    write("T.parquet", ck::format("SELECT {} x FROM range(9) t(i)", value));
    EXPECT_FALSE(agrees("SELECT x FROM T")) << value;
  }
  const std::string rows = "SELECT i, nullif(i % 9, 0) || 'x' AS text FROM range(5000) t(i)";
  write("a.parquet", rows);
  write("b.parquet", rows, "COMPRESSION gzip");
  write("c.parquet", rows, "PARQUET_VERSION v2");
  for (const char* other : {"b.parquet", "c.parquet"})
    EXPECT_FALSE(agrees("SELECT * FROM T WHERE i > 2", {"a.parquet", other})) << other;

  write("T.parquet", "SELECT DATE '2000-01-01' + if(i < 4000, 0, 4000000) AS x FROM range(5000) t(i)");
  EXPECT_THAT(error_of([&] { rows_in(*open("SELECT x FROM T", {"T.parquet"}, true)); }),
              HasSubstr("outside the years"));
}

TEST_F(ParquetDirect, TwoVersionsOfAFileAreNeverMixed) {
  write("a.parquet", "FROM range(5000) t(i)");
  write("b.parquet", "FROM range(5000) t(i)", "COMPRESSION gzip");
  const auto stream = open("SELECT i FROM T", {"a.parquet", "b.parquet"}, true);
  Batch batch;
  ASSERT_TRUE(stream->next(batch));
  write("new.parquet", "FROM range(7, 6000) t(i)");
  std::filesystem::rename(folder.path("new.parquet"), folder.path("a.parquet"));
  EXPECT_THAT(error_of([&] { rows_in(*stream); }), HasSubstr("a.parquet' changed while it was being read"));
}

TEST_F(ParquetDirect, DamagedPagesAreLeftToDuckDbOrReadAlike) {
  write("good.parquet", "SELECT i, nullif(i % 9, 0) || 'é' AS text, i % 3 = 0 flag FROM range(200) t(i)");
  const std::string good = read_file(folder.path("good.parquet"));
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int left = 0;
  for (int round = 0; round < 200; ++round) {
    std::string bytes = good;
    bytes[4 + random() % (bytes.find("duckdb_schema") - 16)] = static_cast<char>(random());
    const std::string name = ck::format("{}.parquet", round);
    folder.write(name, bytes);
    Rows ours;
    Rows theirs;
    error_of([&] { ours = rows_in(*open("SELECT * FROM T", {name}, true)); });
    left += used_sql ? 1 : 0;
    if (used_sql) continue;
    EXPECT_EQ(error_of([&] { theirs = rows_in(*open("SELECT * FROM T", {name}, false)); }), "") << round;
    EXPECT_TRUE(ours == theirs) << round;
  }
  EXPECT_GT(left, 20);
}

}  // namespace
}  // namespace ck::source
