#include "engine/engine.h"

#include <future>
#include <thread>

#include "base/files.h"
#include "engine/database_state.h"
#include "engine/shop.h"
#include "engine/users.h"
#include "model/cube/load.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;
using engine::Request;
using engine::Response;

class EngineTest : public testing::Test {
 protected:
  EngineTest() { restart(); }

  void restart() {
    engine.reset();
    engine = std::make_shared<engine::Engine>(options);
  }

  Response run(const Request& request, const Job& job = {}) { return send(*engine::connect(engine), request, job); }
  std::string error(const Request& request) { return error_text(run(request)); }
  std::string total(std::string_view database = "Shop") { return cell_text(run(total_query(database))); }

  void load(const std::string& id = "Shop", const std::string& name = "") {
    Request request = shop.deployment();
    xml::Element& database = std::get<engine::Deploy>(request.body).database;
    assl::rename(database, id);
    if (!name.empty()) database.child("Name")->text = name;
    run(request).checked();
    run(process("full", id)).checked();
  }

  /// Runs the request on another thread, and returns when it stands at the gate, in the middle of its work.
  std::future<Response> start(const Request& request, Gate& gate) {
    auto outcome = std::async(std::launch::async, [this, request, &gate] {
      return run(request, {.listener = [&](const Event& event) {
                   if (event.kind == Event::Kind::StepBegin) gate.pass();
                 }});
    });
    gate.wait_until_reached();
    return outcome;
  }

  Shop shop;
  HookedFileSystem file_system;
  engine::Options options{.folder = shop.path("data"), .file_system = &file_system};
  std::shared_ptr<engine::Engine> engine;
};

Request deletion(std::string_view id) {
  return command("Delete", ck::format("<Object><DatabaseID>{}</DatabaseID></Object>", id));
}

TEST_F(EngineTest, TheFolderIsPrivateAndHasOneOwner) {
  EXPECT_EQ(fs::status(options.folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(engine::Engine::try_open(options), nullptr);
  EXPECT_THAT(error_of([&] { engine::Engine second(options); }), HasSubstr("in use by another process"));
}

TEST_F(EngineTest, OtherFilesAreNeverTakenForOurs) {
  const std::string kept = shop.write("home/scratch/notes.txt", "mine");
  EXPECT_THAT(error_of([&] { engine::Engine other({.folder = shop.path("home")}); }), HasSubstr("not a data folder"));
  EXPECT_EQ(read_file(kept), "mine");
}

TEST_F(EngineTest, IdsNameSafeFoldersAndIgnoreCase) {
  const std::vector<std::string> ids = {"Süd Ost", "Sûd Ost", "-", std::string(100, 'x')};
  for (const std::string& id : ids) load(id);
  restart();
  for (const std::string& id : ids) EXPECT_EQ(total(id), "30.5");
  EXPECT_EQ(error(deletion(std::string(100, 'X'))), "");
  EXPECT_EQ(store::local_file_system().list(shop.path("data/databases")).size(), 3);
}

TEST_F(EngineTest, TwoDatabasesCannotShareAName) {
  load("One", "Shop");
  const auto files = shop.files();
  EXPECT_THAT(error_of([&] { load("Two", "SHOP"); }), HasSubstr("already has the name"));
  EXPECT_EQ(shop.files(), files);
}

TEST_F(EngineTest, RedirectionsSurviveRedeploymentAndRestart) {
  load();
  Request again = shop.deployment();
  std::get<engine::Deploy>(again.body).sources.clear();
  EXPECT_EQ(error(again), "");
  restart();
  EXPECT_EQ(total(), "30.5");
  shop.set_sales("1,7\n");
  EXPECT_EQ(error(process()), "");
  EXPECT_EQ(total(), "7");

  std::get<engine::Deploy>(again.body).sources["Warehouse"] = shop.path("source");
  EXPECT_THAT(error(again), HasSubstr("no data source 'Warehouse'. It has: 'Source'"));
}

TEST_F(EngineTest, OnlyALocalDeploymentGrantsAFolder) {
  engine->users().ensure_administrator("only for this test");
  engine->execute(shop.deployment(), {"admin", false}, {}).checked();
  const Response refused = run(process());
  ASSERT_NE(refused.error(), nullptr);
  EXPECT_EQ(refused.error()->kind(), ErrorKind::Denied);

  options.allowed_folders = {shop.path("source")};
  restart();
  EXPECT_EQ(error(process()), "");
}

TEST_F(EngineTest, ADeploymentDoesNotLoseDataUnasked) {
  load();
  Request change = shop.deployment("cube Retail\n  group Sales\n    measure Rows");
  EXPECT_THAT(error(change), HasSubstr("would drop the data of partition 'All'"));
  change.properties.set("ImpactAnalysis", "true");
  EXPECT_THAT(run(change).rowset().at(2, "Description").text(), HasSubstr("Drop the data of partition 'All'"));
  EXPECT_EQ(total(), "30.5");

  change.properties = {};
  std::get<engine::Deploy>(change.body).allow_data_loss = true;
  EXPECT_EQ(error(change), "");
  EXPECT_EQ(run(total_query()).error()->kind(), ErrorKind::Unprocessed);
}

TEST_F(EngineTest, AFailedOrPlannedDeploymentLeavesNothing) {
  EXPECT_NE(error(shop.deployment("cube Retail\n  group Sales\n    measure Amount amount AggregateFunction=Odd")), "");
  Request plan = shop.deployment();
  plan.properties.set("ImpactAnalysis", "1");
  EXPECT_EQ(run(plan).rowset().at(0, "Description"), "Create database 'Shop'");
  EXPECT_THAT(shop.files(), IsEmpty());
  EXPECT_THAT(total(), HasSubstr("no database named 'Shop'"));
}

TEST_F(EngineTest, AFailingDiskAtAnyStepLeavesTheOldOrTheNewState) {
  const auto fail_at = [&](int step) {
    file_system.before_change = [left = std::make_shared<std::atomic<int>>(step)] {
      if ((*left)-- == 0) fail(ErrorKind::Storage, "The disk is full.");
    };
  };
  for (int step = 0;; ++step) {
    fail_at(step);
    const std::string message = error(shop.deployment());
    fail_at(-1);
    if (message.empty()) break;
    EXPECT_THAT(message, HasSubstr("The disk is full."));
    EXPECT_THAT(shop.files(), IsEmpty()) << step;
  }
  run(process()).checked();
  for (int step = 0;; ++step) {
    const std::string before = total();
    shop.set_sales(ck::format("1,{}\n", step));
    fail_at(step);
    const bool succeeded = error(process()).empty();
    fail_at(-1);
    EXPECT_THAT(total(), testing::AnyOf(before, std::to_string(step)));
    restart();
    EXPECT_THAT(total(), testing::AnyOf(succeeded ? "" : before, std::to_string(step)));
    if (succeeded) break;
  }
}

TEST_F(EngineTest, ADamagedDatabaseStopsNoOtherAndCanBeDeleted) {
  load("Bad");
  const auto bad_files = shop.files();
  load();
  engine.reset();
  for (const std::string& file : bad_files) {
    if (fs::is_regular_file(file)) write_private_file(file, "rubbish");
  }
  restart();
  EXPECT_EQ(total(), "30.5");
  EXPECT_THAT(total("Bad"), HasSubstr("cannot be opened"));
  EXPECT_THAT(error(process("full", "Bad")), HasSubstr("cannot be opened"));
  EXPECT_THAT(shop.files(), testing::IsSupersetOf(bad_files));

  EXPECT_EQ(error(deletion("Bad")), "");
  load("Bad");
  EXPECT_EQ(total("Bad"), "30.5");
}

TEST_F(EngineTest, QueriesAndOtherDatabasesDoNotWaitForAWriter) {
  load();
  shop.set_sales("1,70\n");
  const auto pinned = engine->database("Shop");
  Gate gate;
  auto first = start(process(), gate);
  auto second = std::async(std::launch::async, [&] { return run(process("full cube Retail")); });
  EXPECT_EQ(total(), "30.5");
  EXPECT_EQ(error(command("ClearCache", "<Object><DatabaseID>Shop</DatabaseID></Object>")), "");
  load("Other");
  EXPECT_EQ(total("Other"), "70");
  gate.open();
  EXPECT_EQ(error_text(first.get()), "");
  EXPECT_EQ(error_text(second.get()), "");
  EXPECT_EQ(total(), "70");
  EXPECT_EQ(pinned->snapshot().report(star::FactId(0), 0)->rows, 2);
}

TEST_F(EngineTest, CancelStopsTheCommandOfItsOwnSessionOnly) {
  load();
  const auto files = shop.files();
  shop.set_sales("1,70\n");
  const std::string mine = run(in_session(statement(""), "")).session_id;
  const std::string other = run(in_session(statement(""), "")).session_id;
  for (const std::string& canceller : {mine, other}) {
    Gate gate;
    auto running = start(in_session(process(), mine), gate);
    EXPECT_EQ(error(in_session(command("Cancel", ""), canceller)), "");
    gate.open();
    EXPECT_EQ(error_text(running.get()).starts_with("The operation was cancelled."), canceller == mine);
    EXPECT_EQ(cell_text(run(in_session(total_query(""), mine))), canceller == mine ? "30.5" : "70");
    if (canceller == mine) {
      EXPECT_EQ(shop.files(), files);
    }
  }
}

TEST_F(EngineTest, AWaitingCommandEndsAtItsTimeout) {
  load();
  Gate gate;
  auto running = start(process(), gate);
  Request waiting = process();
  waiting.properties.set("Timeout", "1");
  EXPECT_THAT(error(waiting), HasSubstr("Timeout of 1 s"));
  gate.open();
  EXPECT_EQ(error_text(running.get()), "");
}

TEST_F(EngineTest, ASessionBelongsToItsUserAndRemembersItsDatabase) {
  load("First");
  shop.set_sales("1,1\n");
  load();
  Request query = in_session(total_query(""), run(in_session(statement(""), "")).session_id);
  EXPECT_EQ(cell_text(run(query)), "1");
  EXPECT_EQ(total(""), "30.5");
  EXPECT_THAT(error_text(engine->execute(query, {"guest"}, {})), HasSubstr("does not exist, or has expired"));
  query.session = Request::Session::End;
  EXPECT_EQ(run(query).session_id, "");
  EXPECT_THAT(error(query), HasSubstr("does not exist, or has expired"));
  EXPECT_THAT(error(in_session(statement("", "Shpo"), "")), HasSubstr("The databases are: 'First', 'Shop'"));
}

TEST_F(EngineTest, ABatchOverTwoDatabasesIsAllOrNothing) {
  load();
  load("Other");
  shop.set_sales("1,70\n");
  const auto text = [](std::string_view words, const std::string& id) {
    return xml::to_string(tools::process_command(id, words));
  };
  EXPECT_THAT(error(command("Batch", text("full", "Shop") + text("full cube Missing", "Other"))), HasSubstr("Missing"));
  EXPECT_EQ(total(), "30.5");
  EXPECT_EQ(run(command("Batch", "<Parallel>" + text("full", "Shop") + text("full", "Other") + "</Parallel>"))
                .checked()
                .results.size(),
            2);
  EXPECT_EQ(total() + " " + total("Other"), "70 70");
}

TEST_F(EngineTest, CreateAndProcessShareATransaction) {
  options.allowed_folders = {shop.path("source")};
  restart();
  xml::Element database = tools::Sketch(kShop).assl();
  database.child("DataSources")->children[0].child("ConnectionString")->text = shop.path("source");
  const std::string create =
      ck::format("<Create><ObjectDefinition>{}</ObjectDefinition></Create>{}", xml::to_string(database),
                 xml::to_string(tools::process_command("Shop", "full")));
  shop.set_sales("9,1\n");
  EXPECT_NE(error(command("Batch", create)), "");
  EXPECT_THAT(shop.files(), IsEmpty());
  shop.set_sales("1,5\n");
  EXPECT_EQ(error(command("Batch", create)), "");
  EXPECT_EQ(total(), "5");

  const std::string replace = "<Delete><Object><DatabaseID>Shop</DatabaseID></Object></Delete>" + create;
  shop.set_sales("9,1\n");
  EXPECT_NE(error(command("Batch", replace)), "");
  EXPECT_EQ(total(), "5");
  shop.set_sales("1,6\n");
  EXPECT_EQ(error(command("Batch", replace)), "");
  restart();
  EXPECT_EQ(total(), "6");
}

TEST_F(EngineTest, ADeletedDatabaseStaysReadableForThoseWhoHoldIt) {
  load();
  auto pinned = engine->database("Shop");
  EXPECT_EQ(error(deletion("Shop")), "");
  shop.set_sales("1,1\n");
  load();
  EXPECT_EQ(pinned->snapshot().report(star::FactId(0), 0)->rows, 2);
  pinned.reset();
  restart();
  EXPECT_EQ(total(), "1");
}

}  // namespace
}  // namespace ck::test
