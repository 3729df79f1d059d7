// Which servers and files a database reaches once its own administrator has edited it.

#include <arpa/inet.h>

#include "engine/engine.h"
#include "engine/shop.h"

namespace ck::test {
namespace {

/// A port that the test holds and at which nothing listens. So a connection that is allowed fails at once.
class DeadPort {
 public:
  DeadPort() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    check(::bind(socket_, plain, size) == 0 && ::getsockname(socket_, plain, &size) == 0, "a port is free");
    number = ntohs(address.sin_port);
  }
  ~DeadPort() { ::close(socket_); }

  std::string server() const { return ck::format("127.0.0.1:{}", number); }
  /// As M, inside a JSON string.
  std::string literal() const { return ck::format(R"(\"{}\")", server()); }

  int number = 0;

 private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

class ApprovedServers : public testing::Test {
 protected:
  ApprovedServers() {
    as("admin", R"({"addUser": {"user": "owner"}})").checked();
    as("admin", ck::format(R"({{"create": {{"database": {{"name": "D", "compatibilityLevel": 1600, "model": {{
                 "tables": [{}], "roles": [{{"name": "O", "modelPermission": "administrator",
                 "members": [{{"memberName": "owner"}}]}}]}}}}}}}})",
                           table("First", first.literal())))
        .checked();
  }

  static std::string table(std::string_view name, std::string_view server) {
    return ck::format(R"m({{"name": "{}", "columns": [{{"name": "n", "dataType": "int64", "sourceColumn": "n"}}],
      "partitions": [{{"name": "P", "source": {{"type": "m", "expression":
      "PostgreSQL.Database({}, \"d\", [Query = \"SELECT 1 AS n\"])"}}}}]}})m",
                      name, server);
  }

  engine::Response as(const std::string& user, const std::string& text) {
    return engine->execute(statement(text, ""), {user, user == "admin"}, {});
  }
  void add_table(const std::string& user, std::string_view name, std::string_view server) {
    as(user, ck::format(R"({{"create": {{"parentObject": {{"database": "D"}}, "table": {}}}}})", table(name, server)))
        .checked();
  }
  bool is_refused(const std::string& user, std::string_view name, std::string_view more = "") {
    const std::string error = error_text(
        as(user, ck::format(R"({{"refresh": {{"type": "full", "objects": [{{"database": "D", "table": "{}"}}]{}}}}})",
                            name, more)));
    EXPECT_THAT(error, HasSubstr("127.0.0.1"));
    return error.contains("No server administrator has named");
  }
  void restart() {
    engine.reset();
    engine.emplace(options);
  }

  DeadPort first, second, third, fourth;
  Scratch folder;
  engine::Options options{.folder = folder.path("data")};
  std::optional<engine::Engine> engine{std::in_place, options};
};

TEST_F(ApprovedServers, OnlyThoseThatAServerAdministratorNamedOrAllowed) {
  add_table("owner", "Second", ck::format(R"(\"127.0.0.1:\" & \"{}\")", second.number));
  add_table("owner", "Third", third.literal());
  add_table("admin", "Fourth", fourth.literal());
  restart();
  for (const char* user : {"owner", "admin"}) {
    EXPECT_FALSE(is_refused(user, "First"));
    EXPECT_TRUE(is_refused(user, "Second"));
    EXPECT_TRUE(is_refused(user, "Third"));
    EXPECT_FALSE(is_refused(user, "Fourth"));
  }
  options.allowed_hosts = {second.server()};
  restart();
  EXPECT_FALSE(is_refused("owner", "Second"));
  EXPECT_TRUE(is_refused("owner", "Third"));
}

TEST_F(ApprovedServers, AnOverrideIsHeldToThemToo) {
  const std::string overrides = R"m(, "overrides": [{"partitions": [{
    "originalObject": {"database": "D", "table": "First", "partition": "P"}, "source": {"type": "m",
    "expression": "PostgreSQL.Database()m" +
                                second.literal() + R"m(, \"d\", [Query = \"SELECT 1 AS n\"])"}}]}])m";
  EXPECT_TRUE(is_refused("owner", "First", overrides));
  EXPECT_FALSE(is_refused("admin", "First", overrides));
}

TEST_F(ApprovedServers, ADeploymentGrantsNeitherAServerNorAFolder) {
  const Shop shop;
  constexpr std::string_view kRoles = R"(
database Shop
  xml as <Roles><Role><ID>O</ID><Members><Member><Name>owner</Name></Member></Members></Role></Roles>
  xml as <DatabasePermissions><DatabasePermission><ID>O</ID><RoleID>O</RoleID><Administer>true</Administer>
    </DatabasePermission></DatabasePermissions>)";
  engine::Request deployment = shop.deployment(kRoles);
  engine->execute(deployment, {"admin", true}, {}).checked();
  EXPECT_EQ(error_text(engine->execute(process(), {"owner"}, {})), "");
  const auto load_from = [&](const std::string& url) {
    std::get<engine::Deploy>(deployment.body).sources = {{"", url}};
    engine->execute(deployment, {"owner"}, {}).checked();
    return error_text(engine->execute(process(), {"owner"}, {}));
  };
  const Shop other;
  EXPECT_THAT(load_from(other.path("source")), HasSubstr("--allow-files"));
  EXPECT_THAT(load_from(ck::format("postgresql://me:pw@{}/d", second.server())), HasSubstr("No server administrator"));

  // A rollback keeps today's connections, so it must keep their standing too.
  as("owner", R"({"rollback": {"database": "Shop", "version": 1}})").checked();
  EXPECT_THAT(error_text(engine->execute(process(), {"owner"}, {})), HasSubstr("No server administrator"));
}

}  // namespace
}  // namespace ck::test
