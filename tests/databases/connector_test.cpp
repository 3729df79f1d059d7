#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>
#include <future>
#include <random>

#include "base/files.h"
#include "databases/both_ways.h"
#include "source/database/session.h"
#include "source/fixture.h"

namespace ck::source {
namespace {

using test::eventually;
using testing::ElementsAre;
using testing::StartsWith;

Query native(const std::string& sql, const std::vector<std::string>& columns) {
  return query_of({.name = "q", .query = sql}, columns, sql::Dialect::Native);
}

class ConnectorTest : public test::BothWays {
 protected:
  std::unique_ptr<Source> open(const std::string& url, const Access& access = {}) const {
    return connect({.url = url, .properties = properties, .id = "dw", .name = "Warehouse"}, access);
  }
  std::unique_ptr<Source> open() const { return open(url_of(database)); }
  /// The values, written in SQL, as they arrive in one column.
  std::string values(const std::string& type, const std::vector<std::string>& literals) const {
    return rows_of(*open(), native(ck::format("SELECT CAST(v AS {}) v FROM unnest(ARRAY[{}]::text[]) v", type,
                                              join(literals, ", ")),
                                   {"v"}));
  }
  std::string error(const std::string& sql) const {
    return error_of([&] { rows_of(*open(), native(sql, {"v"})); });
  }
  std::string login_error(const std::string& url, const Access& access = {}) const {
    return error_of([&] { open(url, access)->identify({}); });
  }
  /// Many rows, held at the gate before the one with this number.
  static Query held_at(int row) {
    return native(ck::format("SELECT v FROM generate_series(1, 50000) v WHERE {}", gate("v", row)), {"v"});
  }

  Properties properties;
};

INSTANTIATE_TEST_SUITE_P(, ConnectorTest, testing::Values(test::Way::Libpq, test::Way::Odbc), test::name_of_way);

TEST_P(ConnectorTest, ReadsEveryOrdinaryType) {
  database.run(
      "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN price AS numeric(9, 2);"
      "ALTER DATABASE " +
      database.name() + " SET TimeZone = 'Asia/Tokyo'");
  EXPECT_EQ(values("bool", {"'t'", "NULL", "'f'"}), "true; null; false");
  EXPECT_EQ(values("int2", {"'-32768'", "NULL"}), "-32768; null");
  EXPECT_EQ(values("int4", {"NULL", "'2147483647'"}), "null; 2147483647");
  EXPECT_EQ(values("int8", {"'-9223372036854775808'", "'9223372036854775807'"}),
            "-9223372036854775808; 9223372036854775807");
  EXPECT_EQ(values("float8", {"'0.30000000000000004'", "'-1e300'", "NULL"}), "0.30000000000000004; -1e+300; null");
  EXPECT_EQ(values("float4", {"'0.5'", "'0.1'"}), "0.5; 0.10000000149011612");
  EXPECT_EQ(values("money", {"'-92233720368547758.08'", "'1,234.5'"}), "-92233720368547758.08; 1234.5");
  EXPECT_EQ(values("price", {"'1.005'"}), "1.01");
  EXPECT_EQ(values("date", {"'0001-01-01'", "NULL", "'9999-12-31'"}), "0001-01-01; null; 9999-12-31");
  EXPECT_EQ(values("timestamp", {"'1969-12-31 23:59:59.999999'"}), "1969-12-31T23:59:59.999999");
  EXPECT_EQ(values("timestamptz", {"'2024-01-31 01:30+02'"}), "2024-01-30T23:30:00");
  EXPECT_EQ(values("time", {"'17:05:09.5'"}), "1899-12-30T17:05:09.5");
  EXPECT_EQ(values("text", {"'Žluť 日本 😀'", "''", "NULL", R"(E' a\r\n\\ ')"}), "Žluť 日本 😀; ; null;  a\r\n\\ ");
  EXPECT_EQ(values("char(4)", {"'ab'"}), "ab");
  EXPECT_EQ(values("uuid", {"'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"}), "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
  EXPECT_EQ(values("mood", {"'glad'"}), "glad");
  EXPECT_EQ(values("bytea", {"'ab'"}), "null");
  EXPECT_EQ(values("jsonb", {R"('{"a":1}')"}), R"({"a": 1})");
  EXPECT_EQ(values("int[]", {"'{1,2}'"}), "{1,2}");
  EXPECT_EQ(values("interval", {"'90 minutes'"}), "01:30:00");
}

TEST_P(ConnectorTest, DecimalsAreExact) {
  for (const int places : {0, 1, 2, 3, 4, 7, 19, 30}) {
    std::mt19937 random(places);
    std::vector<std::string> literals;
    std::vector<std::string> expected;
    for (int i = 0; i < 300; ++i) {
      const auto digits = [&](int most) {
        std::string text(random() % (most + 1), '0');
        for (char& c : text) c += random() % 2 * (random() % 10);
        return text;
      };
      const std::string whole = digits(38 - places);
      const std::string number = ck::format("{}0{}.{}", i % 2 == 0 ? "-" : "", whole, digits(places));
      literals.push_back(quote(number, '\'', '\''));
      expected.push_back(Decimal::parse(number)->to_string());
    }
    EXPECT_EQ(values("numeric", literals), join(expected, "; ")) << places;
    EXPECT_EQ(values(ck::format("numeric(38, {})", places), literals), join(expected, "; ")) << places;
  }
  EXPECT_EQ(values("numeric(70, 60)", {"'1.5'", "NULL", "'0'"}), "1.5; null; 0");
}

TEST_P(ConnectorTest, AValueThatDoesNotFitNamesItsColumn) {
  EXPECT_THAT(error("SELECT 'NaN'::numeric v"), AllOf(HasSubstr("'v' holds NaN"), HasSubstr("Reading")));
  EXPECT_THAT(error("SELECT '-Infinity'::numeric v"), HasSubstr("'v' holds -Infinity"));
  EXPECT_THAT(error("SELECT 1e38::numeric v"), HasSubstr("at most 38 digits"));
  EXPECT_THAT(error("SELECT 1e500::numeric v"), HasSubstr("column 'v'"));
  EXPECT_THAT(error("SELECT 1e-39::numeric v"), HasSubstr("at most 38 digits"));
  EXPECT_THAT(error("SELECT unnest(ARRAY[1e30, 1e-30]) v"), HasSubstr("Round the column 'v'"));
  for (const char* date : {"10000-01-01", "0044-03-15 BC", "infinity", "-infinity"}) {
    EXPECT_THAT(error(ck::format("SELECT '{}'::date v", date)), HasSubstr("'v' holds a date outside")) << date;
    EXPECT_THAT(error(ck::format("SELECT '{}'::timestamp v", date)), HasSubstr("'v' holds a date outside")) << date;
  }
}

TEST_P(ConnectorTest, LongTextArrivesWhole) {
  for (const int count : {127, 128, 255, 256, 100'000}) {
    std::string faces;
    for (int i = 0; i < count; ++i) faces += "😀";
    const auto query = native(ck::format("SELECT 1 a, repeat('😀', {0}) b, 2.5 c, 'x' || repeat('😀', {0}) d", count),
                              {"a", "b", "c", "d"});
    EXPECT_TRUE(rows_of(*open(), query) == ck::format("1|{0}|2.5|x{0}", faces)) << count;
  }
}

TEST_P(ConnectorTest, ReadsAnyNumberOfRowsOnOneConnection) {
  const auto source = open();
  int queries = 0;
  const Job job{.listener = [&](const Event& event) { queries += event.kind == Event::Kind::SourceQuery ? 1 : 0; }};
  for (const int count : {0, 1, 4096, 8192, 20'001}) {
    const std::string sql = ck::format("SELECT i, nullif(i % 3, 0) n, i::text t FROM generate_series(1, {}) i", count);
    std::vector<std::string> with_text;
    std::vector<std::string> without;
    for (int i = 1; i <= count; ++i) {
      without.push_back(ck::format("{}|{}", i, i % 3 == 0 ? "null" : std::to_string(i % 3)));
      with_text.push_back(ck::format("{}|{}", without.back(), i));
    }
    EXPECT_TRUE(rows_of(*source, native(sql, {"i", "n"}), job) == join(without, "; ")) << count;
    EXPECT_TRUE(rows_of(*source, native(sql, {"i", "n", "t"}), job) == join(with_text, "; ")) << count;
    EXPECT_TRUE(rows_of(*source, native(sql, {}), job) == join(std::vector<std::string>(count), "; ")) << count;
  }
  EXPECT_EQ(queries, 15);
  EXPECT_EQ(database.reads().size(), 15U);
  EXPECT_EQ(connections("state = 'idle'").size(), 1U);
  EXPECT_EQ(connections().size(), 1U);
}

TEST_P(ConnectorTest, AQueryChangesNothing) {
  database.run(
      "CREATE TABLE t AS SELECT 1 v; CREATE SEQUENCE s; GRANT ALL ON t, s TO reader;"
      "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING v'");
  for (const char* sql : {"DELETE FROM t RETURNING v", "SELECT v FROM t; COMMIT; DELETE FROM t",
                          "SELECT v FROM t) q; COMMIT; DELETE FROM t; SELECT * FROM (SELECT 1 v",
                          "WITH gone AS (DELETE FROM t RETURNING v) SELECT v FROM gone"}) {
    EXPECT_NE(error(sql), "") << sql;
  }
  EXPECT_THAT(error("SELECT wipe() v"), HasSubstr("read-only transaction"));
  EXPECT_THAT(error("SELECT nextval('s') v"), HasSubstr("25006"));
  EXPECT_EQ(database.query("SELECT v FROM t"), (tools::Rows{{"1"}}));

  const auto source = open();
  rows_of(*source, native("SELECT set_config('search_path', 'other', false) v", {"v"}));
  EXPECT_EQ(rows_of(*source, native("SELECT v FROM t -- the end", {"v"})), "1");
}

TEST_P(ConnectorTest, AnErrorAfterManyRowsIsNoEnd) {
  const auto source = open();
  const Job job;
  const auto streams = source->read(native("SELECT 1 / (30000 - i) v FROM generate_series(1, 40000) i", {"v"}), job);
  const auto drain = [&] {
    for (Batch batch; streams[0]->next(batch);) {
    }
  };
  EXPECT_THAT(error_of(drain), AllOf(HasSubstr("division by zero"), HasSubstr("SQLSTATE 22012")));
  EXPECT_THAT(error_of(drain), HasSubstr("division by zero"));
  EXPECT_EQ(rows_of(*source, native("SELECT 1 v", {"v"})), "1");
}

TEST_P(ConnectorTest, CancellingStopsTheQueryInTheSource) {
  hold();
  for (const int row : {1, 40'000}) {
    Job job;
    const auto source = open();
    auto reading = std::async([&] { return error_of([&] { rows_of(*source, held_at(row), job); }); });
    await_held_query();
    job.cancellation.cancel();
    EXPECT_EQ(reading.get(), "The operation was cancelled.");
    eventually([&] { return connections().empty(); });
  }
}

TEST_P(ConnectorTest, DroppingAStreamStopsItsQuery) {
  hold();
  const Job job;
  const auto source = open();
  auto streams = source->read(held_at(9500), job);
  Batch batch;
  for (std::size_t rows = 0; rows < 8192; rows += batch.rows) ASSERT_TRUE(streams[0]->next(batch));
  await_held_query();
  streams.clear();
  eventually([&] { return connections().empty(); });
}

TEST_P(ConnectorTest, CancellingWorksWhenTheServerHangs) {
  hold();
  Job job;
  const auto source = open();
  auto reading = std::async([&] { return error_of([&] { rows_of(*source, held_at(1), job); }); });
  const int backend = std::stoi(await_held_query());
  ASSERT_EQ(::kill(backend, SIGSTOP), 0);
  job.cancellation.cancel();
  EXPECT_EQ(reading.get(), "The operation was cancelled.");
  ::kill(backend, SIGCONT);
  eventually([&] { return connections().empty(); });
}

TEST_P(ConnectorTest, AServerThatNeverAnswersTimesOut) {
  const int listener = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(::bind(listener, reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(::listen(listener, 8), 0);
  ASSERT_EQ(::getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size), 0);
  const std::string url = with(url_of(database), "connect_timeout=1");
  const std::string old_port = ck::format("{}{}", by_odbc() ? '=' : ':', shared_server().port());
  const std::string silent =
      std::string(url).replace(url.rfind(old_port) + 1, old_port.size() - 1, std::to_string(ntohs(address.sin_port)));
  EXPECT_THAT(login_error(silent), AllOf(HasSubstr("'Warehouse' (ID 'dw')"), HasSubstr("timeout expired")));
  ::close(listener);
}

TEST_P(ConnectorTest, StreamsWaitForAFreeConnection) {
  properties.max_connections = 2;
  hold();
  const auto source = open();
  EXPECT_EQ(source->concurrency(), 2U);
  const Job job;
  std::vector<std::unique_ptr<Stream>> streams;
  for (int i = 0; i < 6; ++i) streams.push_back(std::move(source->read(held_at(20'000), job)[0]));
  std::vector<std::future<std::size_t>> counts;
  for (const auto& stream : streams) {
    counts.push_back(std::async([&stream] {
      std::size_t rows = 0;
      for (Batch batch; stream->next(batch);) rows += batch.rows;
      return rows;
    }));
  }
  eventually([&] { return connections("wait_event = 'advisory'").size() >= 2; });
  let_go();
  for (auto& count : counts) EXPECT_EQ(count.get(), 50'000U);
  EXPECT_EQ(connections().size(), 2U);
}

TEST_P(ConnectorTest, SnapshotIsolationHidesLaterChanges) {
  database.run("CREATE TABLE t AS SELECT 1 v");
  const Query query = native("SELECT v FROM t", {"v"});
  const auto plain = open();
  properties.snapshot_isolation = true;
  const auto isolated = open();
  EXPECT_EQ(rows_of(*plain, query), "1");
  EXPECT_EQ(rows_of(*isolated, query), "1");
  database.run("UPDATE t SET v = 2");
  EXPECT_EQ(rows_of(*plain, query), "2");
  EXPECT_EQ(rows_of(*isolated, query), "1");
}

TEST_P(ConnectorTest, PasswordsMayHoldAnything) {
  const std::string user = database.name() + "_user";
  const std::string url = with(url_of(database), "user=" + user);
  for (const std::string password : {"a+b%41 'c' \\", "};x={y}}", "a;b}", "pä密😀"}) {
    database.run(
        ck::format("DROP ROLE IF EXISTS {0}; CREATE ROLE {0} LOGIN PASSWORD {1}", user, quote(password, '\'', '\'')));
    std::string escaped;
    for (const unsigned char c : password) escaped += ck::format("%{:02X}", c);
    const std::string setting = "password=" + (by_odbc() ? quote(password, '{', '}') : escaped);
    EXPECT_EQ(login_error(with(url, setting)), "") << password;
  }
}

TEST_P(ConnectorTest, OnlyTheLoginSetForTheSourceFillsInAPassword) {
  const std::string& password = shared_server().reader_password();
  std::string url = url_of(database);
  url.erase(url.find(password), password.size());
  ::setenv("PGPASSWORD", password.c_str(), 1);
  EXPECT_THAT(login_error(url),
              HasSubstr(ck::format("CUBEKILN_SOURCE_DW_SERVER='127.0.0.1:{}'", shared_server().port())));
  ::setenv("CUBEKILN_SOURCE_DW_SERVER", ck::format("127.0.0.1:{}", shared_server().port()).c_str(), 1);
  ::setenv("CUBEKILN_SOURCE_DW_PASSWORD", password.c_str(), 1);
  EXPECT_EQ(login_error(url), "");
  for (const char* name : {"PGPASSWORD", "CUBEKILN_SOURCE_DW_SERVER", "CUBEKILN_SOURCE_DW_PASSWORD"}) ::unsetenv(name);
}

TEST_P(ConnectorTest, TlsIsUsedAndChecked) {
  EXPECT_THAT(login_error(with(url_of(database), "sslmode=require")), HasSubstr("does not support SSL"));
  tools::Postgres server;
  const std::string url = url_of(server.create_database());
  const test::Scratch folder;
  const std::string right = folder.write("right.crt", read_file(server.require_tls()));
  const std::string checked = with(with(url, "sslmode=verify-full"), "sslrootcert=" + right);
  EXPECT_THAT(login_error(with(url, "sslmode=disable")), HasSubstr("no encryption"));
  EXPECT_EQ(rows_of(*open(url), native("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", {"ssl"})), "true");
  EXPECT_EQ(login_error(checked, {{folder.path()}}), "");
  server.require_tls();
  EXPECT_THAT(login_error(checked, {{folder.path()}}), HasSubstr("certificate verify failed"));
}

TEST_P(ConnectorTest, DescribingReadsNoRows) {
  database.run("CREATE TABLE t (a int, b numeric, c varchar(9), d date, e bool, f real)");
  const Query query = query_of({.name = "t"}, {"a", "b", "c", "d", "e", "f"});
  const auto source = open();
  using enum DataType;
  EXPECT_THAT(source->describe(query, {}), ElementsAre(Integer, Decimal, Text, DateTime, Boolean, Double));
  EXPECT_THAT(source->identify({}), StartsWith("PostgreSQL 16"));
  EXPECT_THAT(database.reads(), testing::IsEmpty());

  database.run(ck::format("CREATE ROLE {0} LOGIN PASSWORD '{1}'", database.name(), shared_server().reader_password()));
  const auto stranger = open(with(url_of(database), "user=" + database.name()));
  EXPECT_THAT(error_of([&] { stranger->describe(query, {}); }), HasSubstr("permission denied for table t"));
}

/// Queries for PostgreSQL cast all text to `text`. Those for other servers leave types as they are.
TEST(OdbcSession, ReadsTypesThatWereNotCast) {
  const tools::Postgres server;
  const auto session = open_odbc(resolve({server.create_database().odbc_url()}, {}, this_machine()), false);
  Batch batch;
  session->start("SELECT repeat('😀', i % 4)::varchar(3), 'x'::bytea, '17:05:09'::time FROM generate_series(1, 5000) i",
                 {"text", "binary", "time"});
  ASSERT_TRUE(session->fetch(batch));
  EXPECT_EQ(batch.columns[0].view().text(2), "😀😀😀");
  EXPECT_EQ(batch.columns[0].view().value(3), Value(""));
  EXPECT_TRUE(batch.columns[1].view().is_null(batch.rows - 1));
  EXPECT_EQ(to_text(batch.columns[2].view().value(0)), "1899-12-30T17:05:09");
  while (session->fetch(batch)) {
  }
  // The driver says that such a column holds 255 characters.
  session->start("SELECT repeat('x', 5000)::varchar", {"v"});
  EXPECT_THAT(error_of([&] { session->fetch(batch); }), HasSubstr("'v' holds a value that is longer"));
}

}  // namespace
}  // namespace ck::source
