#include "base/files.h"
#include "engine/database_state.h"
#include "engine/sessions.h"
#include "engine/users.h"
#include "support/fixtures.h"

namespace ck::engine {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Users, TheFirstStartMakesAPrivateRandomPassword) {
  const test::Scratch folder;
  Users users(folder.path(), "");
  std::string password = read_file(users.password_file());
  password.pop_back();
  EXPECT_EQ(password.size(), 32);
  EXPECT_EQ(static_cast<int>(std::filesystem::status(users.password_file()).permissions()), 0600);
  EXPECT_THAT(read_file(folder.path("users")), testing::AllOf(HasSubstr("$argon2id$"), Not(HasSubstr(password))));
  EXPECT_EQ(Users(folder.path(), "later").log_in("admin", password), "admin");
}

TEST(Users, ARememberedLoginAdmitsNothingElse) {
  const test::Scratch folder;
  Users users(folder.path(), "pass:word");
  EXPECT_EQ(users.password_file(), "");
  EXPECT_EQ(users.log_in("Admin", "pass:word"), "admin");
  EXPECT_EQ(users.log_in("admin", "pass:word"), "admin");
  EXPECT_EQ(users.log_in("admin", ""), std::nullopt);
  EXPECT_EQ(users.log_in("nobody", "pass:word"), std::nullopt);
}

TEST(Users, ADamagedFileIsAnError) {
  const test::Scratch folder;
  folder.write("users", "");
  EXPECT_THAT(test::error_of([&] { Users(folder.path(), "x"); }), HasSubstr("is damaged"));
}

TEST(Sessions, IdleOnesExpireAndMakeRoom) {
  std::atomic<DateTime> now;
  Sessions sessions({.count = 2, .idle_seconds = 60, .clock = [&] { return now.load(); }});
  const std::string idle = sessions.begin("admin");
  Cancellation cancellation;
  const Sessions::Visit busy(sessions, sessions.begin("admin"), "admin", cancellation);
  EXPECT_THAT(test::error_of([&] { sessions.begin("admin"); }), HasSubstr("2 open sessions"));

  now = DateTime{61'000'000};
  EXPECT_THAT(test::error_of([&] { Sessions::Visit(sessions, idle, "admin", cancellation); }), HasSubstr("expired"));
  sessions.begin("admin");
  EXPECT_THAT(sessions.list(), testing::UnorderedElementsAre(testing::Field(&SessionInfo::running, true),
                                                             testing::Field(&SessionInfo::running, false)));
}

}  // namespace
}  // namespace ck::engine
