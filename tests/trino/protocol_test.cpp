// Trino's client protocol, against a mock that fails as networks, gateways and coordinators do.

#include <future>

#include "engine/shop.h"
#include "source/database/session.h"
#include "source/passwords.h"
#include "source/trino/endpoint.h"
#include "trino/cluster.h"
#include "trino/mock.h"

namespace ck::source {
namespace {

using test::MockServer;
using testing::Each;
using testing::Field;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using Reply = MockServer::Reply;

/// Whatever is posted, its pages are `/page/0` and so on. Each has a list of replies, of which the last repeats.
class TrinoProtocol : public testing::Test {
 protected:
  void serve(bool tls = false) {
    server.emplace([this](const MockServer::Request& request) { return answer(request); }, tls);
  }
  void SetUp() override { serve(); }

  std::string url(std::string_view options = "", std::string_view login = "ann") const {
    return ck::format("trino://{}@127.0.0.1:{}/lake/sales?{}", login, server->port, options);
  }
  Address address(const std::string& text) {
    return resolve({.url = text, .id = "dw"}, access,
                   {[&](const std::string& name) { return variables[name]; }, [] { return true; }});
  }

  /// With no `next`, it is the last.
  Reply page(std::string_view rows, std::optional<int> next, std::string_view state = "FINISHED") const {
    return {ck::format(
        R"({{"id": "q1", {}"columns": [{{"name": "v", "type": "{}"}}], "data": [{}], "stats": {{"state": "{}"}}}})",
        next ? ck::format(R"("nextUri": "{}/page/{}", )", server->origin(), *next) : "", type, rows, state)};
  }

  /// The rows of a statement, or else its error.
  std::string outcome(const std::string& text) {
    std::vector<std::string> values;
    const std::string error = error_of([&] {
      const auto session = open_trino(address(text), false);
      session->start("SELECT v", {"v"});
      for (Batch batch; session->fetch(batch);) {
        for (std::size_t row = 0; row < batch.rows; ++row) {
          const Value value = batch.columns[0].view().value(row);
          values.push_back(value.is_null() ? "null" : to_text(value));
        }
      }
    });
    return error.empty() ? join(values, "; ") : error;
  }
  std::string outcome() { return outcome(url()); }
  std::string decoded(std::string_view column_type, std::string_view rows) {
    type = column_type;
    pages = {{page(rows, {})}};
    return outcome();
  }

  Access access;
  std::map<std::string, std::string> variables;
  std::string type = "bigint";
  std::vector<Reply> refusals;  ///< For the first posts.
  std::vector<std::vector<Reply>> pages;
  std::optional<MockServer> server;

 private:
  Reply answer(const MockServer::Request& request) {
    const std::size_t earlier = server->requests(request.line).size() - 1;
    if (request.line.starts_with("DELETE")) return {.status = 204};
    if (request.line == "GET /v1/info") return {R"({"nodeVersion": {"version": "434"}, "starting": false})"};
    if (request.line.starts_with("POST")) {
      if (earlier < refusals.size()) return refusals[earlier];
      return {
          ck::format(R"({{"id": "q1", "nextUri": "{}/page/0", "stats": {{"state": "QUEUED"}}}})", server->origin())};
    }
    const std::vector<Reply>& replies = pages.at(std::stoul(request.line.substr(request.line.rfind('/') + 1)));
    return replies[std::min(earlier, replies.size() - 1)];
  }
};

TEST_F(TrinoProtocol, FollowsPagesOnOneConnection) {
  pages = {
      {page("", 1, "RUNNING")}, {page("[1], [null]", 2, "RUNNING")}, {page("", 3)}, {page("[3]", 4)}, {page("", {})}};
  EXPECT_EQ(outcome(url("clientTags=etl&sessionProperties=a:1;lake.b:x,y")), "1; null; 3");
  const MockServer::Request post = server->requests("POST").back();
  EXPECT_EQ(post.body, "SELECT v");
  for (const char* header : {"User: ann", "Catalog: lake", "Schema: sales", "Time-Zone: UTC", "Client-Tags: etl",
                             "Session: a=1,lake.b=x%2Cy"})
    EXPECT_THAT(post.head, HasSubstr(ck::format("\r\nX-Trino-{}\r\n", header)));
  EXPECT_THAT(post.head, AllOf(HasSubstr("gzip"), Not(HasSubstr("Authorization"))));
  EXPECT_THAT(server->requests("GET"),
              AllOf(SizeIs(5), Each(Field(&MockServer::Request::connection, post.connection))));
  EXPECT_EQ(connect({url()}, {})->identify({}), "Trino 434");
}

TEST_F(TrinoProtocol, RepeatsRequestsButNotRows) {
  Reply cut = page("[2]", 2);
  cut.missing = 5;
  refusals = {{.status = 503}};
  pages = {{{.status = 502}, page("[1]", 1)},
           {cut, {.status = 504}, page("[2]", 2)},
           {{.status = 429, .headers = "Retry-After: 1\r\n"}, page("[3]", {})}};
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(outcome(), "1; 2; 3");
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
  EXPECT_EQ(std::ranges::count(server->requests("POST"), "SELECT v", &MockServer::Request::body), 1);
}

TEST_F(TrinoProtocol, AResultThatDoesNotFinishIsAnError) {
  Reply cut = page("[2]", {});
  cut.missing = 1;
  const std::string whole = page("[2]", {}).body;
  for (
      const auto& [reply, expected] : std::vector<std::pair<Reply, std::string>>{
          {page("[2]", {}, "RUNNING"), "ended while the statement was RUNNING"},
          {{R"({"id": "q1", "error": {"message": "A node\nis gone", "errorName": "REMOTE_HOST_GONE", "failureInfo": {"stack": ["]"]}}})"},
           "A node is gone (Trino error REMOTE_HOST_GONE)"},
          {{"Query not found", 404}, "HTTP status 404: Query not found"},
          {{.status = 503}, "HTTP status 503"},
          {{.status = 429, .headers = "Retry-After: 86400\r\n"}, "HTTP status 429"},
          {{.status = 302, .headers = "Location: /page/0\r\n"}, "HTTP status 302"},
          {cut, "No answer came from Trino"},
          {{.missing = std::size_t{1} << 30}, "more than 128 MiB"},
          {{"<html>"}, "does not follow Trino's protocol"},
          {{""}, "does not follow Trino's protocol"},
          {{R"({"id": "q2", "stats": {"state": "FINISHED"}})"}, "does not follow Trino's protocol"},
          {{whole.substr(0, whole.size() - 1)}, "does not follow Trino's protocol"},
          {{R"({"id": "q1", "data": )" + std::string(1'000'000, '[')}, "does not follow Trino's protocol"},
      }) {
    pages = {{page("[1]", 1, "RUNNING")}, {reply}};
    EXPECT_THAT(outcome(url("retryTimeout=0")), HasSubstr(expected));
  }
}

TEST_F(TrinoProtocol, FollowsNoLinkToAnotherServer) {
  MockServer other([](const MockServer::Request&) { return Reply(); }, false);
  for (const std::string& origin : {other.origin(), ck::format("https://127.0.0.1:{}", server->port),
                                    server->origin() + "@" + other.origin().substr(7), std::string("file://")}) {
    pages = {{{ck::format(R"({{"id": "q1", "nextUri": "{}/page/1"}})", origin)}}};
    EXPECT_THAT(outcome(), HasSubstr("which is not the URL's")) << origin;
  }
  EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_F(TrinoProtocol, CancelsByDelete) {
  pages = {{page("[1]", 1, "RUNNING")}, {{.status = 503}}};
  const auto session = open_trino(address(url()), false);
  session->start("SELECT v", {"v"});
  Batch batch;
  ASSERT_TRUE(session->fetch(batch));
  auto error = std::async([&] { return error_of([&] { session->fetch(batch); }); });
  test::eventually([&] { return !server->requests("GET /page/1").empty(); });
  session->interrupt();
  EXPECT_THAT(error.get(), HasSubstr("cancelled"));
  EXPECT_THAT(server->requests("DELETE /page/1"), SizeIs(1));

  open_trino(address(url()), false)->start("SELECT v", {"v"});
  EXPECT_THAT(server->requests("DELETE /page/1"), SizeIs(2));
}

TEST_F(TrinoProtocol, DecodesExactlyOrNotAtAll) {
  EXPECT_EQ(decoded("varchar", R"(["a\"\\\/\n\u00e9\ud83d\uDE00\ud83d!"], [""], ["null"])"), "a\"\\/\né😀�!; ; null");
  EXPECT_EQ(decoded("map(varchar, array(integer))", R"([{"]":[1]}])"), R"({"]":[1]})");
  EXPECT_EQ(decoded("timestamp(12) with time zone", R"(["9999-12-31 23:59:59.999999999999 UTC"])"),
            "9999-12-31T23:59:59.999999");
  EXPECT_EQ(decoded("time(0)", R"(["17:05:09"])"), "1899-12-30T17:05:09");
  EXPECT_THAT(decoded("timestamp(0) with time zone", R"(["2024-01-31 01:00:00 Asia/Tokyo"])"),
              HasSubstr("AT TIME ZONE"));
  EXPECT_THAT(decoded("date", R"(["+12345-01-01"])"), HasSubstr("'v' holds a date outside"));
  for (const auto& [name, rows] : std::vector<std::pair<std::string, std::string>>{{"bigint", "[9223372036854775808]"},
                                                                                   {"bigint", "[1.5]"},
                                                                                   {"bigint", "[]"},
                                                                                   {"bigint", "1"},
                                                                                   {"boolean", "[1]"},
                                                                                   {"double", "[nope]"},
                                                                                   {"varchar", R"(["\x"])"},
                                                                                   {"varchar", R"(["\u12"])"},
                                                                                   {"decimal(99, 50)", "[1]"}}) {
    EXPECT_THAT(decoded(name, rows), HasSubstr("does not follow Trino's protocol")) << rows;
  }
}

TEST_F(TrinoProtocol, LogsInOnlyOverCheckedTls) {
  EXPECT_THAT(outcome(url("ssl=false", "ann:hunter2")), HasSubstr("only over TLS"));
  EXPECT_THAT(server->requests(), IsEmpty());

  serve(true);
  pages = {{page("[1]", {})}};
  const std::string trusting = "sslrootcert=" + server->certificate();
  EXPECT_THAT(outcome(url("", "ann:hunter2")), HasSubstr("certificate"));
  EXPECT_THAT(outcome(url(trusting, "ann:hunter2")), HasSubstr(server->certificate()));
  access.allowed_folders = {server->folder.path()};
  EXPECT_THAT(outcome(ck::format("trino://ann:hunter2@localhost:{}/lake?{}", server->port, trusting)),
              HasSubstr("certificate"));
  EXPECT_THAT(server->requests(), IsEmpty());

  EXPECT_EQ(outcome(url(trusting, "ann:hunter2")), "1");
  EXPECT_THAT(server->requests(),
              Each(Field(&MockServer::Request::head, HasSubstr("Authorization: Basic YW5uOmh1bnRlcjI="))));
  variables = {{"CUBEKILN_SOURCE_DW_SERVER", ck::format("127.0.0.1:{}", server->port)},
               {"CUBEKILN_SOURCE_DW_PASSWORD", "a.b.c"}};
  EXPECT_EQ(outcome(url(trusting + "&auth=jwt", "")), "1");
  EXPECT_THAT(server->requests().back().head,
              AllOf(HasSubstr("Authorization: Bearer a.b.c\r\n"), Not(HasSubstr("X-Trino-User"))));
  EXPECT_THAT(outcome(url("ssl=false")), HasSubstr("only over TLS"));
}

TEST_F(TrinoProtocol, ARefusedLoginSaysWhatToDo) {
  serve(true);
  access.allowed_folders = {server->folder.path()};
  refusals = {{"Basic authentication required", 401}, {"hunter2 is wrong", 401}};
  const auto error = [&](std::string_view login) {
    return error_of([&] {
      connect({.url = url("sslrootcert=" + server->certificate(), login), .id = "dw"}, access)->identify({});
    });
  };
  EXPECT_THAT(error("ann"), AllOf(HasSubstr("refused the login"), HasSubstr("authentication required"),
                                  HasSubstr("CUBEKILN_SOURCE_DW_PASSWORD")));
  EXPECT_THAT(error("ann:hunter2"), AllOf(HasSubstr("status 401"), Not(HasSubstr("hunter2"))));
}

TEST_F(TrinoProtocol, ReadsItsUrls) {
  EXPECT_EQ(address("trino://Lake/hive").endpoint->origin, "http://lake:8080");
  EXPECT_EQ(address("trino://a:b@lake/hive").endpoint->origin, "https://lake:443");
  EXPECT_EQ(address("trino://[::1]:8443/hive?ssl=true").endpoint->origin, "https://[::1]:8443");
  EXPECT_EQ(server_of({"trino://a:b@lake:8443/hive"}), "lake:8443");
  EXPECT_EQ(without_passwords("trino://:a.b.c@lake/hive?auth=jwt"), "trino://:********@lake/hive?auth=jwt");
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"trino://lake", "CATALOG/SCHEMA"},
           {"trino://lake/a/b/c", "CATALOG/SCHEMA"},
           {"trino://lake%40other/hive", "one host"},
           {"trino://lake:0/hive", "port"},
           {"trino://a%0D%0AX-Trino-Role%3A%20admin@lake/hive", "printable"},
           {"trino://lake/hive?auth=jwt", "the password is the token"},
           {"trino://lake/hive?auth=oauth", "basic or jwt"},
           {"trino://lake/hive?integratedSecurity=true", "Kerberos"},
           {"trino://lake/hive?verify=false", "'verify' is not supported"}}) {
    EXPECT_THAT(error_of([&] { address(text); }), HasSubstr(expected)) << text;
  }
  EXPECT_THAT(error_of([&] { open_trino(address(url()), true); }), HasSubstr("no snapshot isolation"));
  access.approved_servers = {"other"};
  EXPECT_THAT(error_of([&] { address("trino://lake/hive"); }), HasSubstr("--allow-host"));
}

}  // namespace
}  // namespace ck::source
