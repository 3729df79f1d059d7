// Seeded edits of awkward rows, on every kind of source: two fingerprints are equal exactly when the rows are.

#include <map>
#include <random>
#include <set>

#include "source/changes/server_hash.h"
#include "source/changes/tally.h"
#include "source/m_fixture.h"
#include "source/postgres_fixture.h"

namespace ck::source {
namespace {

struct Shape {
  std::string sql_type;
  DataType type;
  /// As text. Each gets two columns. The first two differ only as a weak hash would overlook.
  std::vector<std::string> values;
};
const std::vector<Shape> kShapes = {
    {"BIGINT", DataType::Integer, {"1", "4294967296", "0", "-1", "4294967297", "2147483648", "-2147483648"}},
    {"INTEGER", DataType::Integer, {"7", "-7", "0", "1", "-2147483648"}},
    {"DECIMAL(30,6)", DataType::Decimal, {"1", "10000", "0", "0.0001", "-1", "0.000001", "123456789012345678901.5"}},
    {"DECIMAL(19,4)", DataType::Decimal, {"12.5", "-12.5", "0", "1.25", "125"}},
    {"DOUBLE PRECISION", DataType::Double, {"0.1", "-0.1", "0", "1", "0.30000000000000004"}},
    {"REAL", DataType::Double, {"0.1", "-0.1", "0"}},
    {"VARCHAR", DataType::Text, {"ab", "", "a", "b", "A", "a ", "é", "e", "twelve bytes", "more than\ntwelve bytes"}},
    {"TIMESTAMP", DataType::DateTime, {"1970-01-01 00:00:00", "1970-01-01 00:00:00.000001", "9999-12-31 23:59:59"}},
    {"DATE", DataType::DateTime, {"2000-01-01", "1970-01-01", "1753-01-01"}},
    {"BOOLEAN", DataType::Boolean, {"true", "false"}},
};
const std::size_t kColumns = 2 * kShapes.size();

/// Positions among the shape's values, where the one past the last is null.
using Row = std::vector<std::size_t>;
using Rows = std::vector<Row>;

const std::string* text_at(const Row& row, std::size_t column) {
  const std::vector<std::string>& values = kShapes[column / 2].values;
  return row[column] < values.size() ? &values[row[column]] : nullptr;
}

std::vector<DeclaredColumn> columns() {
  std::vector<DeclaredColumn> all;
  while (all.size() < kColumns) all.push_back({ck::format("v{}", all.size()), kShapes[all.size() / 2].type});
  return all;
}

std::string select_of(std::span<const Row> rows) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::vector<std::string> texts;
    for (std::size_t c = 0; c < kColumns; ++c)
      texts.push_back(text_at(row, c) != nullptr ? sql::text_literal(*text_at(row, c)) : "NULL");
    lines.push_back(ck::format("({})", join(texts, ", ")));
  }
  std::vector<std::string> names, items;
  for (const DeclaredColumn& column : columns()) {
    items.push_back(ck::format("CAST({0} AS {1}) AS {0}", column.name, kShapes[names.size() / 2].sql_type));
    names.push_back(column.name);
  }
  return ck::format("SELECT {} FROM (VALUES {}) AS t({})", join(items, ", "), join(lines, ", "), join(names, ", "));
}

class Edits {
 public:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// `fingerprint` gets the rows in another order each time.
  void check(int steps, const std::function<Fingerprint(const Rows&)>& fingerprint) {
    std::map<Rows, std::uint64_t> sums;
    std::map<std::uint64_t, Rows> owners;
    Rows rows(4, Row(kColumns));
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      std::ranges::shuffle(rows, random_);
      const Fingerprint found = fingerprint(rows);
      std::ranges::sort(rows);
      EXPECT_EQ(found.rows, rows.size());
      EXPECT_EQ(sums.try_emplace(rows, found.sum).first->second, found.sum) << select_of(rows);
      EXPECT_EQ(owners.try_emplace(found.sum, rows).first->second, rows);
      edit(rows, step);
    }
  }

 private:
  void edit(Rows& rows, int step) {
    Row& row = rows[below(rows.size())];
    Row& other = rows[below(rows.size())];
    const std::size_t column = below(kColumns);
    const std::size_t twin = column ^ 1;
    const auto any_value = [&](std::size_t at) { return below(kShapes[at / 2].values.size() + 1); };
    switch (step % 8) {
      case 0: row[column] = any_value(column); break;
      case 1: std::swap(row[column], other[column]); break;
      case 2: std::swap(row[column], row[twin]); break;
      case 3: row[column] = row[twin] = row[column] == 0 ? 1 : 0; break;
      case 4:
        for (std::size_t c = below(2); c < kColumns; c += 3) row[c] = any_value(c);
        break;
      case 5:
        if (rows.size() < 6) rows.insert(rows.end(), 2, Row(row));
        break;
      case 6:
        if (rows.size() > 3) rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(below(rows.size())));
        break;
      default: break;  // The same rows once more.
    }
  }

  std::mt19937_64 random_{5};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
};

class OneBatch final : public Stream {
 public:
  explicit OneBatch(Batch batch) : batch_(std::move(batch)) {}
  bool next(Batch& batch) override {
    batch = std::exchange(batch_, {});
    return batch.rows > 0;
  }

 private:
  Batch batch_;
};

Batch batch_of(std::span<const Row> rows, int scale) {
  Batch batch{rows.size()};
  for (std::size_t c = 0; c < kColumns; ++c) {
    const DataType type = kShapes[c / 2].type;
    Column& column = batch.columns.emplace_back(type, type == DataType::Decimal ? scale : 0);
    for (const Row& row : rows) {
      const std::string* text = text_at(row, c);
      column.append(text == nullptr             ? Value()
                    : type == DataType::Decimal ? *Decimal::parse(*text)
                                                : convert(*text, type));
    }
  }
  return batch;
}

TEST(Fingerprints, IgnoreBatchesAndScalesAndNothingElse) {
  for (const ServerHash* hash : {static_cast<const ServerHash*>(nullptr), &postgres_hash(), &sql_server_hash()}) {
    Edits edits;
    edits.check(1500, [&](const Rows& rows) {
      Fingerprint total;
      const std::size_t cut = 1 + edits.below(rows.size() - 1);
      for (const auto part : {std::span(rows).first(cut), std::span(rows).subspan(cut)}) {
        const Batch batch = batch_of(part, static_cast<int>(edits.below(16)));
        OneBatch stream(batch);
        total += hash != nullptr ? hash->fingerprint(batch) : read_through(stream, {}).fingerprint;
      }
      return total;
    });
  }
}

TEST(Fingerprints, TextThatMovesBetweenColumnsCounts) {
  const auto sum = [](const char* left, const char* right) {
    Batch batch{1, {{DataType::Text}, {DataType::Text}}};
    batch.columns[0].append_text(left);
    batch.columns[1].append_text(right);
    OneBatch stream(batch);
    return std::array{read_through(stream, {}).fingerprint.sum, postgres_hash().fingerprint(batch).sum,
                      sql_server_hash().fingerprint(batch).sum};
  };
  EXPECT_THAT(sum("ab", "c"), testing::Pointwise(testing::Ne(), sum("a", "bc")));
}

TEST(Fingerprints, RowsThatPassBetweenQueriesCount) {
  const Tally one{{1, 5}, 1};
  const Tally two{{1, 9}, 2};
  EXPECT_NE(tally_of_queries(std::array{one, two}).fingerprint, tally_of_queries(std::array{two, one}).fingerprint);
  EXPECT_EQ(tally_of_queries(std::array{one}).fingerprint, one.fingerprint);
  EXPECT_EQ(tally_of_queries(std::array{one, Tally()}).stamp, kNoStamp);
}

using Streams = std::vector<std::unique_ptr<Stream>>;

Fingerprint read_fingerprint(const Streams& streams) {
  Fingerprint total;
  for (const auto& stream : streams) total += read_through(*stream, {}).fingerprint;
  return total;
}

class EditedSource : public m::MTest {
 protected:
  Query query(const std::string& text, sql::Dialect dialect = sql::Dialect::TransactSql) const {
    Query result{.dialect = dialect, .tables = {{"", "t", text, columns()}}};
    for (const DeclaredColumn& column : columns()) result.select.push_back({0, column.name});
    return result;
  }

  /// In two files, cut at another row each time.
  void write(const Rows& rows, const char* extension) {
    const std::size_t cut = 1 + edits.below(rows.size() - 1);
    parquet(ck::format("t/a.{}", extension), select_of(std::span(rows).first(cut)));
    parquet(ck::format("t/b.{}", extension), select_of(std::span(rows).subspan(cut)));
  }

  /// The server's answer must be the one that reading gives.
  Fingerprint probed(const std::function<Streams()>& open) const {
    const Fingerprint read = read_fingerprint(open());
    EXPECT_EQ(open().at(0)->probe(), read);
    return read;
  }

  static constexpr const char* kSteps = R"(Table.TransformColumns(
    Sql.Database("s", "d"){[Schema = "dbo", Item = "t"]}[Data], {"v0", each _}))";
  Edits edits;
};

TEST_F(EditedSource, Parquet) {
  redirections[""] = url;
  edits.check(32, [&](const Rows& rows) {
    write(rows, "parquet");
    const Fingerprint plain = read_fingerprint(source().read(query(""), job));
    EXPECT_EQ(read_fingerprint(evaluator().read(kSteps, columns(), "M").streams), plain);
    return plain;
  });
}

TEST_F(EditedSource, DistinctRowsCountOnceHoweverTheyAreFiled) {
  Query distinct = query_of({"", "t"}, {"a"});
  distinct.distinct = true;
  parquet("t/1.parquet", "SELECT unnest([1, 2, 2, 3]) AS a");
  const Fingerprint one_file = read_fingerprint(source().read(distinct, job));
  parquet("t/2.parquet", "SELECT unnest([3, 1]) AS a");
  EXPECT_EQ(source().read(distinct, job).size(), 2);
  EXPECT_EQ(read_fingerprint(source().read(distinct, job)), one_file);
  parquet("t/2.parquet", "SELECT unnest([3, 4]) AS a");
  EXPECT_NE(read_fingerprint(source().read(distinct, job)).sum, one_file.sum);
}

TEST_F(EditedSource, Csv) {
  declared = query("").tables;
  edits.check(16, [&](const Rows& rows) {
    write(rows, "csv");
    const Fingerprint plain = read_fingerprint(source().read(query(""), job));
    EXPECT_EQ(read_fingerprint(source().read(query("SELECT * FROM t"), job)), plain);
    return plain;
  });
}

TEST_F(EditedSource, DuckDbFile) {
  url += "/w.duckdb";
  DuckDb writer(access());
  edits.check(8, [&](const Rows& rows) {
    writer.run(ck::format("ATTACH {} AS w; CREATE OR REPLACE TABLE w.t AS {}; DETACH w", sql::text_literal(url),
                          select_of(rows)));
    return read_fingerprint(connect({url}, access())->read(query(""), job));
  });
}

TEST_F(EditedSource, PostgreSql) {
  tools::Postgres::Database database = new_database();
  database.run("CREATE TABLE t AS " + select_of(Rows(1, Row(kColumns))));
  const auto by_copy = connect({database.url()}, access());
  const auto by_odbc = connect({database.odbc_url()}, access());
  redirections[""] = database.url();
  m::Evaluator steps = evaluator();
  edits.check(80, [&](const Rows& rows) {
    database.run("TRUNCATE t; INSERT INTO t " + select_of(rows));
    const Fingerprint found = probed([&] { return by_copy->read(query(""), job); });
    EXPECT_EQ(probed([&] { return by_odbc->read(query("SELECT * FROM t", sql::Dialect::Native), job); }), found);
    EXPECT_EQ(probed([&] { return steps.read(kSteps, columns(), "M").streams; }).rows, found.rows);
    return found;
  });
}

TEST_F(EditedSource, PostgreSqlHashesEveryTypeThatItSends) {
  tools::Postgres::Database database = new_database();
  database.run(R"(CREATE TYPE mood AS ENUM ('calm');
    CREATE TABLE t AS SELECT n::int2 AS small, (n * 0.37)::money AS cash, n::text::char(5) AS padded,
      time '10:00' + n * interval '1.5 s' AS clock, timestamptz '2024-03-31 01:30+02' + n * interval '1 h' AS zoned,
      md5(n::text)::uuid AS id, md5(n::text)::bytea AS picture, jsonb_build_array(n) AS json, 'calm'::mood AS mood,
      round(n / 7.0, n % 9) * 10::numeric ^ (n % 11) AS loose, repeat('é😀', abs(n) * 40) AS long,
      (ARRAY['NaN', '-0', 'Infinity', '1e-310'])[1 + abs(n) % 4]::float8 AS odd
    FROM generate_series(-60, 60) n)");
  const std::vector<std::string> names = {"small",   "cash", "padded", "clock", "zoned", "id",
                                          "picture", "json", "mood",   "loose", "long",  "odd"};
  for (const std::string& address : {database.url(), database.odbc_url()}) {
    const auto server = connect({address}, access());
    for (const sql::Dialect dialect : {sql::Dialect::Native, sql::Dialect::TransactSql}) {
      for (const std::string& name : names) {
        SCOPED_TRACE(name);
        Query one = query_of({"", "t"}, {name}, dialect);
        one.distinct = dialect == sql::Dialect::Native;
        probed([&] { return server->read(one, job); });
      }
      EXPECT_EQ(probed([&] { return server->read(query_of({"", "t"}, {}, dialect), job); }).rows, 121);
      const Query none = query_of({"", "q", "SELECT * FROM t WHERE small > 99"}, names, dialect);
      EXPECT_EQ(probed([&] { return server->read(none, job); }), Fingerprint());
    }
  }
}

TEST_F(EditedSource, AProbeMovesNoRowsAndALoadAsksForNoHash) {
  tools::Postgres::Database database = new_database();
  database.run("CREATE TABLE t AS SELECT generate_series(1, 100) AS v0");
  url = database.url();
  read_fingerprint(source().read(query_of({"", "t"}, {"v0"}), job));
  EXPECT_THAT(database.statements(), testing::Each(testing::Not(HasSubstr("hash"))));
  EXPECT_EQ(source().read(query_of({"", "t"}, {"v0"}), job).at(0)->probe().value().rows, 100);
  EXPECT_EQ(database.reads().size(), 1);
}

TEST_F(EditedSource, PostgreSqlStampsFollowRowVersionsAndTheCatalog) {
  tools::Postgres::Database database = new_database();
  database.run(R"(CREATE TYPE mood AS ENUM ('calm');
    CREATE TABLE t (a int, b int, m mood) PARTITION BY RANGE (a);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF t DEFAULT;
    CREATE TABLE spare (LIKE t); INSERT INTO spare VALUES (1, 7, 'calm'), (2, 7, 'calm');
    INSERT INTO t VALUES (1, 1, 'calm'), (2, 2, 'calm'), (20, 3, 'calm');
    CREATE VIEW v AS SELECT a AS b, m FROM t; CREATE TABLE named AS SELECT 1 AS b, 't'::regclass AS m;
    CREATE TABLE guarded AS SELECT * FROM t; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY)");
  const auto stamp = [&](const std::string& sql) {
    const Query asked = query_of({"", "q", sql}, {"b", "m"});
    const auto by_copy = connect({database.url()}, access());
    const auto by_odbc = connect({database.odbc_url()}, access());
    const Stamp alone = by_copy->read(asked, job).at(0)->stamp();
    const Streams probing = by_odbc->read(asked, job);
    const Tally read = read_through(*by_copy->read(asked, job).at(0), job);
    EXPECT_EQ(probing.at(0)->probe(), read.fingerprint);
    EXPECT_EQ(probing.at(0)->stamp(), alone);
    EXPECT_EQ(read.stamp, kNoStamp);
    return alone;
  };
  const std::string low = "SELECT * FROM t WHERE a < 10";
  const Stamp first = stamp(low);
  database.run("UPDATE t SET b = 9 WHERE a = 20; SELECT * FROM t FOR UPDATE");
  database.run("VACUUM (FREEZE) low");
  database.run("BEGIN; DELETE FROM t; ROLLBACK");
  EXPECT_EQ(stamp(low), first);

  std::set<Stamp> seen = {kNoStamp};
  EXPECT_TRUE(seen.insert(first).second);
  EXPECT_TRUE(seen.insert(stamp("SELECT a AS b, m FROM t WHERE a < 10")).second);
  for (const char* change : {
           "ALTER TABLE t DETACH PARTITION low; ALTER TABLE t ATTACH PARTITION spare FOR VALUES FROM (0) TO (10)",
           "UPDATE t SET b = 8 WHERE a = 1",
           "DELETE FROM t WHERE a = 1",
           "INSERT INTO t VALUES (1, 8, 'calm')",
           "ALTER TYPE mood RENAME VALUE 'calm' TO 'cross'",
           "ALTER TABLE t DROP b; ALTER TABLE t ADD b int DEFAULT 5",
           "TRUNCATE t",
       }) {
    database.run(change);
    EXPECT_TRUE(seen.insert(stamp(low)).second) << change;
  }
  for (const char* sql : {"SELECT * FROM v", "SELECT * FROM guarded", "SELECT * FROM named", "SELECT TOP 1 * FROM t",
                          "SELECT * FROM t WHERE a < YEAR(GETDATE())", "SELECT * FROM t WHERE a IN (SELECT b FROM v)"})
    EXPECT_EQ(stamp(sql), kNoStamp) << sql;
}

TEST_F(EditedSource, AServerThatHashesOtherwiseHasItsRowsRead) {
  tools::Postgres::Database own = new_database();
  own.run("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
  url = own.url().substr(0, own.url().rfind('/')) + "/latin";
  const Query accented = query_of({"", "q", "SELECT 'é' AS v"}, {"v"}, sql::Dialect::Native);
  EXPECT_EQ(source().read(accented, job).at(0)->probe(), std::nullopt);
  EXPECT_EQ(read_fingerprint(source().read(accented, job)).rows, 1);
}

TEST_F(EditedSource, MStepsGoByTheServerOnlyIfNothingElseDecidesTheirRows) {
  tools::Postgres::Database database = new_database();
  database.run("CREATE TABLE t AS SELECT generate_series(1, 3) AS a; CREATE TABLE u AS SELECT 2 AS a");
  redirections[""] = database.url();
  share("Db", R"(Sql.Database("s", "d"))");
  share("T", R"(Db{[Schema = "dbo", Item = "t"]}[Data])");
  share("U", R"(Db{[Schema = "dbo", Item = "u"]}[Data])");
  share("Rate", "2 meta [IsParameterQuery = true]");
  share("Limit", "U{0}[a]");
  const auto probes = [&](const std::string& text) {
    m::Evaluator own = evaluator();
    return own.read(text, std::array{DeclaredColumn{"a", DataType::Integer}}, "M").streams.at(0)->probe().has_value();
  };
  for (const char* text : {
           "T",
           "Table.SelectRows(T, each [a] < Limit)",
           R"(let f = (x) => x * Rate, s = Table.TransformColumns(T, {"a", f}) in s)",
           "Table.SelectRows(T, each Number.IsOdd([a]))",
           R"(Table.TransformColumns(Value.NativeQuery(Db, "SELECT a FROM t"), {"a", each -_}))",
       })
    EXPECT_TRUE(probes(text)) << text;
  for (const char* text : {
           R"(Table.TransformColumns(T, {"a", each _ * Limit}))",
           R"(Table.TransformColumns(T, {"a", each _ + Table.RowCount(T)}))",
           R"(Table.TransformColumns(T, {"a", each Number.Round(Number.Random())}))",
           R"(Table.TransformColumns(T, {"a", each Date.Day(DateTime.LocalNow())}))",
           R"(Table.TransformColumns(if Limit > 1 then T else U, {"a", each -_}))",
           "Table.FirstN(T, 1)",
           R"(Table.Join(T, "a", Table.RenameColumns(U, {"a", "b"}), "b"))",
       })
    EXPECT_FALSE(probes(text)) << text;

  const auto times = [&](int factor) {
    m::Evaluator own = evaluator();
    const std::string text = ck::format(R"(Table.TransformColumns(T, {{"a", each _ * {}}}))", factor);
    return probed([&] { return own.read(text, std::array{DeclaredColumn{"a", DataType::Integer}}, "M").streams; });
  };
  const Fingerprint doubled = times(2);
  EXPECT_EQ(times(2), doubled);
  EXPECT_NE(times(3), doubled);
  database.run("UPDATE t SET a = 4 WHERE a = 3");
  EXPECT_NE(times(2), doubled);
}

TEST(SqlServerProbe, KeepsWithAndHintsOutside) {
  std::vector<sql::Field> fields = {{"x", sql::kInt}, {"y", sql::kText}};
  const Target target{.kind = Target::Kind::SqlServer, .describe = [&](const std::string&) { return fields; }};
  const Select select = print_select(
      query_of({"", "P", "WITH w AS (SELECT x, y FROM t) SELECT * FROM w OPTION (MAXDOP 1)"}, {"x", "y"}), target);
  EXPECT_EQ(sql_server_hash().probe(select, fields),
            "WITH w AS (SELECT x, y FROM t) SELECT COUNT_BIG(*), COALESCE(SUM(CAST(CAST(CAST(HASHBYTES('SHA2_256', 0x"
            " + ISNULL(CAST(0x01 + CAST(CAST(c0 AS bigint) AS binary(8)) AS varbinary(43)), 0x00)"
            " + ISNULL(CAST(0x01 + CAST(HASHBYTES('SHA2_256', CAST(c1 AS nvarchar(max))) AS binary(32)) AS "
            "varbinary(43)), 0x00)"
            ") AS binary(8)) AS bigint) AS decimal(38, 0))), 0) FROM (SELECT t0.c0 AS c0, t0.c1 AS c1 FROM "
            "(SELECT [x] AS c0, [y] AS c1 FROM (SELECT * FROM w) [P]) t0\n) q (c0, c1) OPTION (MAXDOP 1)");
  EXPECT_EQ(sql_server_hash().probe(select, std::array{sql::Field{"variant", {sql::Type::Kind::Other}}}), "");
}

TEST(SqlServerProbe, OurSideHashesTheBytesThatTheSqlSpells) {
  Batch batch{1, {{DataType::Integer}, {DataType::Decimal, 4}, {DataType::Text}, {DataType::Double}}};
  batch.columns[0].append(-7);
  batch.columns[1].append(Decimal{100, 0});
  batch.columns[2].append("é");
  batch.columns[3].append(Value());
  // The SHA-256 of 01 FFFFFFFFFFFFFFF9, 01 "100.;", 01 and the SHA-256 of E900, 00.
  EXPECT_EQ(sql_server_hash().fingerprint(batch).sum, 0xCC6D09E6565D85BA);
  EXPECT_EQ(ServerHash::fingerprint_in(std::array<std::string, 2>{"3", "-18446744073709551617"}), Fingerprint(3, -1));
}

}  // namespace
}  // namespace ck::source
