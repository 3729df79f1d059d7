#include <atomic>
#include <list>
#include <utility>

#include "http/served.h"

namespace ck::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

class Operating : public Served {
 protected:
  RawClient::Reply get(std::string_view path, std::string_view headers = login_header()) const {
    RawClient client(url);
    client.write(ck::format("GET {} HTTP/1.1\r\n{}\r\n", path, headers));
    return client.read();
  }

  std::atomic<std::int64_t> seconds = 0;
  std::atomic<int> readings = 0;
};

TEST_F(Operating, MetricsCountWhatHappened) {
  start();
  for (int i = 0; i < 2; ++i) send(*remote, total_query()).checked();
  send(*remote, statement("SELECT FROM Nowhere"));
  send(*remote, process("full", "Absent"));
  shop.set_sales("9,1\n");
  EXPECT_EQ(send(*remote, process()).error()->kind(), ErrorKind::Key);
  engine::Request plan = process();
  plan.properties.set("ImpactAnalysis", "true");
  send(*remote, plan).checked();
  send(*remote, in_session({}, "")).checked();

  const RawClient::Reply reply = get("/metrics");
  EXPECT_THAT(reply.headers, HasSubstr("Content-Type: text/plain; version=0.0.4"));
  for (const char* line : {R"(cubekiln_requests_total{kind="query",outcome="ok"} 2)",
                           R"(cubekiln_requests_total{kind="query",outcome="failed"} 1)",
                           R"(cubekiln_requests_total{kind="refresh",outcome="failed"} 2)",
                           R"(cubekiln_request_duration_seconds_bucket{kind="query",le="+Inf"} 3)",
                           R"(cubekiln_request_duration_seconds_count{kind="query"} 3)",
                           R"(cubekiln_refreshes_total{database="Shop",outcome="ok"} 1)",
                           R"(cubekiln_refreshes_total{database="Shop",outcome="failed"} 1)",
                           R"(cubekiln_database_rows{database="Shop"} 2)", R"(cubekiln_scans_total{source="cache"} 1)",
                           R"(cubekiln_sessions{state="idle"} 1)"}) {
    EXPECT_THAT(reply.body, HasSubstr(ck::format("\n{}\n", line)));
  }
  EXPECT_THAT(reply.body, ContainsRegex("\ncubekiln_data_age_seconds.database=\"Shop\". [0-9]"));
  EXPECT_THAT(reply.body, ContainsRegex("\ncubekiln_cache_bytes.database=\"Shop\". [1-9]"));
  EXPECT_THAT(reply.body, ContainsRegex("\ncubekiln_connections [1-9]"));
  EXPECT_THAT(reply.body, Not(HasSubstr("Absent")));
}

TEST_F(Operating, MetricsNeedAnAdministratorAndHealthNeedsNobody) {
  std::vector<std::string> refusals;
  serving.on_refusal = [&](std::string_view message) { refusals.emplace_back(message); };
  start();
  add_guest();
  EXPECT_EQ(get("/healthz", "").status, 200);
  EXPECT_EQ(get("/metrics", "").status, 401);
  EXPECT_EQ(get("/metrics", ck::format("Authorization: {}\r\n", http::write_login({"guest", kPassword}))).status, 403);
  EXPECT_EQ(RawClient(url).post("", login_header(), "/metrics").status, 405);
  EXPECT_THAT(refusals, IsEmpty());
  EXPECT_EQ(get("/metrics", login_header("wrong")).status, 401);
  EXPECT_THAT(refusals, testing::ElementsAre("A login from 127.0.0.1 was refused."));
}

TEST_F(Operating, AConnectionPastTheLimitIsToldSo) {
  serving.max_connections = 2;
  start();
  std::list<RawClient> open;
  for (int i = 0; i < 2; ++i) EXPECT_EQ(open.emplace_back(url).post(xmla::write_request({})).status, 200);
  EXPECT_THAT(error_of([&] { remote->execute({}); }), HasSubstr("2 open connections, which is its limit"));
  EXPECT_EQ(cell_text(send(*local, total_query())), "30.5");
  open.pop_back();
  eventually([&] { return get("/healthz").status == 200; });
}

TEST_F(Operating, AnAnswerPastTheLimitIsRefused) {
  options.queries = {.cells = 4, .rows = 2};
  start();
  const auto refusal = [&](std::string_view text) { return error_text(send(*remote, statement(text))); };
  EXPECT_EQ(refusal("SELECT {Amount, Amount} ON 0, {Product.Product.&[1], Product.Product.&[2]} ON 1 FROM Retail"), "");
  EXPECT_THAT(refusal("SELECT Amount ON 0, Product.Product.Members ON 1 FROM Retail"),
              HasSubstr("The answer has 3 rows, and the limit is 2. Ask for less, or raise the server's --max-rows."));
  EXPECT_THAT(refusal("SELECT * FROM $System.DBSCHEMA_CATALOGS"), HasSubstr("cells, and the limit is 4."));
}

TEST_F(Operating, AQueryIsCancelledAtTheServersLimit) {
  options.settings.cache_bytes = 0;
  options.sessions.clock = [this] {
    const DateTime now{seconds * 1'000'000};
    ++readings;
    return now;
  };
  start();
  const auto outcome_after = [&](std::int64_t taken, std::string_view timeout) {
    engine::Request query = total_query();
    query.properties.set("Timeout", timeout);
    // The listener holds the query up, as a long scan would, until the time has been looked at.
    const Job slow{.listener = [&](const Event&) {
      seconds += std::exchange(taken, 0);
      eventually([&, awaited = readings + 3] { return readings >= awaited; });
    }};
    return cell_text(engine->execute(query, {"admin", true}, slow));
  };
  EXPECT_EQ(outcome_after(3599, ""), "30.5");
  EXPECT_THAT(outcome_after(3600, "9000"), HasSubstr("The query was cancelled at the server's limit of 3600 s"));
  EXPECT_THAT(outcome_after(10, "10"), HasSubstr("cancelled at its Timeout of 10 s"));
}

}  // namespace
}  // namespace ck::test
