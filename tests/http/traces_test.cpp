#include <future>
#include <sstream>

#include "base/date.h"
#include "base/files.h"
#include "engine/row_sink.h"
#include "engine/traces/feed.h"
#include "http/served.h"
#include "model/tabular/json.h"
#include "xmla/stream.h"

namespace ck::test {
namespace {

using engine::Request;
using engine::Response;
using engine::Rowset;
using testing::Contains;
using testing::ElementsAre;
using testing::Not;
using testing::StartsWith;
using Lines = std::vector<std::string>;

constexpr const char* kAggregated = "cube Retail\n  group Sales\n    aggregation Total";

/// Keeps the rows of a subscription.
class Collector : public engine::RowSink {
 public:
  void begin(const Rowset& heading, std::string_view) override {
    const std::lock_guard lock(mutex_);
    rowset_ = heading;
  }
  void take(const Rowset& more) override {
    before_taking();
    const std::lock_guard lock(mutex_);
    rowset_.rows.append_range(more.rows);
  }
  Rowset rowset() const {
    const std::lock_guard lock(mutex_);
    return rowset_;
  }
  /// For each row, these columns with `|` between them.
  Lines lines(std::initializer_list<std::string_view> columns) const {
    const Rowset all = rowset();
    Lines lines;
    for (std::size_t row = 0; row < all.rows.size(); ++row) {
      Lines fields;
      for (const std::string_view column : columns) fields.push_back(to_text(all.at(row, column)));
      lines.push_back(join(fields, "|"));
    }
    return lines;
  }

  std::function<void()> before_taking = [] {};

 private:
  mutable std::mutex mutex_;
  Rowset rowset_;
};

/// A subscription that has begun, on a connection of its own.
struct Subscription : Collector {
  Subscription(std::unique_ptr<engine::Connection> own, const Request& request)
      : connection(std::move(own)),
        outcome(
            std::async(std::launch::async, [this, request] { return connection->subscribe(request, job, *this); })) {
    eventually([&] { return !rowset().columns.empty(); });
  }
  ~Subscription() override { job.cancellation.cancel(); }

  std::unique_ptr<engine::Connection> connection;
  Job job;
  std::future<Response> outcome;
};

std::string events(std::initializer_list<int> ids, std::string_view columns = "") {
  std::string text;
  for (const int id : ids) text += ck::format("<Event><EventID>{}</EventID>{}</Event>", id, columns);
  return "<Events>" + text + "</Events>";
}

std::string condition(std::string_view test, int column, std::string_view value) {
  return ck::format("<{0}><ColumnID>{1}</ColumnID><Value>{2}</Value></{0}>", test, column, value);
}

Request creation(std::string_view definition) {
  return command("Create", ck::format("<ObjectDefinition><Trace><ID>t1</ID>{}</Trace></ObjectDefinition>", definition));
}

Request on_trace(std::string_view name) { return command(name, "<Object><TraceID>t1</TraceID></Object>"); }

/// A query that takes about a quarter of a megabyte in an event.
Request long_query() { return statement("EVALUATE " + std::string(250'000, ' ') + "x"); }

class Traces : public Served {
 protected:
  Subscription& watch(std::string_view definition) {
    send(*remote, creation(definition)).checked();
    return subscription_.emplace(connect(), on_trace("Subscribe"));
  }
  /// Deleting the trace delivers what is left.
  void finish() {
    send(*remote, on_trace("Delete")).checked();
    if (subscription_) subscription_->outcome.get().checked();
  }
  std::string log(const std::string& name) const { return read_file(shop.path("data/logs/traces/" + name)); }

 private:
  std::optional<Subscription> subscription_;
};

TEST_F(Traces, RowsStreamInWhileAPartitionIsProcessed) {
  start();
  const Subscription& seen = watch(events({5, 6, 8, 9, 10, 15, 16, 17, 60}));
  shop.make_loading_endless();
  const auto loader = connect();
  auto load = std::async(std::launch::async, [&] { return send(*loader, process("full partition Retail/Sales/All")); });
  const auto lines = [&] {
    return seen.lines({"EventClass", "EventSubclass", "DatabaseName", "ObjectName", "Success"});
  };
  eventually([&] { return std::ranges::contains(lines(), "5|25|Shop||"); });
  EXPECT_THAT(lines(), testing::IsSupersetOf({"15|3|Shop||", "5|1|Shop|All|"}));
  EXPECT_THAT(seen.lines({"EventSubclass", "TextData"}),
              Contains(testing::AllOf(StartsWith("25|"), HasSubstr("CROSS JOIN"))));

  const Rowset so_far = seen.rowset();
  send(*remote, command("Cancel", ck::format("<SPID>{}</SPID>", to_text(so_far.at(so_far.rows.size() - 1, "SPID")))));
  EXPECT_EQ(load.get().error()->kind(), ErrorKind::Cancelled);
  finish();
  EXPECT_THAT(lines(), testing::IsSupersetOf({"8|1|Shop|All|0", "17||Shop||0", "16|3|Shop||0"}));
  EXPECT_THAT(seen.lines({"EventClass", "Error"}), Contains("17|-1055129598"));
}

TEST_F(Traces, QueriesCarryTheirTextAndSendNoSql) {
  options.settings.index_threshold = 0;
  start(kAggregated);
  const Subscription& seen = watch(events({5, 9, 10, 36, 38, 60, 61}));
  Request query = statement("SELECT FROM Retail // <&>", "");
  query.properties.set("SspropInitAppName", "Excel");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(cell_text(send(*remote, query)), "30.5");
  send(*remote, {engine::Discover{"MDSCHEMA_CUBES"}}).checked();
  finish();
  EXPECT_THAT(seen.lines({"EventClass", "EventSubclass", "TextData"}),
              ElementsAre("9|0|SELECT FROM Retail // <&>", "60||Aggregation 'Total' of 'Sales'",
                          "10|0|SELECT FROM Retail // <&>", "9|0|SELECT FROM Retail // <&>", "61|1|Cache of 'Sales'",
                          "10|0|SELECT FROM Retail // <&>", StartsWith("36|4|"), StartsWith("38|4|")));
  EXPECT_EQ(seen.lines({"DatabaseName", "NTUserName", "ClientHostName", "ApplicationName", "IntegerData"})[2],
            "Shop|admin|127.0.0.1|Excel|1");
}

TEST_F(Traces, AQueryOnARolapPartitionShowsItsSql) {
  start("cube Retail StorageMode=Rolap");
  const Subscription& seen = watch(events({6, 9, 10}));
  EXPECT_EQ(cell_text(send(*remote, statement("SELECT FROM Retail", ""))), "30.5");
  finish();
  EXPECT_THAT(seen.lines({"EventClass", "EventSubclass", "TextData"}),
              ElementsAre("9|0|SELECT FROM Retail", testing::AllOf(StartsWith("6|25|SELECT "), HasSubstr("SUM(")),
                          "10|0|SELECT FROM Retail"));
}

TEST_F(Traces, EachEventHasTheColumnsThatWereAskedFor) {
  start();
  const Subscription& seen = watch(
      "<Events><Event><EventID>6</EventID><Columns><ColumnID>13</ColumnID><ColumnID>10</ColumnID></Columns></Event>"
      "<Event><EventID>16</EventID><Columns><ColumnID>28</ColumnID></Columns></Event></Events>"
      "<Filter>" +
      condition("NotEqual", 1, "25") + "</Filter>");
  send(*remote, process("full partition Retail/Sales/All")).checked();
  finish();
  EXPECT_THAT(seen.lines({"EventClass", "ObjectName", "IntegerData", "DatabaseName", "TextData"}),
              testing::IsSupersetOf({"6|All|2||", "16|||Shop|"}));
}

TEST(TraceFilter, JudgesOnlyTheColumnsThatAnEventHas) {
  using namespace engine::traces;
  Record ended = new_record(EventClass::QueryEnd);
  ended[Column::Duration] = 20;
  ended[Column::DatabaseName] = "Été_2024";
  const Record begun = new_record(EventClass::QueryBegin);
  const auto verdicts = [&](const std::string& text) {
    const Filter filter = Filter::read(xml::parse("<Filter>" + text + "</Filter>"));
    return ck::format("{:d}{:d}", filter.passes(ended), filter.passes(begun));
  };
  const std::string slow = condition("Greater", 5, "20");
  const std::string named = condition("Equal", 28, "été_2024");
  const std::pair<std::string, const char*> cases[] = {
      {"", "11"},
      {slow, "01"},
      {condition("GreaterOrEqual", 5, "20"), "11"},
      {condition("Less", 5, "100"), "11"},
      {condition("LessOrEqual", 5, "19"), "01"},
      {named, "10"},
      {condition("NotEqual", 28, "Été_2024"), "01"},
      {condition("Like", 28, "é%_%24"), "10"},
      {condition("Like", 28, "Été%2024%4"), "00"},
      {condition("NotLike", 28, "%2024"), "01"},
      {condition("Like", 5, "2%"), "11"},
      {condition("Greater", 2, "2020-01-01 10:00:00"), "11"},
      {"<Not>" + slow + "</Not>", "11"},
      {"<And>" + slow + named + "</And>", "00"},
      {"<Or>" + slow + named + "</Or>", "10"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(verdicts(text), expected) << text;
}

TEST_F(Traces, NoEventHoldsAPassword) {
  start();
  const Subscription& seen = watch(events({5, 6, 7, 8, 9, 10, 15, 16, 17, 36, 38, 39}));
  send(*local, shop.deployment("source ConnectionString=User=me;Password=hunter2"));
  const std::string texts[] = {
      R"({"backup": {"database": "Shop", "file": "a.abf", "password": "hunter2"}})",
      R"({"backup": {"database": "Shop", "password": "hunter2")",
      R"("backup": {"database": "Shop", "password": "hunter2"})",
      R"({"addUser": {"user": "other", "password": "hunter2hunter2"}})",
      R"({"create": {"parentObject": {"database": "Shop"}, "dataSource": {"name": "S", "connectionString": "pwd=hunter2"}}})",
      ck::format("<Restore xmlns='{}'><File>b.abf</File><Password>hunter2</Password></Restore>",
                 engine::kCommandSpace)};
  for (const std::string& text : texts) remote->execute({engine::Statement{text}});
  Request query{engine::Statement{"SELECT FROM Retail", {{"Password", "x;hunter2"}}}};
  query.properties.set("Password", "x;hunter2");
  query.properties.set("DataSourceInfo", "Provider=MSOLAP;Pwd=hunter2");
  send(*remote, query);
  send(*remote, {engine::Discover{"DISCOVER_LOCATIONS", {{"LOCATION_PASSWORD", {"hunter2"}}}}});
  finish();
  const Rowset rowset = seen.rowset();
  EXPECT_GE(rowset.rows.size(), 18);
  for (const Rowset::Row& row : rowset.rows) {
    for (const Value& value : row) EXPECT_THAT(to_text(value), Not(HasSubstr("hunter2")));
  }
}

TEST_F(Traces, AreForAdministratorsOfTheServer) {
  start();
  add_guest();
  send(*remote, creation(events({10}))).checked();
  const auto guest = connect("guest");
  Collector nothing;
  for (const Response& response :
       {send(*guest, creation(events({10}))), send(*guest, on_trace("Delete")),
        guest->subscribe(on_trace("Subscribe"), {}, nothing), send(*guest, {engine::Discover{"DISCOVER_TRACES"}}),
        guest->subscribe(in_session(command("Subscribe", ""), ""), {}, nothing),
        send(*guest, {engine::Discover{"DISCOVER_XML_METADATA", {{"TraceID", {"t1"}}}}})}) {
    ASSERT_NE(response.error(), nullptr);
    EXPECT_EQ(response.error()->kind(), ErrorKind::Denied) << error_text(response);
  }
  EXPECT_THAT(send(*guest, {engine::Discover{"DISCOVER_XML_METADATA"}}).rowset().rows[0][0].text(),
              Not(HasSubstr("t1")));
}

TEST_F(Traces, ASubscriberWhoIsNoLongerAnAdministratorGetsNothingMore) {
  start();
  const auto make_administrator = [&](bool is) {
    send(*local, statement(ck::format(R"({{"alterUser": {{"user": "guest", "administrator": {}}}}})", is))).checked();
  };
  add_guest();
  make_administrator(true);
  send(*remote, creation(events({10}))).checked();
  Subscription seen(connect("guest"), on_trace("Subscribe"));
  make_administrator(false);
  send(*remote, total_query()).checked();
  EXPECT_NE(seen.outcome.get().error(), nullptr);
  EXPECT_THAT(seen.rowset().rows, IsEmpty());
}

TEST_F(Traces, ASessionFollowsItselfUntilItUnsubscribes) {
  start();
  const std::string session = send(*remote, in_session({}, "")).session_id;
  const char* name = "<SubscriptionId>mine</SubscriptionId>";
  Subscription seen(connect(), in_session(command("Subscribe", name), session));
  send(*remote, statement("SELECT FROM Retail // another's")).checked();
  send(*remote, in_session(total_query(), session)).checked();
  send(*remote, command("Unsubscribe", name)).checked();
  seen.outcome.get().checked();
  EXPECT_THAT(seen.lines({"EventClass", "TextData"}), ElementsAre("9|SELECT FROM Retail", "10|SELECT FROM Retail"));

  Collector nothing;
  EXPECT_THAT(error_text(remote->subscribe(command("Subscribe", ""), {}, nothing)), HasSubstr("needs a TraceID"));
}

TEST_F(Traces, ASubscriptionEndsWithCancelOrItsStopTimeOrItsClient) {
  start();
  const auto own = [](const std::string& more) {
    return command("Subscribe",
                   ck::format("<ObjectDefinition><Trace>{}{}</Trace></ObjectDefinition>", events({10}), more));
  };
  const auto running = [&] { return send(*remote, {engine::Discover{"DISCOVER_JOBS"}}).rowset(); };
  Subscription cancelled(connect(), own(""));
  send(*remote, command("Cancel", ck::format("<SPID>{}</SPID>", to_text(running().at(0, "SPID"))))).checked();
  EXPECT_EQ(error_text(cancelled.outcome.get()), "The operation was cancelled.");

  Collector nothing;
  const Response stopped = remote->subscribe(
      own(ck::format("<StopTime>{}</StopTime>", to_iso({now_utc().microseconds + 300'000}))), {}, nothing);
  EXPECT_THAT(error_text(stopped), testing::AnyOf("", HasSubstr("has passed")));

  std::optional<Subscription> leaving(std::in_place, connect(), own(""));
  leaving.reset();
  eventually([&] { return running().rows.empty(); });
}

TEST_F(Traces, ASlowSubscriberHoldsUpNobodyAndIsToldWhatItMissed) {
  start();
  send(*remote, creation(events({9}))).checked();
  Gate gate;
  Collector seen;
  seen.before_taking = [&] { gate.pass(); };
  auto outcome = std::async(std::launch::async,
                            [&] { return engine->execute(on_trace("Subscribe"), {"admin", true}, {}, &seen); });
  eventually([&] { return !seen.rowset().columns.empty(); });
  const auto ask = [&](const Request& request) { engine->execute(request, {"admin", true}, {}); };
  ask(total_query());
  gate.wait_until_reached();
  constexpr int kQueries = 80;
  for (int i = 0; i < kQueries; ++i) ask(long_query());
  gate.open();
  eventually([&] { return seen.rowset().rows.size() > 1; });
  ask(total_query());
  finish();
  outcome.get().checked();

  const Rowset rowset = seen.rowset();
  const std::size_t notice = rowset.rows.size() - 2;
  ASSERT_EQ(rowset.at(notice, "EventClass"), 39);
  const std::int64_t missed = rowset.at(notice, "IntegerData").integer();
  EXPECT_EQ(missed + notice - 1, kQueries);
  EXPECT_LE((notice - 1) * 250'000, engine::traces::Feed::kMaxBytes);
  EXPECT_EQ(rowset.at(notice + 1, "TextData"), "SELECT FROM Retail");
  EXPECT_THAT(engine->metrics(), HasSubstr(ck::format("\ncubekiln_trace_events_missed_total {}\n", missed)));
}

TEST_F(Traces, TheServerStopsEvenIfASubscriberDoesNotRead) {
  start();
  Subscription& reading = watch(events({16}));
  const RawClient stalled(url);
  stalled.start_post(xmla::write_request(
      command("Subscribe", ck::format("<ObjectDefinition><Trace>{}</Trace></ObjectDefinition>", events({9})))));
  eventually([&] {
    engine->execute(long_query(), {"admin", true}, {});
    return !engine->metrics().contains("\ncubekiln_trace_events_missed_total 0\n");
  });
  server.reset();
  EXPECT_THAT(error_text(reading.outcome.get()), HasSubstr("The server is stopping."));
}

TEST_F(Traces, ALogRollsOverAndLosesNothing) {
  start();
  send(*remote, creation(events({9}, "<Columns><ColumnID>42</ColumnID></Columns>") +
                         R"(<LogFileName>D:\Logs\q.trc</LogFileName><LogFileSize>1</LogFileSize>)"
                         "<LogFileRollover>1</LogFileRollover>"))
      .checked();
  for (int i = 0; i < 9; ++i) local->execute(long_query());
  send(*remote, statement("SELECT FROM Retail\n// \"é\"")).checked();
  finish();
  Lines texts;
  std::istringstream lines(log("q.trc.1") + log("q.trc.2") + log("q.trc"));
  for (std::string line; std::getline(lines, line);) texts.push_back(json::parse(line).required("TextData").string());
  ASSERT_EQ(texts.size(), 10);
  EXPECT_EQ(texts.back(), "SELECT FROM Retail\n// \"é\"");
  EXPECT_LE(log("q.trc.1").size(), 1 << 20);
}

TEST_F(Traces, AFullLogEndsWithAWarningAndIsEmptiedUnlessItAppends) {
  std::promise<std::string> warning;
  options.background_listener = [&](const Event& event) { warning.set_value(event.text); };
  start();
  const std::string definition = events({9}) + "<LogFileName>q.log</LogFileName><LogFileSize>1</LogFileSize>";
  send(*remote, creation(definition)).checked();
  for (int i = 0; i < 5; ++i) local->execute(long_query());
  EXPECT_THAT(warning.get_future().get(), HasSubstr("has reached its LogFileSize of 1 MB"));
  finish();
  for (const auto& [appends, lines] : {std::pair("true", 5), std::pair("false", 1)}) {
    send(*remote, creation(ck::format("{}<LogFileAppend>{}</LogFileAppend>", definition, appends))).checked();
    send(*remote, total_query()).checked();
    finish();
    EXPECT_EQ(std::ranges::count(log("q.log"), '\n'), lines);
  }
}

TEST(TraceStream, SuitsStrictClientsAndIsReadInPiecesOfAnySize) {
  std::string bytes;
  xmla::StreamWriter writer([&](std::string_view piece) { return bytes += piece, true; });
  Rowset rowset{.columns = {{"EventClass", Rowset::Type::Int}, {"TextData"}}};
  writer.begin(rowset, "");
  writer.take(rowset);
  rowset.rows = {{9, "</row></xsd:schema>"}, {10, Value()}};
  writer.take(rowset);
  writer.finish(on_trace("Subscribe"), {.results = {{.error = Error(ErrorKind::Cancelled, "Enough.")}}});
  EXPECT_THAT(strict_faults(on_trace("Subscribe"), bytes), IsEmpty());
  for (const std::size_t size : {1, 7, 100'000}) {
    Collector seen;
    xmla::StreamReader reader(seen);
    for (std::size_t at = 0; at < bytes.size(); at += size) reader.read(std::string_view(bytes).substr(at, size));
    EXPECT_EQ(seen.rowset().rows, rowset.rows);
    EXPECT_EQ(error_text(reader.finish()), "Enough.");
  }
}

}  // namespace
}  // namespace ck::test
