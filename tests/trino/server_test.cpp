// The connector, against a real coordinator and worker.

#include "engine/engine.h"
#include "engine/shop.h"
#include "source/changes/tally.h"
#include "sql/tree.h"
#include "support/duck.h"
#include "support/tabular_sketch.h"
#include "trino/cluster.h"

namespace ck::source {
namespace {

using test::eventually;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;

/// Values in Trino's SQL, and as they arrive.
const std::vector<std::pair<std::string, std::string>> kValues = {
    {"true", "true"},
    {"TINYINT '-128'", "-128"},
    {"-9223372036854775808", "-9223372036854775808"},
    {"9007199254740993", "9007199254740993"},
    {"REAL '0.1'", "0.10000000149011612"},
    {"0.30000000000000004e0", "0.30000000000000004"},
    {"4.9e-324", "5e-324"},
    {"nan()", to_text(std::numeric_limits<double>::quiet_NaN())},
    {"-infinity()", to_text(-std::numeric_limits<double>::infinity())},
    {"DECIMAL '-9999999999999999999999999999.9999999999'", "-9999999999999999999999999999.9999999999"},
    {"DECIMAL '0.00000000000000000000000000000000000010'", "0.0000000000000000000000000000000000001"},
    {"DECIMAL '100'", "100"},
    {"DECIMAL '0.00'", "0"},
    {"DATE '0001-01-01'", "0001-01-01"},
    {"TIMESTAMP '1969-12-31 23:59:59.999999'", "1969-12-31T23:59:59.999999"},
    {"TIMESTAMP '2024-01-31 17:05'", "2024-01-31T17:05:00"},
    {"TIMESTAMP '9999-12-31 23:59:59.999999999999'", "9999-12-31T23:59:59.999999"},
    {"TIMESTAMP '2024-01-31 01:30:00.5 Asia/Tokyo'", "2024-01-30T16:30:00.5"},
    {"TIMESTAMP '2024-01-31 01:30:00.123456789 +02:00'", "2024-01-30T23:30:00.123456"},
    {"TIME '17:05:09.123456789'", "1899-12-30T17:05:09.123456"},
    {R"('Žluť 😀 "\' || chr(10))", "Žluť 😀 \"\\\n"},
    {"CAST('ab' AS CHAR(4))", "ab"},
    {"UUID 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
    {"X'6162'", "null"},
    {"NULL", "null"},
};

/// It goes on for longer than any test waits.
const Query kEndless = native("SELECT sequential_number v FROM TABLE(sequence(1, 1000000000000))");

class RealTrino : public testing::Test {
 protected:
  void SetUp() override {
    trino = shared_trino();
    if (trino == nullptr) GTEST_SKIP() << "CUBEKILN_TRINO is not set. `./dev test` installs Trino and sets it.";
    source = connect({.url = trino->url()}, {});
  }

  std::string error(const Query& query) {
    return error_of([&] { rows_of(*source, query); });
  }
  /// Replaces the one file of a table's folder.
  void write(const std::string& table, const std::string& sql) {
    tools::Duck().run(ck::format("COPY ({}) TO {}", sql, tools::sql_text(folder.write(table + "/rows.parquet", ""))));
  }
  void add_table(const std::string& table, const std::string& sql) {
    write(table, sql);
    trino->add_table(table, folder.path(table));
  }
  std::optional<Fingerprint> probed(const Query& query) { return source->read(query, job).front()->probe(); }
  Fingerprint loaded(const Query& query) { return read_through(*source->read(query, job).front(), job).fingerprint; }

  tools::Trino* trino = nullptr;
  test::Scratch folder;
  const Job job;
  std::unique_ptr<Source> source;
};

TEST_F(RealTrino, ReadsAndHashesEveryOrdinaryType) {
  EXPECT_THAT(source->identify({}), StartsWith("Trino 434"));
  std::vector<std::string> items;
  std::vector<std::string> names;
  std::vector<std::string> expected;
  for (const auto& [sql, text] : kValues) {
    names.push_back(ck::format("V{}", names.size()));
    items.push_back(ck::format("IF(sequential_number = 1, {}) {}", sql, names.back()));
    expected.push_back(text);
  }
  const Query query = native(ck::format("SELECT {} FROM TABLE(sequence(1, 2))", join(items, ", ")), names);
  EXPECT_THAT(
      row_texts(*source, query),
      testing::UnorderedElementsAre(join(expected, "|"), join(std::vector<std::string>(names.size(), "null"), "|")));
  EXPECT_EQ(probed(query), loaded(query));
}

TEST_F(RealTrino, OtherTypesArriveAsTextAndAreHashedHere) {
  Query query =
      native(R"(SELECT ARRAY[1, 2] a, MAP(ARRAY['k'], ARRAY[true]) m, JSON '{"a":1}' j, INTERVAL '90' MINUTE i)",
             {"a", "m", "j", "i"});
  query.distinct = true;
  EXPECT_EQ(rows_of(*source, query), R"([1,2]|{"k":true}|{"a":1}|0 01:30:00.000)");
  EXPECT_EQ(probed(query), std::nullopt);
}

TEST_F(RealTrino, PagesThroughManyRowsAndHashesThemAlike) {
  const Query query = native(
      "SELECT n, nullif(n % 3, 0) * 0.25 d, n / 7e0 f, 'text ' || CAST(n AS VARCHAR) t "
      "FROM TABLE(sequence(1, 100000)) s(n)",
      {"n", "d", "f", "t"});
  std::int64_t sum = 0;
  const Tally tally = read_through(*source->read(query, job).front(), job, [&](const Batch& batch) {
    for (const std::int64_t n : batch.columns[0].integers) sum += n;
  });
  EXPECT_EQ(sum, 5'000'050'000);
  EXPECT_EQ(probed(query), tally.fingerprint);
  for (const Query& other : {native("SELECT 1 v WHERE false"), native("VALUES 1, 2", {}),
                             native("SELECT 1 v", std::vector<std::string>(260, "v"))})
    EXPECT_EQ(probed(other), loaded(other));
}

TEST_F(RealTrino, FindsTablesAndFiltersThem) {
  trino->run(
      "CREATE VIEW kinds AS SELECT * FROM (VALUES "
      "(1, CAST('ab' AS CHAR(4)), 'it''s', DATE '2024-01-31', TIMESTAMP '2024-01-01 01:00:00.000000 Asia/Tokyo'), "
      "(2, NULL, 'b', DATE '2024-02-01', NULL)) t(id, code, name, day, moment)");
  const Table table{"DBO", "Kinds", "", {{.name = "x", .expression = "Code + CAST(YEAR(Moment) AS varchar)"}}};
  EXPECT_THAT(row_texts(*source, query_of(table, {"ID", "x"})), testing::UnorderedElementsAre("1|ab  2023", "2|null"));
  sql::Expression condition{.kind = sql::Expression::Kind::And};
  for (const auto& [name, literal] : {std::pair("name", sql::literal("it's", sql::kText)),
                                      std::pair("day", sql::literal(DateTime{1'706'659'200'000'000}, sql::kDate))})
    condition.operands.push_back({.kind = sql::Expression::Kind::Compare,
                                  .name = "=",
                                  .operands = {{.kind = sql::Expression::Kind::Column, .name = name}, literal}});
  for (const sql::Dialect dialect : {sql::Dialect::TransactSql, sql::Dialect::Native})
    EXPECT_THAT(row_texts(source->read_where(query_of(table, {"ID"}, dialect), condition, job)), ElementsAre("1"));
}

TEST_F(RealTrino, ErrorsNameTheCause) {
  EXPECT_THAT(error(query_of({"dbo", "Nope"}, {"v"})),
              AllOf(HasSubstr("'hive.dbo.nope' does not exist"), HasSubstr("TABLE_NOT_FOUND")));
  EXPECT_THAT(error(native("SELECT 1 / (50000 - sequential_number) v FROM TABLE(sequence(1, 60000))")),
              AllOf(HasSubstr("DIVISION_BY_ZERO"), HasSubstr("Reading")));
  EXPECT_THAT(error(native("SELECT 1 v); DROP TABLE t")), HasSubstr("single SELECT"));
  EXPECT_THAT(error_of([&] { source->set_flags({}, job); }), HasSubstr("only in PostgreSQL or SQL Server"));
  add_table("words", "SELECT 'a' w, 1e0::DOUBLE f");
  for (const char* sql : {"SELECT TOP (1 + 1) w v FROM words", "SELECT DATEADD(mcs, 1, 0) v",
                          "SELECT CONVERT(varchar, f, 2) v FROM words"})
    EXPECT_THAT(error(query_of({"", "q", sql}, {"v"})), HasSubstr("translated")) << sql;
  Query ordered = query_of({"", "q", "SELECT w v FROM words WHERE w < 'z'"}, {"v"});
  ordered.collation = Collation::named("Finnish_Swedish_CI_AS");
  EXPECT_THAT(error(ordered), HasSubstr("alphabet"));
}

TEST_F(RealTrino, CancellingStopsTheQuery) {
  Job cancelled;
  const auto streams = source->read(kEndless, cancelled);
  Batch batch;
  ASSERT_TRUE(streams.front()->next(batch));
  cancelled.cancellation.cancel();
  EXPECT_THAT(error_of([&] { streams.front()->next(batch); }), HasSubstr("cancelled"));
  eventually([&] {
    return trino
               ->query(
                   "SELECT 1 FROM system.runtime.queries WHERE source = 'Cubekiln' AND error_code = 'USER_CANCELED'")
               .size() == 1;
  });
}

class TrinoModels : public RealTrino {
 protected:
  /// Three months of 1,000 sales.
  static std::string sales(std::string_view amount) {
    return ck::format(
        "SELECT i::INT id, (i % 3 + 1)::INT AS month, (i % 2)::INT product, ({})::DECIMAL(19,4) amount FROM "
        "range(3000) t(i)",
        amount);
  }
  void add_tables() {
    add_table("Sales", sales("0.01"));
    add_table("Product", "FROM (VALUES (0, 'Bike'), (1, 'Cap')) t(id, name)");
  }

  /// The statements that fetched rows.
  std::vector<std::string> run(const engine::Request& request) {
    std::mutex mutex;
    std::vector<std::string> reads;
    const Job listening{.listener = [&](const Event& event) {
      const std::scoped_lock lock(mutex);
      if (event.kind == Event::Kind::SourceQuery && !event.text.starts_with("SELECT count(*)"))
        reads.push_back(event.text);
    }};
    EXPECT_EQ(test::error_text(test::send(*connection, request, listening)), "");
    return reads;
  }
  std::vector<std::string> refresh() { return run(test::statement(R"({"refreshChanges": {"database": "Shop"}})")); }

  std::shared_ptr<engine::Engine> engine = std::make_shared<engine::Engine>(engine::Options{folder.path("data")});
  std::unique_ptr<engine::Connection> connection = engine::connect(engine);
};

TEST_F(TrinoModels, ACubeReloadsOnlyThePartitionThatChanged) {
  add_tables();
  const tools::Sketch sketch(R"(
database Shop
table sales product:int amount:decimal
table product id:int name:text
  calculation label:text as name + ' ' + CAST(id AS varchar)
dimension Product product
  attribute Product id name=label
cube Retail
  group Sales sales
    measure Amount amount
    link Product product
    partition M1 as SELECT * FROM [dbo].[Sales] WHERE [Month] = 1
    partition M2 as SELECT * FROM [dbo].[Sales] WHERE [Month] = 2
    partition M3 as SELECT * FROM [dbo].[Sales] WHERE [Month] = 3
)");
  const auto bikes = [&] {
    return test::cell_text(
        test::send(*connection, test::statement("SELECT FROM Retail WHERE Product.Product.[Bike 0]")));
  };
  run({engine::Deploy{sketch.assl(), {{"", trino->url()}}}});
  run(test::process());
  EXPECT_EQ(bikes(), "15");
  EXPECT_THAT(refresh(), IsEmpty());
  write("Sales", sales("IF(i = 4, 1.01, 0.01)"));
  EXPECT_THAT(refresh(), ElementsAre(HasSubstr("'2'")));
  EXPECT_EQ(bikes(), "16");
}

TEST_F(TrinoModels, ATabularModelLoadsByMAndBySql) {
  add_tables();
  tools::TabularSketch sketch;
  sketch.merge(R"(
database Shop
table Sales
  partition Old as SELECT * FROM sales WHERE month < 3
  partition New m as Table.SelectRows(Sql.Database("127.0.0.1", "dw"){[Schema = "dbo", Item = "Sales"]}[Data], each [month] = 3)
)",
               "table sales id:int month:int product:int amount:decimal");
  run({engine::Deploy{.sources = {{"", trino->url()}}, .bim = sketch.json()}});
  EXPECT_THAT(run(test::statement(R"({"refresh": {"type": "full", "objects": [{"database": "Shop"}]}})")),
              testing::Each(HasSubstr("WHERE")));
  const engine::Response answer = test::send(*connection, test::statement(R"(EVALUATE ROW("x", SUM(Sales[amount])))"));
  ASSERT_EQ(test::error_text(answer), "");
  EXPECT_EQ(to_text(answer.rowset().at(0, "[x]")), "30");
  EXPECT_THAT(refresh(), IsEmpty());
}

/// A suite of its own, so that it comes after those above.
using LostWorker = RealTrino;

TEST_F(LostWorker, IsAnErrorAndNoShortResult) {
  const auto streams = source->read(kEndless, job);
  Batch batch;
  ASSERT_TRUE(streams.front()->next(batch));
  trino->kill_worker();
  EXPECT_THAT(error_of([&] { read_through(*streams.front(), job); }), HasSubstr("Trino error"));
  trino->start_worker();
  EXPECT_EQ(rows_of(*source, native("SELECT count(*) v FROM TABLE(sequence(1, 9))")), "9");
}

}  // namespace
}  // namespace ck::source
