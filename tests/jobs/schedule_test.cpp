#include <random>

#include "engine/jobs/cron.h"
#include "jobs/site.h"

namespace ck::test {
namespace {

using engine::jobs::Cron;
using Times = std::vector<std::string>;

/// In UTC, as `03-30 01:00`.
Times runs(std::string_view line, std::string_view zone, std::string_view after, int count) {
  Times times;
  for (DateTime time = utc(after); count-- > 0;) {
    time = Cron(line).next(time, Zone(zone));
    times.push_back(to_iso(time).substr(5, 11).replace(5, 1, " "));
  }
  return times;
}

TEST(Cron, ReadsTheFieldsAsCrontabDoes) {
  const auto next = [](std::string_view line, int count) { return runs(line, "UTC", "2025-01-31 12:00", count); };
  EXPECT_THAT(next("*/20 12-13 * * *", 3), ElementsAre("01-31 12:20", "01-31 12:40", "01-31 13:00"));
  EXPECT_THAT(next("30 2 * * MON-fri", 2), ElementsAre("02-03 02:30", "02-04 02:30"));
  EXPECT_THAT(next("0 0 * * sat-sun", 3), ElementsAre("02-01 00:00", "02-02 00:00", "02-08 00:00"));
  EXPECT_EQ(next("0 0 * * 7", 2), next("@weekly", 2));
  EXPECT_THAT(next("5,10/25\t0 31 * *", 4), ElementsAre("03-31 00:05", "03-31 00:10", "03-31 00:35", "05-31 00:05"));
  EXPECT_THAT(next("0 0 5 * mon", 3), ElementsAre("02-03 00:00", "02-05 00:00", "02-10 00:00"));
  EXPECT_EQ(Cron("0 0 29 feb *").next(utc("2096-03-01"), Zone("UTC")), utc("2104-02-29"));
  for (const char* line :
       {"", "* * * *", "0 0 2 * * *", "60 * * * *", "* 24 * * *", "* * 0 * *", "* * * 13 *", "*/0 * * * *",
        "5-1 * * * *", "1, * * * *", "* * * * anf", "0 0 30 2 *", "0 0 L * *", "@reboot"}) {
    EXPECT_NE(error_of([&] { return Cron(line); }), "") << line;
  }
  EXPECT_THAT(error_of([] { return Zone("Europe/Atlantis"); }), HasSubstr("no time zone"));
}

TEST(Cron, RunsASkippedOrRepeatedTimeOnce) {
  for (const char* zone : {"Europe/Berlin", "W. Europe Standard Time"}) {
    EXPECT_THAT(runs("30 2 * * *", zone, "2025-03-29", 3), ElementsAre("03-29 01:30", "03-30 01:00", "03-31 00:30"));
    EXPECT_THAT(runs("30 2 * * *", zone, "2025-10-25", 3), ElementsAre("10-25 00:30", "10-26 00:30", "10-27 01:30"));
  }
  EXPECT_THAT(runs("30 2 * * *", "Europe/Berlin", "2025-10-26 01:10", 1), ElementsAre("10-27 01:30"));
  EXPECT_THAT(runs("0,30 2,3 * * *", "Europe/Berlin", "2025-03-30", 3),
              ElementsAre("03-30 01:00", "03-30 01:30", "03-31 00:00"));
  EXPECT_THAT(runs("30 * * * *", "Europe/Berlin", "2025-10-26", 3),
              ElementsAre("10-26 00:30", "10-26 01:30", "10-26 02:30"));
}

// These zones change at midnight, by half an hour, and in the southern summer.
TEST(Cron, RunsADailyLineOnceOnEveryDayOfAYear) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const char* name :
       {"America/New_York", "America/Santiago", "Australia/Lord_Howe", "Africa/Cairo", "Asia/Kolkata"}) {
    const Zone zone(name);
    for (const int hour : {0, 1, 2, 23}) {
      const int minute = static_cast<int>(random() % 60);
      const Cron cron(ck::format("{} {} * * *", minute, hour));
      DateTime time = cron.next(utc("2025-01-01"), zone);
      std::int64_t wanted = zone.to_local(time).microseconds;
      for (int day = 0; day < 365; ++day, wanted += kMicrosecondsPerDay, time = cron.next(time, zone)) {
        // It is the first moment at which the clocks show that time or a later one.
        ASSERT_GE(zone.to_local(time).microseconds, wanted) << name << to_iso(time);
        for (const std::int64_t earlier : {1, 1800, 3600}) {
          ASSERT_LT(zone.to_local({time.microseconds - earlier * 1'000'000}).microseconds, wanted)
              << name << to_iso(time);
        }
      }
    }
  }
}

class ScheduleTest : public Site {
 protected:
  ScheduleTest() { load(); }

  void add(std::string_view members, std::string_view name = "nightly") {
    operate("addSchedule", ck::format(R"("replace": true, "schedule": {{"name": "{}", {}}})", name, members)).checked();
    settle();
  }
  std::string shown(std::string_view column) { return to_text(operate("listSchedules").rowset().at(0, column)); }
  /// The oldest first.
  Times starts() const {
    Times times;
    for (std::string& time : jobs("startTime")) times.insert(times.begin(), time.substr(5, 11).replace(5, 1, " "));
    return times;
  }
  void pass_hours(int hours) {
    for (int step = 0; step < hours * 6; ++step) pass(600);
  }
};

constexpr const char* kNightly = R"("cron": "30 2 * * *", "timeZone": "Europe/Berlin")";
constexpr const char* kHourly = R"("cron": "0 * * * *", "timeZone": "UTC")";

TEST_F(ScheduleTest, SurvivesDaylightSaving) {
  serve();
  go_to("2025-03-29 00:00");
  add(kNightly);
  set_sales(2024, 2, 20);
  pass_hours(50);
  EXPECT_THAT(starts(), ElementsAre("03-29 01:30", "03-30 01:00", "03-31 00:30"));
  EXPECT_EQ(total(), "50");
  EXPECT_EQ(shown("LAST_RUN") + shown("LAST_STATUS"), "2025-03-31T02:30:00succeeded");
  EXPECT_EQ(shown("NEXT_RUN") + shown("NEXT_RUN_UTC"), "2025-04-01T02:30:002025-04-01T00:30:00");

  operate("removeSchedule", R"("name": "NIGHTLY")").checked();
  go_to("2025-10-26 00:00");
  add(kNightly);
  pass_hours(1);
  restart();  // Between the two times at which the clocks show 02:30.
  pass_hours(25);
  EXPECT_THAT(starts(), ElementsAre("10-26 00:30", "10-27 01:30"));
}

TEST_F(ScheduleTest, RunsOnlyWhenServedAndMakesUpMissedRunsOnce) {
  add(kHourly);
  set_sales(2024, 2, 20);
  go_to("2025-01-15 17:20");
  EXPECT_EQ(total() + shown("STATE") + shown("NEXT_RUN"), "30due2025-01-15T13:00:00");
  restart();
  EXPECT_EQ(total() + shown("STATE") + shown("NEXT_RUN"), "50idle2025-01-15T18:00:00");
  restart();
  go_to("2025-01-15 18:00");
  restart();
  go_to("2025-01-15 17:30");  // The clock is set back.
  pass_hours(1);
  EXPECT_THAT(starts(), ElementsAre("01-15 17:20", "01-15 18:00"));
}

TEST_F(ScheduleTest, NeverOverlapsAndMakesUpOnceWhenFree) {
  serve();
  add(kHourly);
  hold();
  clock = utc("2025-01-15 13:00").microseconds;
  engine->jobs().crew.wake();
  eventually([&] { return shown("STATE") == "running"; });
  clock = utc("2025-01-15 16:10").microseconds;
  engine->jobs().crew.wake();
  EXPECT_EQ(call("POST", kAzure).status, 409);
  release();
  settle();
  EXPECT_THAT(starts(), ElementsAre("01-15 13:00", "01-15 16:10"));
  EXPECT_THAT(jobs("endTime"), testing::Each("2025-01-15T16:10:00Z"));

  // It also waits for the job of another, and for that of another schedule.
  add(R"("cron": "0 17 * * *", "timeZone": "UTC", "options": {"full": true})", "full");
  go_to("2025-01-15 16:59:55");
  lose_sales(2024);
  post(R"({"type": "full", "retryCount": 1})");
  settle();
  pass(5);
  EXPECT_EQ(shown("STATE"), "waiting for its turn");
  set_sales(2024, 1, 1);
  pass(5);
  EXPECT_THAT(jobs("schedule"), testing::UnorderedElementsAre("full", "nightly", "", "nightly", "nightly"));
  EXPECT_THAT(jobs("status"), testing::Each("succeeded"));
}

TEST_F(ScheduleTest, RunsAgainWhatARestartCutShort) {
  set_webhook();
  serve();
  add(kHourly);
  for (const bool is_killed : {false, true}) {
    lose_sales(2024);
    pass(3600);
    EXPECT_EQ(shown("STATE"), "running");
    is_killed ? crash() : stop();
    set_sales(2024, is_killed ? 3 : 2, 20);
    restart();
    restart();
    EXPECT_EQ(total(), is_killed ? "70" : "50");
  }
  EXPECT_THAT(jobs("status"), ElementsAre("succeeded", "failed", "succeeded", "failed"));
  EXPECT_THAT(receiver.events(), IsEmpty());

  // But not for ever.
  lose_sales(2024);
  pass(3600);
  for (int i = 0; i < 4; ++i) restart();
  EXPECT_EQ(jobs("status").size(), 7);
  EXPECT_EQ(shown("STATE") + shown("LAST_STATUS"), "idlefailed");
  EXPECT_THAT(receiver.events(), ElementsAre("refreshFailed"));
}

TEST_F(ScheduleTest, DoesNotRepeatARunWhoseMarkWasNotSaved) {
  serve();
  add(kHourly);
  const std::string notes = ck::format("{}/jobs/{}/notes", folder, engine::folder_name("Shop"));
  std::filesystem::copy(notes, files.path("notes"));
  pass(3600);
  stop();
  std::filesystem::rename(files.path("notes"), notes);
  restart();
  EXPECT_THAT(starts(), ElementsAre("01-15 13:00"));
}

TEST_F(ScheduleTest, WaitsForTheSourceToBeReady) {
  set_webhook();
  serve();
  const auto set_ready = [&](std::string_view rows) { files.write("source/loads.csv", ck::format("done\n{}", rows)); };
  set_ready("0\n");
  add(ck::format(R"({}, "readyQuery": "SELECT done FROM loads", "readyEvery": "5m", "readyWithin": "22m")", kHourly));
  set_sales(2024, 2, 20);
  pass(3600);
  EXPECT_EQ(shown("STATE") + total(), "waiting for the source30");
  std::filesystem::remove(files.path("source/loads.csv"));
  pass(300);
  set_ready("1\n");
  pass(299);
  EXPECT_THAT(starts(), IsEmpty());
  pass(1);
  EXPECT_THAT(starts(), ElementsAre("01-15 13:10"));
  EXPECT_EQ(total(), "50");

  set_ready("0\n");
  set_sales(2024, 3, 20);
  go_to("2025-01-15 14:00");
  go_to("2025-01-15 14:21");
  EXPECT_THAT(receiver.events(), IsEmpty());
  go_to("2025-01-15 14:22");
  EXPECT_THAT(shown("LAST_ERROR"), HasSubstr("not ready within 22m"));
  EXPECT_THAT(each(receiver.calls(), "schedule"), ElementsAre("nightly"));
  EXPECT_EQ(shown("NEXT_RUN") + total(), "2025-01-15T15:00:0050");

  // Removing it ends the wait.
  go_to("2025-01-15 15:00");
  operate("removeSchedule", R"("name": "nightly")").checked();
  settle();
  set_ready("1\n");
  pass_hours(1);
  EXPECT_THAT(jobs("status"), ElementsAre("failed", "succeeded"));
}

class WebhookTest : public Site {};

TEST_F(WebhookTest, HearsOfAHalfLoadedOrPurgedSourceWhileTheFiguresStay) {
  set_sales(2024, 3000, 1);
  load();
  set_webhook();
  serve();
  operate("addSchedule", ck::format(R"("schedule": {{"name": "hourly", {}}})", kHourly)).checked();

  set_sales(2024, 900, 1);
  pass(3600);
  EXPECT_EQ(total(), "3010");
  // It is not retried, or it would publish the source once that is a little over half full.
  set_sales(2024, 1600, 1);
  pass(1800);
  EXPECT_EQ(total(), "3010");

  set_sales(2023, 0, 0);
  set_sales(2024, 0, 0);
  EXPECT_EQ(run(R"({"type": "refreshChanges", "retryCount": 3})")["status"], "failed");
  EXPECT_EQ(operate("refreshChanges").error()->kind(), ErrorKind::Refused);
  settle();
  EXPECT_EQ(total(), "3010");
  EXPECT_THAT(receiver.events(), ElementsAre("refreshRefused", "refreshRefused", "refreshRefused"));
  EXPECT_THAT(each(receiver.calls(), "schedule"), ElementsAre("hourly", "", ""));
  EXPECT_THAT(each(receiver.calls(), "text").at(0), HasSubstr("Y2024"));
}

TEST_F(WebhookTest, HearsOfEveryKindOfRefreshButNotOfOtherFailures) {
  deploy_tables();
  set_webhook();
  set_webhook("", "Tables");
  hold();
  engine::Request impatient = process();
  impatient.properties.set("Timeout", "1");
  EXPECT_NE(execute(impatient).error(), nullptr);
  release();
  lose_sales(2023);
  for (const engine::Request& request :
       {process(), statement(R"({"refresh": {"type": "full", "objects": [{"database": "Tables"}]}})"),
        statement("SELECT FROM Nothing"), statement(R"({"removeSchedule": {"database": "Shop", "name": "x"}})")}) {
    settle();
    EXPECT_NE(execute(request).error(), nullptr);
  }
  execute(statement(R"({"addUser": {"user": "stranger"}})")).checked();
  EXPECT_NE(engine->execute(process(), {"stranger"}, {}).error(), nullptr);
  settle();
  EXPECT_THAT(each(receiver.calls(), "database"), ElementsAre("Shop", "Shop", "Tables"));
}

TEST_F(WebhookTest, HearsOfStalenessOncePerEpisode) {
  load();
  set_webhook(R"("staleAfter": "26h")");
  serve();
  pass(25 * 3600);
  load();  // It finds nothing to do, and counts all the same.
  pass(25 * 3600);
  EXPECT_THAT(receiver.events(), IsEmpty());
  pass(3600);
  pass(40 * 3600);
  restart();
  EXPECT_THAT(each(receiver.calls(), "lastSuccess"), ElementsAre("2025-01-16T13:00:00Z"));

  // One that does not arrive is sent again an hour later.
  load();
  receiver.status = 404;
  pass(26 * 3600);
  receiver.status = 200;
  pass(3599);
  EXPECT_EQ(receiver.events().size(), 2);
  pass(1);
  pass(100 * 3600);
  EXPECT_THAT(receiver.events(), ElementsAre("stale", "stale", "stale"));
}

TEST_F(WebhookTest, RetriesAFewTimesAndShowsWhatFailed) {
  set_webhook();
  lose_sales(2023);
  const auto last_failure = [&] { return to_text(operate("showWebhook").rowset().at(0, "LAST_FAILURE")); };
  const auto calls_after_failure = [&](int status) {
    const std::size_t before = receiver.events().size();
    receiver.status = status;
    operate("refreshChanges");
    for (int i = 0; i < 5; ++i) pass(10);
    return receiver.events().size() - before;
  };
  EXPECT_EQ(calls_after_failure(503), 3);
  EXPECT_THAT(last_failure(), HasSubstr("status 503"));
  EXPECT_THAT(log(), HasSubstr("status 503"));
  EXPECT_EQ(calls_after_failure(307), 1);
  EXPECT_THAT(last_failure(), HasSubstr("redirections are not followed"));
  EXPECT_EQ(calls_after_failure(204), 1);
  EXPECT_EQ(last_failure(), "");

  allowed_hosts.clear();
  restart();
  EXPECT_EQ(calls_after_failure(200), 0);
  EXPECT_THAT(last_failure(), HasSubstr("--allow-host " + receiver.host()));
  EXPECT_THAT(error_text(operate("testWebhook")), HasSubstr("--allow-host"));
  EXPECT_THAT(operate("setWebhook", ck::format(R"("url": "{}")", receiver.url())).warnings(),
              ElementsAre(HasSubstr("--allow-host")));
  EXPECT_THAT(log(), Not(HasSubstr(Receiver::kSecret)));
}

TEST_F(WebhookTest, HoldsUpNoCommit) {
  Gate gate;
  receiver.before_answer = [&] { gate.pass(); };
  set_webhook();
  lose_sales(2023);
  EXPECT_NE(operate("refreshChanges").error(), nullptr);
  gate.wait_until_reached();
  set_sales(2023, 1, 1);
  load();
  EXPECT_EQ(total(), "21");
  gate.open();
  settle();
}

TEST_F(WebhookTest, ShowsItsSecretNowhereAndKeepsItThroughARoundTrip) {
  deploy_tables();
  const auto text_of = [&](const engine::Request& request) { return test::strict_text(request, execute(request)); };
  const engine::Rowset schemas = execute({engine::Discover{"DISCOVER_SCHEMA_ROWSETS"}}).rowset();
  for (const std::string database : {"Shop", "Tables"}) {
    set_webhook(R"("staleAfter": "1d")", database);
    operate("testWebhook", "", database).checked();
    std::string shown = text_of(statement(ck::format(R"({{"showWebhook": {{"database": "{}"}}}})", database)));
    for (std::size_t row = 0; row < schemas.rows.size(); ++row) {
      engine::Request request{engine::Discover{schemas.at(row, "SchemaName").text()}};
      request.properties.set("Catalog", database);
      shown += text_of(request);
    }
    const engine::Discover whole{"DISCOVER_XML_METADATA",
                                 {{"DatabaseID", {database}}, {"ObjectExpansion", {"ExpandFull"}}}};
    shown += text_of({whole});
    EXPECT_THAT(shown, HasSubstr("staleAfter"));
    EXPECT_FALSE(shown.contains(Receiver::kSecret)) << database;

    const engine::Request reading{engine::Discover{"CUBEKILN_DEFINITION", {{"DATABASE_NAME", {database}}}}};
    const std::string definition = execute(reading).rowset().at(0, "DEFINITION").text();
    const std::string alter = ck::format(
        "<Alter xmlns='{}' ObjectExpansion='ExpandFull'><Object><DatabaseID>Shop</DatabaseID></Object>"
        "<ObjectDefinition>{}</ObjectDefinition></Alter>",
        engine::kCommandSpace, definition);
    const std::string replace =
        ck::format(R"({{"createOrReplace": {{"object": {{"database": "Tables"}}, "database": {}}}}})", definition);
    execute(statement(database == "Shop" ? alter : replace)).checked();
    operate("testWebhook", "", database).checked();
    execute({database == "Shop" ? engine::Deploy{xml::parse(definition)} : engine::Deploy{.bim = definition}})
        .checked();
    operate("testWebhook", "", database).checked();
  }
  EXPECT_EQ(receiver.events().size(), 6);
}

}  // namespace
}  // namespace ck::test
