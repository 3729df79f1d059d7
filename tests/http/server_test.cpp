#include "http/server.h"

#include <future>
#include <list>
#include <thread>

#include "base/files.h"
#include "engine/shop.h"
#include "http/client.h"
#include "http/raw_client.h"
#include "http/wire.h"
#include "support/tabular_sketch.h"

namespace ck::test {
namespace {

using engine::Response;

class ServerTest : public testing::Test {
 protected:
  void load() {
    send(*local, shop.deployment()).checked();
    send(*local, process()).checked();
  }

  /// Makes the next load endless, and returns a function that waits until it has begun to write.
  auto endless_load() {
    shop.make_loading_endless();
    return [this, files = shop.files()] { eventually([&] { return shop.files() != files; }); };
  }

  Shop shop;
  engine::Options options{.folder = shop.path("data")};
  engine::Engine engine{options};
  std::optional<http::Server> server{
      std::in_place, engine,
      http::ServerOptions{.listen = "127.0.0.1:0", .admin_password = kPassword, .max_body_bytes = 100'000}};
  const std::string url = server->url();
  std::unique_ptr<engine::Connection> local = http::connect_to_folder(options);
  std::unique_ptr<engine::Connection> remote = http::connect(url, {"admin", kPassword});
  const std::string empty_statement = xmla::write_request({});
};

TEST_F(ServerTest, ServesEachKindOfDatabaseAtItsOwnPath) {
  load();
  tools::TabularSketch sketch;
  sketch.merge("database Tables\ntable Sales sales\n  column product:int\n  column amount:decimal");
  send(*local, {engine::Deploy{.sources = {{"", shop.path("source")}}, .bim = sketch.json()}}).checked();
  const auto tabular = http::connect(url + "/tabular", {"admin", kPassword});
  const auto cubes = http::connect(url + "/multidimensional", {"admin", kPassword});
  const auto catalogs = [](engine::Connection& connection) {
    const engine::Rowset rowset = send(connection, {engine::Discover{"DBSCHEMA_CATALOGS"}}).rowset();
    std::string names;
    for (std::size_t row = 0; row < rowset.rows.size(); ++row) names += rowset.at(row, "CATALOG_NAME").text() + ";";
    return names;
  };
  EXPECT_EQ(catalogs(*remote), "Shop;Tables;");
  EXPECT_EQ(catalogs(*cubes), "Shop;");
  EXPECT_EQ(catalogs(*tabular), "Tables;");

  send(*tabular, statement(R"({"refresh": {"type": "full", "objects": [{"database": "Tables"}]}})")).checked();
  const engine::Statement query{"EVALUATE FILTER(Sales, Sales[amount] > @least) EVALUATE {@label}",
                                {{"least", 15}, {"label", "<&>"}}};
  const Response response = send(*tabular, {query}).checked();
  ASSERT_EQ(response.results.size(), 2);
  ASSERT_EQ(response.rowset().rows.size(), 1);
  EXPECT_EQ(to_text(response.rowset().at(0, "Sales[amount]")), "20.5");
  EXPECT_EQ(response.results[1].rowset->at(0, "[Value]"), "<&>");
}

TEST_F(ServerTest, AlwaysNeedsALogin) {
  RawClient client(url);
  for (const std::string& header : {std::string(), login_header("wrong"), std::string("Authorization: Basic !\r\n")}) {
    EXPECT_EQ(client.post(empty_statement, header).status, 401);
  }
  EXPECT_EQ(client.post(empty_statement).status, 200);
  EXPECT_EQ(client.post(empty_statement, "").status, 401);
  EXPECT_EQ(client.post(empty_statement, login_header() + "Sec-Fetch-Site: cross-site\r\n").status, 403);
  EXPECT_THAT(error_of([&] { http::connect(url, {"admin", "wrong"})->execute({}); }), HasSubstr("refused the login"));
}

TEST_F(ServerTest, ServesItsPathsAndNoOthers) {
  for (const char* path : {"/xmla", "/xmla/", "/xmla/multidimensional", "/xmla/tabular", "/a/b/MsMdPump.dll"}) {
    EXPECT_EQ(RawClient(url).post(empty_statement, login_header(), path).status, 200) << path;
  }
  for (const std::string& path : {std::string("/xmla/other"), "/" + std::string(8000, 'x')}) {
    EXPECT_EQ(RawClient(url).post(empty_statement, login_header(), path).status, 404);
  }
  for (const auto& [line, status] :
       std::map<std::string, int>{{"GET /healthz", 200}, {"GET /xmla", 405}, {"PUT /xmla", 405}}) {
    RawClient client(url);
    client.write(line + " HTTP/1.1\r\nContent-Length: 0\r\n\r\n");
    EXPECT_EQ(client.read().status, status) << line;
  }
}

TEST_F(ServerTest, LimitsTheBodyButNotItsLabel) {
  const std::string form = login_header() + "Content-Type: application/x-www-form-urlencoded\r\n";
  const RawClient::Reply large = RawClient(url).post(empty_statement + std::string(90'000, ' '), form);
  EXPECT_EQ(error_text(xmla::read_response(large.body)), "");
  const std::string too_large(100'001, ' ');
  EXPECT_EQ(RawClient(url).post_chunked(too_large, login_header()).status, 413);
  EXPECT_THAT(error_of([&] { remote->execute(statement(too_large)); }), HasSubstr("limit of 100000 bytes"));
  EXPECT_EQ(error_text(send(*remote, {})), "");
}

TEST_F(ServerTest, RefusesAnAddressThatIsTakenOrBeyondLoopback) {
  const std::string port = url.substr(url.rfind(':'), url.rfind('/') - url.rfind(':'));
  const auto refusal = [&](const std::string& listen) { return error_of([&] { http::Server(engine, {listen}); }); };
  EXPECT_THAT(refusal("127.0.0.1" + port), HasSubstr("Address already in use"));
  EXPECT_THAT(refusal("0.0.0.0" + port), HasSubstr("--behind-proxy"));
  for (const char* listen : {"2383", ":2383", "127.0.0.1:65536", "127.0.0.1:1x", "::1:2383"}) {
    EXPECT_THAT(error_of([&] { http::Address::parse(listen); }), HasSubstr("is not an address"));
  }
  EXPECT_TRUE(http::Address::parse("[::1]:1").is_loopback());
  EXPECT_FALSE(http::Address::parse("[::]:1").is_loopback());
  EXPECT_EQ(error_text(send(*local, {})), "");
}

TEST_F(ServerTest, IdleConnectionsHoldUpNobody) {
  std::list<RawClient> idle;
  for (int i = 0; i < 100; ++i) idle.emplace_back(url);
  EXPECT_EQ(error_text(send(*remote, {})), "");
}

TEST_F(ServerTest, OnlyTheFoldersOwnerGrantsSourceFolders) {
  send(*remote, shop.deployment()).checked();
  EXPECT_EQ(send(*remote, process()).error()->kind(), ErrorKind::Denied);
  send(*local, shop.deployment()).checked();
  send(*remote, process()).checked();
  EXPECT_EQ(cell_text(send(*remote, total_query())), "30.5");
  EXPECT_EQ(std::filesystem::status(shop.path("data/run")).permissions(), std::filesystem::perms::owner_all);

  server.reset();
  EXPECT_THAT(error_of([&] { http::connect_to_folder(options); }), HasSubstr("which is not a server"));
}

TEST_F(ServerTest, TheFolderIsReachedHoweverLongItsPath) {
  const engine::Options deep{.folder = shop.path(std::string(200, 'x'))};
  engine::Engine other(deep);
  const http::Server served(other, {.listen = "127.0.0.1:0", .admin_password = kPassword});
  EXPECT_EQ(error_text(send(*http::connect_to_folder(deep), {})), "");
}

TEST_F(ServerTest, AClientThatLeavesCancelsItsWork) {
  load();
  const auto files = shop.files();
  const auto wait_until_loading = endless_load();
  Job job;
  auto outcome = std::async(std::launch::async, [&] { return error_of([&] { remote->execute(process(), job); }); });
  wait_until_loading();
  job.cancellation.cancel();
  EXPECT_EQ(outcome.get(), "The operation was cancelled.");
  eventually([&] { return shop.files() == files; });
  EXPECT_EQ(cell_text(send(*remote, total_query())), "30.5");
}

TEST_F(ServerTest, StoppingCancelsWorkAndAnswersIt) {
  load();
  const auto wait_until_loading = endless_load();
  auto outcome = std::async(std::launch::async, [&] { return send(*remote, process()); });
  wait_until_loading();
  server.reset();
  EXPECT_THAT(error_text(outcome.get()), testing::StartsWith("The operation was cancelled."));
}

}  // namespace
}  // namespace ck::test
