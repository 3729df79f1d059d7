// Users, tokens and TLS, through the real program.

#include "cli/program.h"
#include "http/raw_client.h"

namespace ck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class UserTest : public ProgramTest {
 protected:
  static Launch as(const std::string& user, const std::string& password, std::string input = "") {
    return {{"CUBEKILN_USER=" + user, "CUBEKILN_PASSWORD=" + password}, std::move(input)};
  }

  void make_certificate(const std::string& name, const std::string& subject) const {
    const std::string command = ck::format(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test -addext "
        "subjectAltName={1} -out '{0}.pem' -keyout '{0}.key' 2>/dev/null",
        home_.path(name), subject);
    ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor): the text is the test's own.
  }

  const Launch first_start_{{"CUBEKILN_ADMIN_PASSWORD=open sesame"}};
};

TEST_F(UserTest, AChangeHoldsFromTheNextRequest) {
  EXPECT_EQ(done({"user", "add", "ann", "--group", "CORP\\Sales"}, {.input = "first secret\r\n"}),
            "Added the user ann.\n");
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0"}, first_start_);
  const std::string url = url_of(server);
  EXPECT_EQ(done({"user", "list", "--format", "csv"}),
            "USER_NAME,ADMINISTRATOR,GROUPS,HAS_PASSWORD,TOKENS\nadmin,true,,true,0\nann,false,CORP\\Sales,true,0\n");
  EXPECT_THAT(failed({"user", "list", "--server", url}, 1, as("ann", "first secret")),
              HasSubstr("server administrators"));
  EXPECT_THAT(failed({"user", "remove", "admin"}), HasSubstr("without an administrator"));

  std::string token = done({"user", "token", "add", "job", "--days", "1", "--server", url}, as("ann", "first secret"));
  token.pop_back();
  const Launch by_token{{"CUBEKILN_TOKEN=" + token}};
  done({"sessions", "--server", url}, by_token);
  done({"sessions", "--server", url}, as("ann", token));
  EXPECT_THAT(failed({"user", "token", "add", "more", "--server", url}, 1, by_token), HasSubstr("login by token"));
  done({"user", "token", "remove", "job", "--user", "ann"});
  EXPECT_THAT(failed({"sessions", "--server", url}, 1, by_token), HasSubstr("refused the login"));

  done({"user", "password", "--server", url}, as("ann", "first secret", "second secret\n"));
  EXPECT_THAT(failed({"sessions", "--server", url}, 1, as("ann", "first secret")), HasSubstr("refused the login"));
  done({"user", "alter", "ann", "--administrator"});
  done({"user", "remove", "admin", "--server", url}, as("ann", "second secret"));
  EXPECT_THAT(failed({"sessions", "--server", url}, 1, as("admin", "open sesame")), HasSubstr("refused the login"));

  const Outcome served = server.finish(SIGTERM);
  const std::string kept = served.out + served.err + read_file(home_.path("cubekiln-data/users"));
  for (const std::string& secret : Words{"first secret", "second secret", "open sesame", token}) {
    EXPECT_THAT(kept, Not(HasSubstr(secret)));
  }
}

TEST_F(UserTest, FailedLoginsAreSlowedByTheAddressThatTheProxySaw) {
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0", "--behind-proxy"}, first_start_);
  RawClient client(url_of(server));
  const auto from = [&](std::string_view addresses, const std::string& password) {
    return client.post("", ck::format("X-Forwarded-For: {}\r\n{}", addresses, login_header(password)));
  };
  int guesses = 0;
  while (guesses < 100 && from(ck::format("claim{}, first", guesses), std::to_string(guesses)).status == 401) ++guesses;
  EXPECT_GE(guesses, 10);
  EXPECT_LT(guesses, 100);
  EXPECT_EQ(from("first, second", kPassword).status, 200);
}

TEST_F(UserTest, TheClientChecksTheServersCertificate) {
  make_certificate("right", "IP:127.0.0.1");
  make_certificate("other", "DNS:other.invalid");
  const auto serve = [](const std::string& certificate, const std::string& key) {
    return Words{"serve", "--listen", "127.0.0.1:0", "--tls-certificate", certificate, "--tls-key", key};
  };
  EXPECT_THAT(failed(serve("right.pem", "other.key"), 1, first_start_), HasSubstr("not a certificate and its"));
  EXPECT_THAT(failed(serve("right.pem", "none.key"), 1, first_start_), HasSubstr("none.key"));
  const Launch login = as("admin", "open sesame");
  {
    Program server(home_.path(), serve("right.pem", "right.key"), first_start_);
    const std::string url = url_of(server);
    ASSERT_THAT(url, testing::StartsWith("https://"));
    EXPECT_THAT(done({"user", "list", "--server", url, "--ca-file", "right.pem"}, login), HasSubstr("admin"));
    EXPECT_THAT(done({"user", "list"}), HasSubstr("admin"));
    EXPECT_THAT(failed({"sessions", "--server", url}, 1, login), HasSubstr("no trusted authority"));
    EXPECT_THAT(failed({"sessions", "--server", url, "--ca-file", "other.pem"}, 1, login),
                HasSubstr("no trusted authority"));
    failed({"sessions", "--server", "http" + url.substr(5)}, 1, login);
  }
  Program server(home_.path(), serve("other.pem", "other.key"), first_start_);
  EXPECT_THAT(failed({"sessions", "--server", url_of(server), "--ca-file", "other.pem"}, 1, login),
              HasSubstr("is for another host"));
}

}  // namespace
}  // namespace ck::test
