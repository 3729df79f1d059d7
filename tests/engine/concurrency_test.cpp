#include <future>

#include "engine/database_state.h"
#include "engine/engine.h"
#include "engine/shop.h"
#include "support/commands.h"

namespace ck::test {
namespace {

using engine::Request;
using engine::Response;

constexpr std::string_view kHalves = R"(
cube Retail
  group Sales
    drop partition All
    partition One as SELECT * FROM sales WHERE product = 1
    partition Two as SELECT * FROM sales WHERE product <> 1
    aggregation Products Product.Product
)";
constexpr std::string_view kOne = "partition Retail/Sales/One";
constexpr std::string_view kTwo = "partition Retail/Sales/Two";

/// A cube of two partitions that hold 10 and 20.5, whose source has since changed to 1 and 2.
class ConcurrencyTest : public testing::Test {
 protected:
  ConcurrencyTest() {
    options.settings.index_threshold = 0;
    options.sessions.clock = [this] { return DateTime{seconds * 1'000'000}; };
    options.background_listener = [this](const Event& event) { on_background(event); };
    restart();
    run(shop.deployment(kHalves)).checked();
    run(process()).checked();
    shop.set_sales("1,1\n2,2\n");
  }

  void restart() {
    engine.reset();
    engine = std::make_shared<engine::Engine>(options);
  }

  Response run(const Request& request, const Job& job = {}) { return send(*engine::connect(engine), request, job); }
  std::string error(const Request& request) { return error_text(run(request)); }
  std::string total() { return cell_text(run(total_query())); }

  static Request load(std::string_view object, std::string_view type = "full") {
    return process(ck::format("{} {}", type, object));
  }
  static Request batch(std::string_view text) { return command("Batch", tools::CommandWriter{"Shop"}.expand(text)); }
  static Request lock(std::string_view mode) {
    return command("Lock", ck::format("<ID>L</ID><Object><DatabaseID>Shop</DatabaseID></Object><Mode>{}</Mode>", mode));
  }

  /// A new session whose open transaction has carried out the request.
  std::string open_with(const Request& request) {
    const std::string id = run(in_session(command("BeginTransaction", ""), "")).checked().session_id;
    run(in_session(request, id)).checked();
    return id;
  }
  std::string commit(const std::string& id) { return error(in_session(command("CommitTransaction", ""), id)); }

  /// The SPIDs that wait for a lock.
  std::set<std::int64_t> waiters() {
    const Response response = run({engine::Discover{"DISCOVER_LOCKS"}});
    std::set<std::int64_t> spids;
    for (std::size_t row = 0; row < response.rowset().rows.size(); ++row) {
      const auto number = [&](std::string_view column) { return response.rowset().at(row, column).integer(); };
      if (number("LOCK_STATUS") == 0) spids.insert(number("SPID"));
    }
    return spids;
  }

  /// Returns when the request waits for a lock. The future gives its error, or "".
  std::future<std::string> queue(const Request& request) {
    const std::size_t before = waiters().size();
    auto outcome = std::async(std::launch::async, [this, request] { return error(request); });
    eventually([&] { return waiters().size() > before; });
    return outcome;
  }

  /// Returns when the request stands at the gate, in the middle of its work.
  std::future<std::string> start(const Request& request, Gate& gate) {
    auto outcome = std::async(std::launch::async, [this, request, &gate] {
      return error_text(run(request, {.listener = [&](const Event& event) {
                              if (event.kind == Event::Kind::StepBegin) gate.pass();
                            }}));
    });
    gate.wait_until_reached();
    return outcome;
  }

  Shop shop;
  std::atomic<std::int64_t> seconds = 0;
  std::function<void(const Event&)> on_background = [](const Event&) {};
  HookedFileSystem file_system;
  engine::Options options{.folder = shop.path("data"), .file_system = &file_system};
  std::shared_ptr<engine::Engine> engine;
};

TEST_F(ConcurrencyTest, WritersOfDifferentPartitionsRunTogether) {
  // Both bring a key that the fact table's dictionary has not seen.
  shop.write("source/product.csv", "id,name\n1,Bike\n2,Cap\n3,Lamp\n4,Bell\n");
  run(process("update dimension Product")).checked();
  Gate gate;
  auto slow = start(process(ck::format("add {} as SELECT 3 AS product, 300 AS amount", kOne)), gate);
  EXPECT_EQ(error(process(ck::format("add {} as SELECT 4 AS product, 4000 AS amount", kTwo))), "");
  EXPECT_EQ(total(), "4030.5");
  gate.open();
  EXPECT_EQ(slow.get(), "");
  restart();
  EXPECT_EQ(total(), "4330.5");
  EXPECT_EQ(cell_text(run(statement("SELECT FROM Retail WHERE [Product].[Product].[Lamp]"))), "300");
  EXPECT_EQ(cell_text(run(statement("SELECT FROM Retail WHERE [Product].[Product].[Bell]"))), "4000");
}

TEST_F(ConcurrencyTest, AWriterThatHasWaitedPlansOnWhatWasCommitted) {
  const std::string session = open_with(load(kOne, "clear"));
  auto waiting = queue(load(kOne, "default"));
  EXPECT_EQ(total(), "30.5");
  EXPECT_EQ(commit(session), "");
  EXPECT_EQ(waiting.get(), "");
  EXPECT_EQ(total(), "21.5");
}

TEST_F(ConcurrencyTest, AWriterThatHasWaitedLoadsADimensionThatWasClearedMeanwhile) {
  const std::string session = open_with(process("clear dimension Product"));
  auto one = queue(load(kOne));
  auto two = queue(load(kTwo));
  EXPECT_EQ(commit(session), "");
  EXPECT_EQ(one.get() + two.get(), "");
  EXPECT_EQ(total(), "3");
}

TEST_F(ConcurrencyTest, AnEditHasTheDatabaseAloneAndIsNotOvertaken) {
  const std::string session = open_with(load(kOne));
  auto edit = queue(batch(ck::format("<Delete>@object({})</Delete>", kTwo)));
  auto late = queue(load(kTwo));
  EXPECT_EQ(commit(session), "");
  EXPECT_EQ(edit.get(), "");
  EXPECT_THAT(late.get(), HasSubstr("no partition with the ID 'Two'"));
  EXPECT_EQ(total(), "1");
}

TEST_F(ConcurrencyTest, ADeadlockRollsBackOneTransaction) {
  const std::string first = open_with(load(kOne));
  const std::string second = open_with(load(kTwo, "clear"));
  auto waiting = queue(in_session(load(kTwo, "indexes"), first));
  const Response refused = run(in_session(load(kOne), second));
  ASSERT_NE(refused.error(), nullptr);
  EXPECT_EQ(refused.error()->kind(), ErrorKind::Conflict);
  EXPECT_EQ(waiting.get(), "");
  EXPECT_EQ(commit(first), "");
  EXPECT_THAT(commit(second), HasSubstr("Deadlock"));
  EXPECT_EQ(total(), "21.5");
}

TEST_F(ConcurrencyTest, BatchesInOppositeOrdersDoNotDeadlock) {
  Gate gate;
  auto first = start(batch(ck::format("@process(full {})@process(full {})", kOne, kTwo)), gate);
  auto second = queue(batch(ck::format("@process(full {})@process(update dimension Product)", kTwo)));
  gate.open();
  EXPECT_EQ(first.get() + second.get(), "");
  EXPECT_EQ(total(), "3");
}

TEST_F(ConcurrencyTest, MaxParallelOfOneLoadsOnePartitionAfterTheOther) {
  std::mutex mutex;
  std::string order;
  const Job job{.listener = [&](const Event& event) {
    const std::lock_guard lock(mutex);
    if (event.kind == Event::Kind::StepBegin) order += '(';
    if (event.kind == Event::Kind::StepEnd) order += ')';
  }};
  run(batch("<Parallel MaxParallel='1'>@process(full cube Retail)</Parallel>"), job).checked();
  EXPECT_EQ(order, "()()");
}

TEST_F(ConcurrencyTest, CommitSharedHoldsOffCommitsAndCommitExclusiveWriters) {
  const std::string shared = open_with(lock("CommitShared"));
  const std::string writer = open_with(load(kOne));
  auto committing = queue(in_session(command("CommitTransaction", ""), writer));
  EXPECT_EQ(total(), "30.5");
  EXPECT_EQ(cell_text(run(in_session(total_query(), writer))), "21.5");
  EXPECT_EQ(commit(shared), "");
  EXPECT_EQ(committing.get(), "");

  const std::string exclusive = open_with(lock("CommitExclusive"));
  auto waiting = queue(load(kTwo));
  EXPECT_EQ(total(), "21.5");
  EXPECT_EQ(error(in_session(command("Unlock", "<ID>L</ID>"), exclusive)), "");
  EXPECT_EQ(waiting.get(), "");
  EXPECT_EQ(total(), "3");
}

TEST_F(ConcurrencyTest, ACommandOutsideAnySessionCanBeCancelledByItsSpid) {
  open_with(load(kOne));
  auto waiting = queue(load(kOne));
  const Request cancel = command("Cancel", ck::format("<SPID>{}</SPID>", *waiters().begin()));
  run(statement(R"({"addUser": {"user": "guest"}})")).checked();
  EXPECT_THAT(error_text(engine->execute(cancel, {"guest"}, {})), HasSubstr("Only an administrator"));
  EXPECT_EQ(error(cancel), "");
  EXPECT_THAT(waiting.get(), HasSubstr("cancelled"));
}

TEST_F(ConcurrencyTest, CancelBySessionIdStopsTheSourceAndRollsBack) {
  run(shop.deployment()).checked();
  run(process()).checked();
  const std::string before = total();
  const auto files = shop.files();
  const std::string session = open_with(load(kOne));
  shop.make_loading_endless();
  std::atomic<bool> reading = false;
  auto endless = std::async(std::launch::async, [&] {
    return run(in_session(load("partition Retail/Sales/All"), session),
               {.listener = [&](const Event& event) { reading = reading || event.kind == Event::Kind::SourceQuery; }});
  });
  eventually([&] { return reading.load(); });
  EXPECT_EQ(error(command("Cancel", ck::format("<SessionID>{}</SessionID>", session))), "");
  EXPECT_THAT(error_text(endless.get()), HasSubstr("cancelled"));
  EXPECT_THAT(commit(session), HasSubstr("does not exist"));
  EXPECT_EQ(total(), before);
  EXPECT_EQ(shop.files(), files);
}

TEST_F(ConcurrencyTest, ASessionThatEndsOrExpiresRollsBack) {
  const auto files = shop.files();
  Request end = in_session(statement(""), open_with(load(kOne)));
  end.session = Request::Session::End;
  EXPECT_EQ(error(end), "");
  EXPECT_EQ(shop.files(), files);

  const std::string session = open_with(load(kOne));
  auto waiting = queue(load(kOne, "indexes"));
  seconds += options.sessions.idle_seconds + 1;
  EXPECT_EQ(waiting.get(), "");
  EXPECT_THAT(commit(session), HasSubstr("expired"));
  EXPECT_EQ(total(), "30.5");

  open_with(load(kOne));
  restart();
  EXPECT_EQ(total(), "30.5");
}

TEST_F(ConcurrencyTest, OthersSeeWhatASessionRunsButNoPassword) {
  open_with(command("Create", R"(<ParentObject><DatabaseID>Shop</DatabaseID></ParentObject><ObjectDefinition>
      <DataSource xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="RelationalDataSource">
      <ID>Other</ID><ConnectionString>Password=hunter2</ConnectionString></DataSource></ObjectDefinition>)"));
  EXPECT_THAT(run({engine::Discover{"DISCOVER_SESSIONS"}}).rowset().at(0, "SESSION_LAST_COMMAND").text(),
              testing::AllOf(HasSubstr("<ID>Other</ID>"), testing::Not(HasSubstr("hunter2"))));
}

class LazyTest : public ConcurrencyTest {
 protected:
  LazyTest() {
    run(shop.deployment(ck::format("{}cube Retail ProcessingMode=LazyAggregations\n", kHalves))).checked();
    on_background = [this](const Event& event) {
      if (event.kind == Event::Kind::Warning) ++failures;
      if (event.kind != Event::Kind::StepBegin) return;
      ++builds;
      at_build();
    };
  }
  ~LazyTest() override { engine.reset(); }

  /// Of the first partition.
  std::uint64_t aggregations() const {
    return engine->database("Shop")->snapshot().report(star::FactId(0), 0)->aggregations;
  }
  std::uint64_t aggregations_in_the_end() const { return engine->finish_background_work({}), aggregations(); }

  Gate gate;
  std::function<void()> at_build = [] {};
  std::atomic<int> builds = 0;
  std::atomic<int> failures = 0;
};

TEST_F(LazyTest, TheCommandReturnsFirstAndTheBuildGivesWayToAWriter) {
  at_build = [&] { gate.pass(); };
  EXPECT_EQ(error(load(kOne)), "");
  gate.wait_until_reached();
  EXPECT_EQ(total(), "21.5");
  EXPECT_EQ(aggregations(), 0);

  const std::string session = run(in_session(command("BeginTransaction", ""), "")).session_id;
  auto writer = queue(in_session(process("update dimension Product"), session));
  gate.open();
  EXPECT_EQ(writer.get(), "");
  EXPECT_EQ(aggregations_in_the_end(), 0);
  EXPECT_EQ(error(in_session(command("RollbackTransaction", ""), session)), "");
  EXPECT_EQ(aggregations_in_the_end(), 1);
  EXPECT_EQ(builds, 2);
}

TEST_F(LazyTest, ClearedIndexesStayAwayUntilTheNextStart) {
  EXPECT_EQ(error(batch(ck::format("@process(full {0})@process(clear-indexes {0})", kOne))), "");
  EXPECT_EQ(error(load(kTwo)), "");
  EXPECT_EQ(aggregations_in_the_end(), 0);
  restart();
  EXPECT_EQ(aggregations_in_the_end(), 1);
}

TEST_F(LazyTest, AFailedBuildIsReportedAndNotRepeated) {
  at_build = [] { fail(ErrorKind::Storage, "The disk is full."); };
  EXPECT_EQ(error(load(kOne)), "");
  EXPECT_EQ(aggregations_in_the_end(), 0);
  EXPECT_EQ(error(load(kTwo, "clear")), "");
  EXPECT_EQ(aggregations_in_the_end(), 0);
  EXPECT_EQ(builds, 1);
  EXPECT_EQ(failures, 1);
}

TEST_F(LazyTest, AProcessThatIsAboutToExitAwaitsIt) {
  engine::connect(engine, engine::Background::Awaited)->execute(load(kOne)).checked();
  EXPECT_EQ(aggregations(), 1);
}

}  // namespace
}  // namespace ck::test
