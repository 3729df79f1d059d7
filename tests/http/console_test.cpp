// The console's files, and the logins of browsers. The page itself is tested in web/tests.

#include <atomic>

#include "http/browser_sessions.h"
#include "http/served.h"
#include "model/tabular/json.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::Not;
using Sessions = http::BrowserSessions;

constexpr std::string_view kJson = "Content-Type: application/json\r\n";

/// What follows `start`, up to `end`.
std::string between(const std::string& text, std::string_view start, std::string_view end) {
  const std::size_t from = text.find(start) + start.size();
  return text.substr(from, text.find(end, from) - from);
}

class Console : public Served {
 protected:
  /// The two headers of a session.
  struct Browser {
    std::string cookie;
    std::string proof;
    std::string both() const { return cookie + proof; }
  };

  Console() {
    options.clock = options.sessions.clock = [this] { return DateTime{seconds_ * 1'000'000}; };
  }
  ~Console() override {
    server.reset();
    engine.reset();
  }

  void pass(std::int64_t seconds) { seconds_ += seconds; }
  void operate(const std::string& text) const { send(*local, statement(text)).checked(); }

  RawClient::Reply call(std::string_view method, std::string_view path, std::string_view headers = "") const {
    RawClient client(url);
    client.write(ck::format("{} {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", method, path, headers));
    return client.read();
  }

  RawClient::Reply attempt(std::string_view user, std::string_view password, std::string_view headers = kJson) const {
    return RawClient(url).post(ck::format(R"({{"user": "{}", "password": "{}"}})", user, password), headers,
                               "/api/session");
  }

  Browser log_in(std::string_view user = "admin", std::string_view password = kPassword) const {
    const RawClient::Reply reply = attempt(user, password);
    return {ck::format("Cookie: other=1; {}\r\n", between(reply.headers, "Set-Cookie: ", ";")),
            ck::format("X-CSRF-Token: {}\r\n", json::parse(reply.body).required("csrfToken").string())};
  }

  RawClient::Reply query(std::string_view headers) const {
    return RawClient(url).post(xmla::write_request(total_query()), headers);
  }
  bool is_in(const Browser& browser) const { return call("GET", "/api/session", browser.both()).status == 200; }

 private:
  std::atomic<std::int64_t> seconds_ = 1'700'000'000;
};

TEST_F(Console, ServesItsFilesWithAPolicyAndNoLogin) {
  start();
  const RawClient::Reply page = call("GET", "/");
  EXPECT_EQ(page.status, 200);
  EXPECT_THAT(page.headers,
              AllOf(HasSubstr("text/html"), HasSubstr("Cache-Control: no-cache"), HasSubstr("default-src 'none'"),
                    HasSubstr("frame-ancestors 'none'"), Not(HasSubstr("unsafe"))));
  EXPECT_EQ(call("GET", "/", ck::format("If-None-Match: {}\r\n", between(page.headers, "ETag: ", "\r"))).status, 304);

  const std::string script = between(page.body, "src=\".", "\"");
  const RawClient::Reply packed = call("GET", script, "Accept-Encoding: gzip\r\n");
  EXPECT_THAT(packed.headers, AllOf(HasSubstr("immutable"), HasSubstr("javascript"), HasSubstr("Encoding: gzip")));
  EXPECT_LT(packed.body.size(), call("GET", script).body.size());
  EXPECT_THAT(call("GET", "/licenses.txt").body, HasSubstr("@codemirror/view"));
  EXPECT_EQ(call("GET", "/assets/../users").status, 404);
  EXPECT_EQ(RawClient(url).post("", "", "/").status, 405);
}

TEST_F(Console, NeedsTheCookieAndTheProofOfOneSession) {
  start();
  const Browser one = log_in();
  const Browser other = log_in();
  EXPECT_THAT(query(one.both()).body, HasSubstr("30.5"));
  EXPECT_EQ(call("GET", "/api/servers/any/models/Shop/refreshes", one.both()).status, 200);
  EXPECT_EQ(query(one.cookie).status, 401);
  EXPECT_EQ(query(one.proof).status, 401);
  EXPECT_EQ(query(one.cookie + other.proof).status, 401);
  EXPECT_EQ(query(one.both() + "Sec-Fetch-Site: same-site\r\n").status, 403);

  const RawClient::Reply out = call("DELETE", "/api/session", one.both());
  EXPECT_EQ(out.status, 204);
  EXPECT_THAT(out.headers, HasSubstr("Max-Age=0"));
  EXPECT_TRUE(is_in(other));
  // A password that the browser remembers does not keep it logged in, and no dialog asks for one.
  const RawClient::Reply refusal = query(one.both() + login_header());
  EXPECT_EQ(refusal.status, 401);
  EXPECT_THAT(refusal.headers, Not(HasSubstr("Basic")));
}

TEST_F(Console, KeepsItsCookieFromScriptsOtherSitesAndPlainHttp) {
  serving.behind_proxy = true;
  start();
  EXPECT_THAT(attempt("admin", kPassword).headers, HasSubstr("; HttpOnly; SameSite=Strict; Secure"));
}

TEST_F(Console, RefusesLoginsThatAreWrongForeignOrLarge) {
  std::atomic<int> refusals = 0;
  serving.on_refusal = [&](std::string_view) { ++refusals; };
  start();
  EXPECT_EQ(attempt("admin", kPassword, "Content-Type: text/plain\r\n").status, 415);
  EXPECT_EQ(attempt("admin", kPassword, ck::format("{}Sec-Fetch-Site: cross-site\r\n", kJson)).status, 403);
  EXPECT_EQ(attempt("admin", kPassword, ck::format("{}Origin: https://other.example\r\n", kJson)).status, 403);
  EXPECT_EQ(attempt("admin", std::string(20'000, 'x')).status, 413);
  EXPECT_EQ(RawClient(url).post("[]", kJson, "/api/session").status, 400);
  for (int guess = 0; guess < 10; ++guess) {
    const RawClient::Reply reply = attempt("admin", ck::format("guess {}", guess));
    EXPECT_EQ(reply.status, 401);
    EXPECT_THAT(reply.headers, AllOf(Not(HasSubstr("Basic")), Not(HasSubstr("Set-Cookie"))));
  }
  EXPECT_EQ(refusals, 10);
  EXPECT_EQ(attempt("admin", kPassword).status, 429);
}

TEST_F(Console, EndsSessionsWithTheirPasswordTokenOrUser) {
  start();
  add_guest();
  const Browser by_password = log_in("guest");
  const engine::Response made = send(*local, statement(R"({"addToken": {"user": "guest", "name": "tablet"}})"));
  const Browser by_token = log_in("guest", to_text(made.rowset().at(0, "TOKEN")));
  operate(R"({"setPassword": {"user": "guest", "password": "another one"}})");
  EXPECT_FALSE(is_in(by_password));
  EXPECT_TRUE(is_in(by_token));
  operate(R"({"removeToken": {"user": "guest", "name": "tablet"}})");
  operate(R"({"addToken": {"user": "guest", "name": "tablet"}})");
  EXPECT_FALSE(is_in(by_token));

  const Browser last = log_in("guest", "another one");
  operate(R"({"removeUser": {"user": "guest"}})");
  operate(R"({"addUser": {"user": "guest", "password": "another one"}})");
  EXPECT_FALSE(is_in(last));
}

TEST_F(Console, EndsSessionsThatAreIdleOldOrTooMany) {
  start();
  const Browser idle = log_in();
  const Browser busy = log_in();
  for (std::int64_t age = 3600; age < Sessions::kLongestSeconds; age += 3600) {
    pass(3600);
    EXPECT_TRUE(is_in(busy));
  }
  EXPECT_FALSE(is_in(idle));
  pass(3600);
  EXPECT_FALSE(is_in(busy));

  std::vector<Browser> browsers;
  for (std::size_t count = 0; count <= Sessions::kMostPerUser; ++count, pass(1)) browsers.push_back(log_in());
  EXPECT_FALSE(is_in(browsers[0]));
  EXPECT_TRUE(is_in(browsers[1]));
}

TEST_F(Console, TellsEachUserOfItsOwnDatabasesAndRights) {
  start();
  add_guest();
  const json::Value admin = json::parse(call("GET", "/api/session", login_header()).body);
  EXPECT_TRUE(admin.required("serverAdministrator").boolean());
  EXPECT_EQ(admin.find("csrfToken"), nullptr);
  const json::Value& database = admin.required("databases").items().at(0);
  EXPECT_EQ(database.required("name").string(), "Shop");
  EXPECT_EQ(database.required("rights").items().back().string(), "administer");

  const json::Value guest = json::parse(attempt("GUEST", kPassword).body);
  EXPECT_EQ(guest.required("user").string(), "guest");
  EXPECT_FALSE(guest.required("serverAdministrator").boolean());
  EXPECT_TRUE(guest.required("databases").items().empty());
}

TEST_F(Console, ListsBackupsForServerAdministrators) {
  start();
  add_guest();
  const auto backups = [&] { return json::parse(call("GET", "/api/backups", login_header()).body).items(); };
  EXPECT_TRUE(backups().empty());
  operate(R"({"backup": {"database": "Shop", "file": "shop.abf"}})");
  const std::vector<json::Value> files = backups();
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].required("file").string(), "shop.abf");
  EXPECT_GT(files[0].required("bytes").integer(), 0);
  EXPECT_THAT(files[0].required("modifiedTime").string(), testing::MatchesRegex("2[0-9]{3}-.*Z"));
  EXPECT_EQ(call("GET", "/api/backups", log_in("guest").both()).status, 403);
  EXPECT_EQ(call("GET", "/api/backups").status, 401);
}

}  // namespace
}  // namespace ck::test
