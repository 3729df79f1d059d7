// Stamps of files: what changes them, what does not, and which queries have none.

#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/date.h"
#include "source/changes/tally.h"
#include "source/changes/witness.h"
#include "source/m_fixture.h"
#include "sql/print/printer.h"

namespace ck::source {
namespace {

using Streams = std::vector<std::unique_ptr<Stream>>;
constexpr auto kNative = sql::Dialect::Native;

Stamp stamp_of(const Streams& streams) {
  std::vector<Tally> tallies;
  for (const auto& stream : streams) tallies.push_back({.stamp = stream->stamp()});
  return tally_of_streams(tallies).stamp;
}

class Stamps : public m::MTest {
 protected:
  /// Waits for the clock to move on from all that was written.
  void settle() const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      while (!file_at(entry.path()).stamp.settled_by(now_utc())) ::usleep(2000);
    }
  }

  Stamp stamp(const Query& query) {
    settle();
    return stamp_of(connect({url, declared}, access())->read(query, job));
  }
  Stamp stamp(const std::string& sql, sql::Dialect dialect = sql::Dialect::TransactSql) {
    return stamp(query_of({"", "q", sql}, {"a"}, dialect));
  }

  /// Before reading and after it, the streams must have the same.
  Stamp m_stamp(const std::string& text) {
    settle();
    m::Evaluator own = evaluator();
    const Streams streams = own.read(text, wanted, "M").streams;
    const Stamp before = stamp_of(streams);
    row_texts(streams);
    EXPECT_EQ(stamp_of(streams), before) << text;
    return before;
  }

  /// None may be absent, and no two the same.
  void expect_new(Stamp found) { EXPECT_TRUE(seen_.insert(found).second) << "stamp " << seen_.size(); }

  std::vector<DeclaredColumn> wanted = {{"a", DataType::Integer}};

 private:
  std::set<Stamp> seen_ = {kNoStamp};
};

TEST_F(Stamps, CoverTheQueryAndJustTheFilesThatItReads) {
  parquet("t/1.parquet", "SELECT 1 AS a");
  parquet("t/2.parquet", "SELECT 20 AS a");
  const std::string low = "SELECT a FROM t WHERE a < 10";
  const Stamp first = stamp(low);
  expect_new(first);
  expect_new(stamp("SELECT a FROM t WHERE a < 9"));
  expect_new(stamp("SELECT a FROM t"));
  const Stamp native = stamp(low, kNative);
  EXPECT_NE(native, kNoStamp);

  parquet("t/2.parquet", "SELECT 21 AS a");
  parquet("t/3.parquet", "SELECT 30 AS a");
  EXPECT_EQ(stamp(low), first);
  EXPECT_EQ(stamp(low, kNative), native);
  expect_new(stamp("SELECT a FROM t"));
  parquet("t/2.parquet", "SELECT 2 AS a");
  expect_new(stamp(low));
  std::filesystem::remove(folder.path() + "/t/1.parquet");
  expect_new(stamp(low));
  EXPECT_THAT(events, testing::IsEmpty());
}

TEST_F(Stamps, CoverEveryTableOfAQuery) {
  for (const char* extension : {"parquet", "csv"}) {
    const std::string name = ck::format("u_{}", extension);
    declared = {{"", name, "", wanted}};
    parquet("t.parquet", "SELECT 1 AS a");
    for (const char* rows : {"SELECT 1 AS a", "SELECT 2 AS a"}) {
      parquet(name + "." + extension, rows);
      expect_new(stamp(ck::format("WITH w AS (SELECT a FROM {}) SELECT a FROM t WHERE a IN (SELECT a FROM w)", name)));
      expect_new(stamp(ck::format("SELECT abs(a) // 1 AS a FROM t JOIN {} USING (a)", name), kNative));
    }
  }
}

TEST_F(Stamps, OfCsvFilesCoverDeclaredTypesAndNeedNoReading) {
  file("t.csv", "a\n1\nnot a number\n");
  for (const DataType type : {DataType::Text, DataType::Integer}) {
    declared = {{"", "t", "", {{"a", type}}}};
    expect_new(stamp(query_of({"", "t"}, {"a"})));
    expect_new(stamp("SELECT * FROM t"));
    expect_new(stamp("SELECT * FROM t", kNative));
  }
  EXPECT_THAT(error(query_of({"", "q", "SELECT * FROM t"}, {"a"})), HasSubstr("not a number"));
}

TEST_F(Stamps, ShowAChangeThatKeepsSizeAndModificationTime) {
  const std::string path = folder.write("t.csv", "a\n1\n");
  const auto modified = std::filesystem::last_write_time(path);
  expect_new(stamp("SELECT * FROM t"));
  file("t.csv", "a\n2\n");
  std::filesystem::last_write_time(path, modified);
  expect_new(stamp("SELECT * FROM t"));
}

TEST_F(Stamps, AreWithheldWithinTheClocksGrain) {
  const File written = file_at(folder.write("t.csv", "a\n1\n"));
  const std::int64_t changed = written.stamp.changed / 1000;
  EXPECT_EQ(Evidence({}, {written}, {changed + 9'000}).stamp(), kNoStamp);
  EXPECT_NE(Evidence({}, {written}, {changed + 4'000'000}).stamp(), kNoStamp);
}

TEST_F(Stamps, AreWithdrawnIfAFileChangesBeforeItIsRead) {
  for (const char* table : {"p.parquet", "c.csv"}) {
    parquet(table, "SELECT 1 AS a");
    settle();
    const auto opened = connect({url}, access());
    const Streams streams = opened->read(query_of({"", "q", ck::format("SELECT a FROM {}", table[0])}, {"a"}), job);
    EXPECT_NE(stamp_of(streams), kNoStamp);
    parquet(table, "SELECT 2 AS a");
    EXPECT_THAT(row_texts(streams), testing::ElementsAre("2"));
    EXPECT_EQ(stamp_of(streams), kNoStamp);
  }
}

TEST_F(Stamps, AreAbsentWhereRowsCanChangeByThemselves) {
  parquet("p.parquet", "SELECT 1 AS a");
  parquet("c.csv", "SELECT 1 AS a");
  declared = {{"", "c", "", wanted}};
  for (const std::string table : {"p", "c"}) {
    EXPECT_EQ(stamp("SELECT a FROM " + table + " WHERE a < YEAR(GETDATE())"), kNoStamp);
    EXPECT_EQ(stamp("SELECT (SELECT DAY(CURRENT_TIMESTAMP)) AS a FROM " + table), kNoStamp);
    EXPECT_EQ(stamp(query_of({"", table, "", {{.name = "n", .expression = "SYSDATETIME()"}}}, {"n"})), kNoStamp);
    EXPECT_EQ(stamp(query_of({"", table, "", {{.name = "n", .expression = "random()"}}}, {"n"}, kNative)), kNoStamp);
    for (const char* value : {"random()", "now()", "CURRENT_DATE", "localtimestamp", "age(DATE '2000-01-01')"})
      EXPECT_EQ(stamp(ck::format("SELECT {} AS a FROM {}", value, table), kNative), kNoStamp) << value;
    EXPECT_EQ(stamp("SELECT a FROM " + table + " USING SAMPLE 50%", kNative), kNoStamp);
  }
  const std::string path = sql::text_literal(folder.path() + "/p.parquet");
  EXPECT_EQ(stamp("SELECT a FROM " + path, kNative), kNoStamp);
  EXPECT_EQ(stamp(ck::format("SELECT a FROM read_parquet({})", path), kNative), kNoStamp);
}

TEST_F(Stamps, OfADuckDbFileAreForStoredTablesOnly) {
  url += "/w.duckdb";
  const auto run = [&](const char* sql) {
    DuckDb(access()).run(ck::format("ATTACH {} AS w; USE w; {}", sql::text_literal(url), sql));
  };
  run("CREATE TABLE t AS SELECT 1 AS a; CREATE VIEW v AS SELECT random() AS a;"
      "CREATE TABLE g (b INTEGER, a AS (now()))");
  const Stamp first = stamp("SELECT a FROM t");
  expect_new(first);
  EXPECT_EQ(stamp("SELECT a FROM t"), first);
  EXPECT_EQ(stamp("SELECT a FROM v"), kNoStamp);
  EXPECT_EQ(stamp("SELECT a FROM g"), kNoStamp);
  run("PRAGMA disable_checkpoint_on_shutdown; UPDATE t SET a = 2");
  expect_new(stamp("SELECT a FROM t"));
}

TEST_F(Stamps, OfMCoverItsFilesAndParameters) {
  file("in/a.csv", "a\n1\n");
  share("Root", ck::format(R"("{}/in" meta [IsParameterQuery = true])", folder.path()));
  share("Read", "(content) => Table.PromoteHeaders(Csv.Document(content))");
  share("Skipped", "0");
  const std::string one = R"(Table.Skip(Read(File.Contents(Root & "/a.csv")), Skipped))";
  const std::string all = "Table.Combine(List.Transform(Folder.Files(Root)[Content], Read))";
  const Stamp first = m_stamp(one);
  expect_new(first);
  EXPECT_EQ(evaluator().stamp(one, wanted), first);
  expect_new(m_stamp(all));

  file("in/deeper/b.csv", "a\n2\n");
  EXPECT_EQ(m_stamp(one), first);
  expect_new(m_stamp(all));
  EXPECT_EQ(evaluator().stamp(all, wanted), m_stamp(all));
  file("in/a.csv", "a\n3\n");
  expect_new(m_stamp(one));
  expect_new(m_stamp(all));
  section.expressions.back().expression = "1";
  expect_new(m_stamp(one));
  wanted.front().type = DataType::Text;
  expect_new(m_stamp(one));
  EXPECT_NE(evaluator().stamp(R"(Excel.Workbook(File.Contents(Root & "/a.csv")){0}[Data])", wanted), kNoStamp);

  for (const char* rows :
       {"Date.Day(DateTime.LocalNow())", "Number.Random()", "Date.IsInCurrentYear(#date(2024, 1, 1))",
        R"(Web.Contents("http://127.0.0.1/"))", R"(Sql.Database("s", "d"))", R"(List.Transform({Root}, File.Contents))",
        R"(((path) => File.Contents(path))(Root))", "Folder.Files(Root){0}[Date accessed]"}) {
    section.expressions.back().expression = rows;
    EXPECT_EQ(evaluator().stamp(one, wanted), kNoStamp) << rows;
  }
}

TEST_F(Stamps, OfMStepsOverATableAreThoseOfItsFiles) {
  parquet("t/1.parquet", "SELECT 1 AS a");
  parquet("t/2.parquet", "SELECT 20 AS a");
  redirections[""] = url;
  share("Low", R"(Table.SelectRows(Sql.Database("s", "d"){[Schema = "dbo", Item = "t"]}[Data], each [a] < 10))");
  const std::string doubled = R"(Table.TransformColumns(Low, {"a", each _ * 2}))";
  const Stamp first = m_stamp(doubled);
  expect_new(first);
  expect_new(m_stamp("Low"));
  expect_new(m_stamp(R"(Table.TransformColumns(Low, {"a", each _ * 3}))"));
  EXPECT_EQ(m_stamp(R"(Table.TransformColumns(Low, {"a", each _ * Table.RowCount(Low)}))"), kNoStamp);
  parquet("t/2.parquet", "SELECT 21 AS a");
  EXPECT_EQ(m_stamp(doubled), first);
  parquet("t/1.parquet", "SELECT 2 AS a");
  expect_new(m_stamp(doubled));
}

}  // namespace
}  // namespace ck::source
