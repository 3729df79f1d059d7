#include <thread>

#include "base/files.h"
#include "source/fixture.h"

namespace ck::source {
namespace {

using FolderSource = SourceTest;
using FileSource = SourceTest;
using testing::Not;

Query native(const std::string& sql) { return query_of({"", "Test", sql}, {"x"}, sql::Dialect::Native); }
Query transact(const std::string& sql) { return query_of({"", "Test", sql}, {"x"}); }

TEST_F(FolderSource, DeliversEveryTypeAndItsNull) {
  parquet(
      "T.parquet",
      "SELECT true b, -1::TINYINT i8, 255::UTINYINT u8, 4294967295::UINTEGER u32, 18446744073709551615::UBIGINT u64, "
      "0.5::FLOAT f, -12.34::DECIMAL(4,2) d, 'é' s, DATE '2024-01-31' dt, TIMESTAMPTZ '2024-01-31 01:00:00+02' tz, "
      "TIMESTAMP_NS '2024-01-31 01:02:03.5' ns, TIME '12:00' t, 'x'::BLOB bin, [1, 2] list UNION ALL BY NAME SELECT "
      "NULL b");
  EXPECT_EQ(
      rows(
          query_of({"dbo", "t"}, {"b", "i8", "u8", "u32", "u64", "f", "d", "s", "dt", "tz", "ns", "t", "bin", "list"})),
      "true|-1|255|4294967295|18446744073709551615|0.5|-12.34|é|2024-01-31|2024-01-30T23:00:00|2024-01-31T01:02:03.5|"
      "1899-12-30T12:00:00|null|[1, 2]; null|null|null|null|null|null|null|null|null|null|null|null|null|null");
  EXPECT_EQ(rows(query_of({"", "T"}, {})), "; ");
  EXPECT_THAT(error(native("SELECT 'infinity'::TIMESTAMP x")), HasSubstr("outside the years 1 to 9999"));
}

TEST_F(FolderSource, FindsTablesByNameAndSchema) {
  parquet("Top.parquet", "SELECT 1 x");
  parquet("views/top.parquet", "SELECT 2 x");
  parquet("views/Deep[1].PARQUET", "SELECT 3 x");
  parquet("Fact.Sale Line.parquet", "SELECT 4 x");
  EXPECT_EQ(rows(query_of({"DBO", "TOP"}, {"X"})), "1");
  EXPECT_EQ(rows(query_of({"Views", "Top"}, {"x"})), "2");
  EXPECT_EQ(rows(query_of({"dbo", "deep[1]"}, {"x"})), "3");
  EXPECT_EQ(rows(native(R"(SELECT a.x + b.x + c.x AS x FROM top a, dbo.Top b, fact."sale line" c; -- all three)")),
            "6");
  EXPECT_THAT(error(query_of({"staging", "Top"}, {"x"})), HasSubstr("The table 'staging.Top' does not exist"));
  EXPECT_THAT(error(query_of({"", "Top"}, {"y"})), HasSubstr("The column 'y' does not exist in 'Top'"));
  EXPECT_THAT(error(native("FROM absent")), HasSubstr("absent does not exist"));
  file("top.csv", "x\n5\n");
  EXPECT_THAT(error(query_of({"", "Top"}, {"x"})), AllOf(HasSubstr("Top.parquet"), HasSubstr("top.csv")));
}

TEST_F(FolderSource, GivesAStreamForEachFileThatMayMatch) {
  for (const int month : {3, 1, 2}) {
    parquet(ck::format("Sales/year=2024/month={}/data.parquet", month),
            ck::format("SELECT {0} x, make_date(2024, {0}, 9) AS day", month));
  }
  file("Sales/_temporary/data.parquet", "unfinished");
  file("Sales/notes.txt", "");
  const Job job;
  EXPECT_EQ(source().read(query_of({"", "Sales"}, {"x"}), job).size(), 3);
  EXPECT_EQ(rows(query_of({"", "Sales"}, {"x"})), "1; 2; 3");
  EXPECT_THAT(error(query_of({"", "Sales"}, {"year"})), HasSubstr("'year' does not exist"));
  for (const auto& [condition, expected, streams] : {std::tuple{"x > '1'", "2; 3", 2},
                                                     {"2 >= x", "1; 2", 2},
                                                     {"day BETWEEN '20240201' AND '2/29/2024' AND x <> 9", "2", 1},
                                                     {"x IN (1, 2)", "1; 2", 2},
                                                     {"x = 1 OR x = 3", "1; 3", 2},
                                                     {"x < 1", "", 1},
                                                     {"NOT x = 2", "1; 3", 3},
                                                     {"x > 1.5", "2; 3", 3}}) {
    const Query query = transact(std::string("SELECT * FROM Sales WHERE ") + condition);
    EXPECT_EQ(rows(query), expected) << condition;
    EXPECT_EQ(source().read(query, job).size(), streams) << condition;
  }
  EXPECT_EQ(source().read(native("SELECT x FROM Sales WHERE day >= '2024-02-01'"), job).size(), 2);
  EXPECT_EQ(rows(native("SELECT x FROM Sales WHERE x = 5 // 2")), "2");
  EXPECT_EQ(rows(native("SELECT x / 2 AS x FROM Sales WHERE x = 3")), "1.5");
  EXPECT_EQ(rows(transact("SELECT SUM(x) x FROM Sales")), "6");
  EXPECT_EQ(rows(transact("SELECT TOP 1 x FROM Sales")), "1");
  EXPECT_EQ(rows(transact("SELECT x FROM (SELECT ROW_NUMBER() OVER (ORDER BY day) x FROM Sales) s WHERE x = 2")), "2");
}

TEST_F(FolderSource, FilesOfOneTableMayDiffer) {
  parquet("T/1.parquet", "SELECT 1.5::DECIMAL(4,1) x, 1 y, 2 z");
  parquet("T/2.parquet", "SELECT 'a' y, 1.125::DECIMAL(6,3) x");
  EXPECT_EQ(rows(query_of({"", "T"}, {"x", "y"})), "1.5|1; 1.125|a");
  EXPECT_EQ(rows(transact("SELECT SUM(x) x FROM T")), "2.625");
  EXPECT_THAT(error(query_of({"", "T"}, {"z"})), HasSubstr("2.parquet' lacks 'z'"));
}

TEST_F(FolderSource, RefusesFoldersThatItWouldReadInPart) {
  for (const auto& [extra, message] : {std::pair{"A/b.csv", "both Parquet and CSV"},
                                       {"B/b.csv.gz", "compressed"},
                                       {"C/_delta_log/0.json", "Delta"},
                                       {"D/b.parquet", "D/b.parquet"}}) {
    const std::string name(1, extra[0]);
    parquet(name + "/a.parquet", "SELECT 1 x");
    file(extra, "x\n");
    EXPECT_THAT(error(query_of({"", name}, {"x"})), HasSubstr(message));
  }
}

TEST_F(FolderSource, JoinsTablesWithCalculationsInEitherDialect) {
  parquet("Item.parquet", "FROM (VALUES (7, 'a '), (9, 'b')) t(id, kind)");
  file("Kind.csv", "code,label\nA,First\n");
  Query query{
      .tables = {{"dbo",
                  "Item",
                  "",
                  {{.name = "half", .expression = "Item.id / 2 -- rounded?"}, {.name = "unused", .expression = "("}}},
                 {"dbo", "Kind", "", {{.name = "name", .stored_name = "label"}}}},
      .joins = {{{0, "kind"}, {1, "code"}}},
      .select = {{0, "half"}, {1, "name"}, {1, "name"}}};
  EXPECT_EQ(rows(query), "3.5|First|First");
  query.dialect = sql::Dialect::TransactSql;
  EXPECT_EQ(rows(query), "3|First|First");
}

TEST_F(FolderSource, AQuerysOwnColumnWinsOverACalculation) {
  for (const sql::Dialect dialect : {sql::Dialect::Native, sql::Dialect::TransactSql}) {
    const Table table{
        "", "P", "SELECT 1 AS a, 5 AS b", {{.name = "b", .expression = "gone"}, {.name = "c", .expression = "a + 1"}}};
    EXPECT_EQ(rows(query_of(table, {"b", "c"}, dialect)), "5|2");
  }
}

TEST_F(FolderSource, ReadsOnlyAllowedFilesAndWritesNone) {
  const test::Scratch outside;
  const std::string secret = outside.write("secret.csv", "x\n1\n");
  EXPECT_THAT(error_of([&] { connect({outside.path()}, access()); }), HasSubstr("--allow-files"));
  EXPECT_THAT(error(native(ck::format("FROM read_csv('{}')", secret))), HasSubstr("Permission"));
  std::filesystem::create_symlink(secret, folder.path("link.csv"));
  file("T/a.csv", "x\n1\n");
  std::filesystem::create_directory_symlink(outside.path(), folder.path("T/more"));
  EXPECT_THAT(error(query_of({"", "link"}, {"x"})), HasSubstr("outside the folders"));
  EXPECT_THAT(error(query_of({"", "T"}, {"x"})), HasSubstr("outside the folders"));

  const std::string copy = ck::format("COPY (SELECT 1) TO '{}'", folder.path("written.csv"));
  EXPECT_THAT(error(native(copy + "; SELECT 1 x")), HasSubstr("single SELECT"));
  const Table table{"", "P", "SELECT 1", {{.name = "x", .expression = "1); " + copy + "; SELECT (1"}}};
  EXPECT_THAT(error(query_of(table, {"x"}, sql::Dialect::Native)), HasSubstr("single SELECT"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("written.csv")));
}

TEST_F(FolderSource, DescribesWithoutRunning) {
  using enum DataType;
  const Job job;
  parquet("T.parquet", "SELECT 1 n, 1.5 d, DATE '2024-01-31' AS day, 'x'::BLOB b");
  file("C.csv", "n,s\n");
  EXPECT_EQ(source().describe(query_of({"", "Q", "SELECT n / 0 z, * FROM T"}, {"z", "d", "day", "b"}), job),
            (std::vector{Integer, Decimal, DateTime, Text}));
  EXPECT_EQ(source().describe(query_of({"", "C", "", {{"n", Double}}}, {"s", "n"}), job), (std::vector{Text, Double}));
  EXPECT_THAT(source().describe(query_of({"", "T"}, {}), job), testing::IsEmpty());
  for (const Query& query : {query_of({"", "T"}, {"x"}), query_of({"", "C"}, {"x"})})
    EXPECT_THAT(error_of([&] { source().describe(query, job); }), HasSubstr("'x' does not exist"));
  EXPECT_THAT(error_of([&] { source().describe(transact("SELECT n x, SUM(d) s FROM T"), job); }),
              HasSubstr("GROUP BY"));
}

TEST_F(FolderSource, ALateErrorIsAnError) {
  EXPECT_THAT(
      error(native("SELECT CASE WHEN i < 300000 THEN NULL ELSE error('too late') END x FROM range(400000) t(i)")),
      HasSubstr("too late"));
  EXPECT_EQ(rows(native("SELECT 1 x")), "1");
}

TEST_F(FolderSource, CancelStopsAQueryThatGivesNoRows) {
  Job job;
  job.listener = [&](const Event&) { job.cancellation.cancel(); };
  EXPECT_THAT(error_of([&] { rows_of(source(), native("SELECT max(hash(i)) x FROM range(1000000000000) t(i)"), job); }),
              HasSubstr("cancelled"));
}

TEST_F(FolderSource, ServesSeveralThreads) {
  file("T.csv", "x\n1\n");
  source();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_EQ(rows(native("FROM dbo.T")), "1"); });
}

TEST_F(FileSource, IsReadInPlaceAndNeverChanged) {
  const std::string path = folder.path("my dw.duckdb");
  {
    DuckDb writer(access());
    writer.run(
        ck::format("ATTACH '{}' AS d; USE d; CREATE SCHEMA stage; CREATE TABLE stage.t AS SELECT 'b'::ENUM('a', 'b') x;"
                   "CREATE VIEW v AS SELECT x || '!' AS x FROM stage.t; USE memory; DETACH d",
                   path));
  }
  const std::string before = read_file(path);
  const auto first = connect({path}, access());
  const auto second = connect({"file://" + path}, {{path}, scratch.path()});
  EXPECT_EQ(rows_of(*first, query_of({"Stage", "T"}, {"x"})), "b");
  EXPECT_EQ(rows_of(*second, transact("SELECT x FROM dbo.V WHERE x = 'B!'")), "b!");
  EXPECT_EQ(rows_of(*second, native("FROM v")), "b!");
  EXPECT_THAT(error_of([&] { rows_of(*first, query_of({"dbo", "t"}, {"x"})); }), HasSubstr("'dbo.t' does not exist"));
  EXPECT_EQ(read_file(path), before);
  EXPECT_THAT(error_of([&] { connect({folder.write("bad.duckdb", "no database")}, access()); }),
              HasSubstr("bad.duckdb"));
}

TEST_F(FileSource, ALargeTableComesInPartsAsDoesALargeFile) {
  constexpr std::int64_t kRows = 2'200'000;
  const std::string rows = ck::format("FROM range({}) t(x)", kRows);
  parquet("T.parquet", rows);
  DuckDb(access()).run(ck::format("ATTACH '{}' AS d; CREATE TABLE d.T AS {}", folder.path("d.duckdb"), rows));
  for (const std::string& url : {folder.path(), folder.path("d.duckdb")}) {
    const auto connected = connect({url}, access());
    const Job job;
    const auto streams = connected->read(query_of({"", "T"}, {"x"}), job);
    EXPECT_GE(streams.size(), 2) << url;
    std::int64_t next = 0;
    for (const auto& stream : streams) {
      for (Batch batch; stream->next(batch); next += batch.rows) ASSERT_EQ(batch.columns[0].integers.front(), next);
    }
    EXPECT_EQ(next, kRows) << url;
  }
}

TEST(Location, AServerIsRefusedWithoutRepeatingItsPassword) {
  for (const char* url : {"Provider=SQLNCLI11.1;Data Source=localhost;Password=hun/ter2",
                          "postgresql://me:hun/ter2@localhost/dw", "odbc:PWD=hun/ter2"}) {
    EXPECT_EQ(local_path(url), "");
    EXPECT_THAT(error_of([&] { connect({url}, {}); }), AllOf(HasSubstr("--source"), Not(HasSubstr("ter2"))));
  }
  EXPECT_EQ(local_path("/data/../dw/year=2024/"), "/dw/year=2024");
}

}  // namespace
}  // namespace ck::source
