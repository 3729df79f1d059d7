// What only the SQL for PostgreSQL has to get right: names, types, collations and plans.

#include "source/postgres_fixture.h"
#include "source/select.h"

namespace ck::source {
namespace {

using testing::Not;

class PostgresSelect : public testing::Test {
 protected:
  std::string rows(const Query& query) {
    std::vector<std::string> found = row_texts(*connect({database.url()}, {}), query);
    std::ranges::sort(found);
    return join(found, "; ");
  }
  std::string error(const Query& query) {
    return error_of([&] { rows(query); });
  }
  static Query transact(const std::string& sql) { return query_of({"", "Test", sql}, {"x"}); }
  static Query native(const std::string& sql) { return query_of({"", "Test", sql}, {"x"}, sql::Dialect::Native); }

  std::vector<std::vector<std::string>> texts(const std::string& sql) {
    std::vector<std::vector<std::string>> result;
    for (const auto& row : database.query(sql)) {
      result.emplace_back();
      for (const Value& value : row) result.back().push_back(value.text());
    }
    return result;
  }

  std::string plan(const Query& query) {
    const Target target{.kind = Target::Kind::PostgreSql, .rows = [&](const std::string& sql) { return texts(sql); }};
    std::string lines;
    for (const auto& row : texts("EXPLAIN " + print_select(query, target).sql)) lines += row[0] + "\n";
    return lines;
  }

  tools::Postgres::Database database = new_database();
};

TEST_F(PostgresSelect, NamesMatchInAnyCase) {
  database.run(R"(
      CREATE SCHEMA dbo; CREATE SCHEMA "Stage";
      CREATE TABLE factsales AS SELECT 1 x;
      CREATE TABLE both_places AS SELECT 2 x;
      CREATE VIEW dbo."Both_Places" AS SELECT 3 "X";
      CREATE TABLE "Stage"."É'""" AS SELECT 4 x, 5 "X";
      CREATE TABLE dbo."Twin" AS SELECT 6 x;
      CREATE TABLE dbo."TWIN" AS SELECT 7 x)");
  for (const sql::Dialect dialect : {sql::Dialect::TransactSql, sql::Dialect::Native}) {
    EXPECT_EQ(rows(query_of({"dbo", "FactSales"}, {"X"}, dialect)), "1");
    EXPECT_EQ(rows(query_of({"", "BOTH_PLACES"}, {"x"}, dialect)), "2");
    EXPECT_EQ(rows(query_of({"DBO", "both_places"}, {"x"}, dialect)), "3");
    EXPECT_EQ(rows(query_of({"stage", "é'\""}, {"x", "X"}, dialect)), "4|5");
    EXPECT_EQ(rows(query_of({"", "TWIN"}, {"x"}, dialect)), "7");
    EXPECT_THAT(error(query_of({"dbo", "twin"}, {"x"}, dialect)),
                HasSubstr(R"(could be "dbo"."TWIN" or "dbo"."Twin")"));
    EXPECT_THAT(error(query_of({"Stage", "factsales"}, {"x"}, dialect)), HasSubstr("'Stage.factsales' does not exist"));
  }
}

TEST_F(PostgresSelect, ColumnsHaveTheirTransactSqlTypes) {
  database.run(R"(
      CREATE TYPE size AS ENUM ('S', 'L'); CREATE DOMAIN price AS numeric(19, 4);
      CREATE TABLE t (code char(3), short varchar(2), s size, p price, m money, n numeric, j jsonb, z timestamptz,
                      a text COLLATE "C", b text COLLATE "POSIX");
      INSERT INTO t VALUES ('R', NULL, 'L', 1.5, 2.25, 0.123456789012345, '[1]', '2024-01-31 01:00+02', 'aB', 'b'))");
  EXPECT_EQ(rows(query_of({"", "t"}, {"code", "s", "p", "m", "n", "j", "z"})),
            "R  |L|1.5|2.25|0.123456789012345|[1]|2024-01-30T23:00:00");
  EXPECT_EQ(
      rows(transact("SELECT code + ISNULL(short, 'long') + s + CONVERT(varchar, p) + CONVERT(varchar, m / 2, 2) + "
                    "CAST(j AS varchar) + REPLACE(a, b, '!') + CONVERT(varchar, n * 2) x FROM t WHERE s = 'l' "
                    "AND a < b AND DAY(z) = 30")),
      "R  loL1.501.1250[1]a!0.24691358");
}

TEST_F(PostgresSelect, DistinctDropsOnlyExactRepeats) {
  database.run(
      "CREATE TABLE t (x bpchar, j json); INSERT INTO t VALUES ('a', '1'), ('a', '1'), ('A', '1'), ('a', ' 1')");
  for (const sql::Dialect dialect : {sql::Dialect::TransactSql, sql::Dialect::Native}) {
    Query query = query_of({"", "t"}, {"x", "j"}, dialect);
    query.distinct = true;
    EXPECT_EQ(rows(query), "A|1; a| 1; a|1");
  }
}

TEST_F(PostgresSelect, ItsOwnSqlIsPassedOn) {
  database.run("CREATE TABLE item AS SELECT 7 id, 'a' kind");
  const Query query{
      .tables = {{"dbo", "Item", "", {{.name = "half", .expression = "Item.id / 2.0::float -- exactly"}}},
                 {"", "Kind", R"(WITH k AS (SELECT 'a' code, $q$;')$q$ || E'\');' label) TABLE k; -- end)"}},
      .joins = {{{0, "Kind"}, {1, "code"}}},
      .select = {{0, "half"}, {1, "Label"}}};
  EXPECT_EQ(rows(query), "3.5|;')');");
  EXPECT_EQ(rows(query_of({"", "item"}, {}, sql::Dialect::Native)), "");
  EXPECT_THAT(error(native("SELECT 1 x; SELECT 2")), HasSubstr("several statements"));
  EXPECT_THAT(error(native("SELECT 1 x) a, (SELECT 2")), HasSubstr("never opened"));
}

TEST_F(PostgresSelect, PartitionFiltersPruneAndUseIndexes) {
  database.run(R"(
      CREATE TABLE by_key (x int, code char(2)) PARTITION BY RANGE (x);
      CREATE TABLE key_old PARTITION OF by_key FOR VALUES FROM (0) TO (20240101);
      CREATE TABLE key_new PARTITION OF by_key DEFAULT;
      CREATE TABLE by_day (x date) PARTITION BY RANGE (x);
      CREATE TABLE day_old PARTITION OF by_day FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
      CREATE TABLE day_new PARTITION OF by_day FOR VALUES FROM ('2024-01-01') TO (MAXVALUE);
      CREATE TABLE by_zone (x timestamptz) PARTITION BY RANGE (x);
      CREATE TABLE zone_old PARTITION OF by_zone FOR VALUES FROM (MINVALUE) TO ('2023-12-30');
      CREATE TABLE zone_new PARTITION OF by_zone FOR VALUES FROM ('2023-12-30') TO (MAXVALUE);
      CREATE INDEX ON by_key (x); CREATE INDEX ON by_day (x); CREATE INDEX ON by_zone (x);
      SET enable_seqscan = off)");
  for (const std::string filter : {
           "by_key WHERE x BETWEEN 20240101 AND 20240131",
           "by_key WHERE x >= '20240101' AND code = 'a'",
           "by_key WHERE x IN (20240101, 20240102)",
           "by_key WHERE x = CONVERT(int, CONVERT(char(8), GETDATE(), 112))",
           "by_day WHERE x = '20241011'",
           "by_day WHERE x >= CONVERT(DATETIME, '2024-01-02 00:00:00', 102)",
           "by_day WHERE x > CONVERT(date, '11/10/2024', 103)",
           "by_day WHERE x > DATEADD(day, -1, GETDATE())",
           "by_zone WHERE x BETWEEN '1/1/2024' AND '20240131 23:59'",
       }) {
    EXPECT_THAT(plan(transact("SELECT * FROM dbo." + filter)),
                AllOf(HasSubstr("_new"), Not(HasSubstr("_old")), HasSubstr("Index Cond")))
        << filter;
  }
}

}  // namespace
}  // namespace ck::source
