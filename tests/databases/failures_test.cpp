// A source that fails, fails the command with the driver's words and changes nothing.

#include <future>

#include "databases/both_ways.h"
#include "engine/engine.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::Not;

constexpr std::string_view kModel = R"(
database Shop
table sales product:int amount:decimal
table product id:int name:text
dimension Product product
  attribute Product id name=name
cube Retail
  group Sales sales
    measure Amount amount
    link Product product
)";

class FailureTest : public BothWays {
 protected:
  /// The view `sales` has 50,000 rows of 1, and the gate is near its end.
  static void fill(tools::Postgres::Database& source) {
    source.run(
        "CREATE TABLE product AS SELECT 1 id, 'Bike' AS name;"
        "CREATE TABLE stored AS SELECT n, 1 product, 1.0 amount FROM generate_series(1, 50000) n;"
        "CREATE VIEW sales AS SELECT product, amount FROM stored WHERE " +
        gate("n", 40'000));
  }

  void deploy(const std::string& url, std::string_view changes = "") {
    tools::Sketch sketch(kModel);
    sketch.merge(changes);
    ASSERT_EQ(error_text(send(*connection, {engine::Deploy{sketch.assl(), {{"", url}}}})), "");
  }

  /// Loads the cube, and then changes the source, so that a load that got through would show.
  void load(tools::Postgres::Database& source, std::string_view changes = "") {
    fill(source);
    deploy(url_of(source), changes);
    ASSERT_EQ(error_text(send(*connection, process())), "");
    source.run("UPDATE stored SET amount = 2; UPDATE product SET name = 'Trike'");
  }

  /// The message of a full process that must fail so.
  std::string failure(ErrorKind kind, const Job& job = {}) {
    const auto before = engine->database("Shop");
    const engine::Response response = send(*connection, process(), job);
    EXPECT_TRUE(response.error() != nullptr && response.error()->kind() == kind) << error_text(response);
    EXPECT_EQ(engine->database("Shop"), before);
    EXPECT_EQ(cell_text(send(*connection, statement("SELECT FROM Retail WHERE Product.Product.Bike"))), "50000");
    return error_text(response);
  }

  Scratch folder;
  std::shared_ptr<engine::Engine> engine = std::make_shared<engine::Engine>(engine::Options{folder.path()});
  std::unique_ptr<engine::Connection> connection = engine::connect(engine);
};

INSTANTIATE_TEST_SUITE_P(, FailureTest, testing::Values(Way::Libpq, Way::Odbc), name_of_way);

TEST_P(FailureTest, TheSourceIsDown) {
  tools::Postgres server;
  tools::Postgres::Database source = server.create_database();
  load(source);
  server.stop();
  EXPECT_THAT(failure(ErrorKind::Connection), AllOf(HasSubstr("Connection refused"), HasSubstr("data source '"),
                                                    Not(HasSubstr(server.reader_password()))));
  server.start();
  EXPECT_EQ(error_text(send(*connection, process())), "");
  EXPECT_EQ(cell_text(send(*connection, total_query())), "100000");
}

TEST_P(FailureTest, ThePasswordIsWrong) {
  load(database);
  deploy(with(url_of(database), "password=hunter2"));
  EXPECT_THAT(failure(ErrorKind::Connection),
              AllOf(HasSubstr("password authentication failed"), Not(HasSubstr("hunter2"))));
}

TEST_P(FailureTest, TheConnectionIsEndedMidStream) {
  load(database);
  hold();
  auto message = std::async([&] { return failure(ErrorKind::Source); });
  database.run("SELECT pg_terminate_backend(" + await_held_query() + ")");
  EXPECT_THAT(message.get(), HasSubstr("terminating connection due to administrator command"));
}

TEST_P(FailureTest, TheServerCrashesMidStream) {
  tools::Postgres server;
  database = server.create_database();
  load(database);
  hold();
  auto message = std::async([&] { return failure(ErrorKind::Source); });
  await_held_query();
  server.stop();
  EXPECT_THAT(message.get(), HasSubstr("server closed the connection unexpectedly"));
}

TEST_P(FailureTest, TheQueryTimesOut) {
  load(database);
  deploy(url_of(database), "source Timeout=PT1S");
  hold();
  EXPECT_THAT(failure(ErrorKind::Source), HasSubstr("timeout expired"));
  eventually([&] { return connections().empty(); });
}

TEST_P(FailureTest, TheServersOwnTimeOutHolds) {
  load(database);
  database.run("ALTER DATABASE " + database.name() + " SET lock_timeout = 50");
  hold();
  EXPECT_THAT(failure(ErrorKind::Source), AllOf(HasSubstr("lock timeout"), HasSubstr("55P03")));
}

TEST_P(FailureTest, TheCommandIsCancelled) {
  load(database);
  hold();
  Job job;
  auto message = std::async([&] { return failure(ErrorKind::Cancelled, job); });
  await_held_query();
  job.cancellation.cancel();
  message.get();
  eventually([&] { return connections().empty(); });
}

TEST_P(FailureTest, AColumnChanges) {
  load(database);
  const auto amount_becomes = [&](std::string_view item) {
    database.run(ck::format("DROP VIEW sales; CREATE VIEW sales AS SELECT product, {} FROM stored", item));
    return failure(ErrorKind::Source);
  };
  EXPECT_THAT(amount_becomes("'n/a'::text amount"), AllOf(HasSubstr("'n/a'"), HasSubstr("'amount'")));
  EXPECT_THAT(amount_becomes("DATE '2024-01-31' amount"), AllOf(HasSubstr("2024-01-31"), HasSubstr("'amount'")));
  EXPECT_THAT(amount_becomes("amount AS price"), HasSubstr("amount"));
}

TEST_P(FailureTest, OneConnectionServesManyPartitions) {
  fill(database);
  std::string changes = "source MaxActiveConnections=1\ncube Retail\n  group Sales sales\n";
  for (int part = 0; part < 20; ++part) {
    changes += ck::format("    partition P{0} as SELECT product, amount FROM stored WHERE n % 20 = {0}\n", part);
  }
  database.run(ck::format("ALTER DATABASE {} CONNECTION LIMIT 2", database.name()));  // One is the test's own.
  deploy(url_of(database), changes);
  EXPECT_EQ(error_text(send(*connection, process())), "");
  EXPECT_EQ(cell_text(send(*connection, total_query())), "50000");
  EXPECT_EQ(database.reads().size(), 21U);
}

}  // namespace
}  // namespace ck::test
