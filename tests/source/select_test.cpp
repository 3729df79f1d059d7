// The SQL that is sent to SQL Server and to other ODBC databases, none of which runs here.

#include "source/select.h"

#include "source/fixture.h"

namespace ck::source {
namespace {

using testing::StartsWith;

class PassedSql : public testing::Test {
 protected:
  std::string sql(const Query& query) { return print_select(query, target).sql; }
  /// For the column `x` of a query.
  std::string around(const std::string& text) { return sql(query_of({"", "P", text}, {"x"}, dialect)); }

  std::vector<sql::Field> fields = {{"x", sql::kInt}};
  std::vector<std::string> described;
  sql::Dialect dialect = sql::Dialect::TransactSql;
  Target target{.kind = Target::Kind::SqlServer, .describe = [this](const std::string& select) {
                  described.push_back(select);
                  return fields;
                }};
};

TEST_F(PassedSql, JoinsTablesQueriesAndCalculations) {
  const Query query{.dialect = dialect,
                    .tables = {{"dbo", "It]em", "", {{.name = "half", .expression = "dbo.[It]]em].id / 2 -- why?"}}},
                               {"", "Kind", "SELECT x FROM k", {{.name = "code", .stored_name = "X"}}}},
                    .joins = {{{0, "kind"}, {1, "code"}}},
                    .select = {{0, "half"}, {1, "code"}}};
  const Select select = print_select(query, target);
  EXPECT_EQ(
      select.sql,
      "SELECT t0.c0 AS c0, t1.c0 AS c1 FROM (SELECT (dbo.[It]]em].id / 2) AS c0, [kind] AS c1 FROM [dbo].[It]]em]) "
      "t0, (SELECT [x] AS c0, [x] AS c1 FROM (SELECT x FROM k) [Kind]) t1 WHERE t0.c1 = t1.c1");
  EXPECT_EQ(select.subject, "the table 'It]em' joined to the query of 'Kind'");
  EXPECT_THAT(described, testing::ElementsAre("SELECT * FROM (SELECT x FROM k) [Kind] WHERE 1 = 0"));
  EXPECT_EQ(sql(query_of({"", "T"}, {})), "SELECT 1 AS one FROM (SELECT 1 AS one FROM [T]) t0");
}

TEST_F(PassedSql, AQuerysOwnColumnWinsOverACalculation) {
  const Table table{"", "P", "SELECT 1 x", {{.name = "X", .expression = "gone"}, {.name = "y", .expression = "x + 1"}}};
  EXPECT_THAT(sql(query_of(table, {"X", "y"})), HasSubstr("(SELECT [x] AS c0, (x + 1) AS c1 FROM (SELECT 1 x) [P])"));
}

TEST_F(PassedSql, BecomesFitForADerivedTable) {
  for (const auto& [text, body] : std::vector<std::pair<std::string, std::string>>{
           {"/* a /* b */ ; */ SELECT ';' x; -- it's (\n;", "SELECT ';' x"},
           {"SELECT x -- first\nFROM [a;)] ORDER BY x DESC;", "SELECT x -- first\nFROM [a;)]"},
           {"SELECT TOP 5 x FROM t ORDER BY x", ""},
           {"SELECT x FROM t ORDER BY x OFFSET 1 ROWS", ""},
           {"SELECT x FROM t ORDER BY offset", "SELECT x FROM t"},
           {"SELECT TOP 1 x FROM t UNION SELECT 2 ORDER BY x", "SELECT TOP 1 x FROM t UNION SELECT 2"},
           {"SELECT RANK() OVER (ORDER BY a) x FROM t WITH (NOLOCK) PIVOT (SUM(n) FOR s IN (a)) p", ""},
       }) {
    EXPECT_EQ(around(text),
              ck::format("SELECT t0.c0 AS c0 FROM (SELECT [x] AS c0 FROM ({}) [P]) t0", body.empty() ? text : body));
  }
}

TEST_F(PassedSql, WithAndOptionMoveOutside) {
  EXPECT_EQ(around(";WITH a(x) AS (SELECT 1), [b] AS (SELECT * FROM a) SELECT x FROM b ORDER BY x OPTION (MAXDOP 1)"),
            "WITH a(x) AS (SELECT 1), [b] AS (SELECT * FROM a) SELECT t0.c0 AS c0 FROM (SELECT [x] AS c0 FROM "
            "(SELECT x FROM b) [P]) t0 OPTION (MAXDOP 1)");
  EXPECT_THAT(described.back(), StartsWith("WITH a(x) AS"));

  const Table common{"", "P", "WITH a AS (SELECT 1 x) SELECT x FROM a"};
  Query query{.dialect = dialect, .tables = {common, common}, .select = {{0, "x"}}};
  EXPECT_THAT(sql(query), StartsWith("WITH a AS (SELECT 1 x) SELECT t0"));
  for (const Table& hidden : {Table{"", "A"}, Table{"", "Q", "SELECT x FROM [A]"}}) {
    query.tables[1] = hidden;
    EXPECT_THAT(error_of([&] { sql(query); }), HasSubstr("'A' is used both by a query's WITH clause"));
  }
}

TEST_F(PassedSql, IsOneSelectOrIsNeverSent) {
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT 1) t DELETE FROM x SELECT * FROM (SELECT 1", "never opened"},
           {"SELECT 1; DELETE FROM x", "several statements"},
           {"WITH a AS (SELECT 1 x) DELETE FROM a SELECT 1", "has DELETE for its verb"},
           {"EXEC load", "has EXEC for its verb"},
           {"WITH a AS (SELECT 1)", "nothing after"},
           {"WITH", "nothing after"},
           {"SELECT (1", "lacks a closing )"},
           {"SELECT 'a", "lacks a closing '"},
           {"SELECT 1 /* /* */", "never closed"},
           {"; -- nothing", "is empty"},
       }) {
    EXPECT_THAT(error_of([&] { around(text); }), AllOf(HasSubstr(fault), HasSubstr("the query of 'P'"))) << text;
  }
  const Table table{"dbo", "T", "", {{.name = "x", .expression = "1) x FROM t DELETE FROM t SELECT (1"}}};
  EXPECT_THAT(error_of([&] { sql(query_of(table, {"x"})); }), HasSubstr("never opened"));
  EXPECT_THAT(described, testing::IsEmpty());
}

TEST_F(PassedSql, TextIsNeverMadeDistinctByTheSource) {
  Query query = query_of({"dbo", "T"}, {"x", "y"});
  query.distinct = true;
  fields = {{"c0", sql::kInt}, {"c1", sql::kDateTime}};
  EXPECT_THAT(sql(query), StartsWith("SELECT DISTINCT t0.c0"));
  fields[1].type = sql::kText;
  EXPECT_THAT(sql(query), StartsWith("SELECT t0.c0"));
}

TEST_F(PassedSql, OtherDatabasesGetTheirOwnQuotesAndNoTransactSql) {
  target.kind = Target::Kind::Other;
  target.quote = '`';
  EXPECT_THAT(error_of([&] { around("SELECT 1 x"); }), HasSubstr("T-SQL"));
  EXPECT_THAT(sql(query_of({"dw", "a`b"}, {"X"})), HasSubstr("(SELECT `x` AS c0 FROM `dw`.`a``b`) t0"));
  dialect = sql::Dialect::Native;
  EXPECT_THAT(around("WITH a AS (SELECT 1 `;`) SELECT * FROM a ORDER BY 1; -- end"),
              HasSubstr("FROM (WITH a AS (SELECT 1 `;`) SELECT * FROM a ORDER BY 1) `P`"));
  target.quote = ' ';
  EXPECT_THAT(sql(query_of({"", "T_1"}, {"x"})), HasSubstr("(SELECT x AS c0 FROM T_1)"));
  EXPECT_THAT(error_of([&] { sql(query_of({"", "a b"}, {"x"})); }), HasSubstr("'a b' needs quotes"));
}

}  // namespace
}  // namespace ck::source
