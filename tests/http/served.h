#pragma once

// The shop behind a server in this process.

#include "engine/shop.h"
#include "http/client.h"
#include "http/raw_client.h"
#include "http/server.h"

namespace ck::test {

class Served : public testing::Test {
 protected:
  /// Deploys and processes the shop, with what the test has put in the options.
  void start(std::string_view changes = "") {
    engine.emplace(options);
    server.emplace(*engine, serving);
    url = server->url();
    local = http::connect_to_folder(options);
    remote = connect();
    send(*local, shop.deployment(changes)).checked();
    send(*local, process()).checked();
  }
  std::unique_ptr<engine::Connection> connect(const std::string& user = "admin") const {
    return http::connect(url, {user, kPassword});
  }
  /// One who may log in, and nothing else.
  void add_guest() const {
    send(*local, statement(ck::format(R"({{"addUser": {{"user": "guest", "password": "{}"}}}})", kPassword))).checked();
  }

  Shop shop;
  engine::Options options{.folder = shop.path("data")};
  http::ServerOptions serving{.listen = "127.0.0.1:0", .admin_password = kPassword};
  std::optional<engine::Engine> engine;
  std::optional<http::Server> server;
  std::string url;
  std::unique_ptr<engine::Connection> local;
  std::unique_ptr<engine::Connection> remote;
};

}  // namespace ck::test
