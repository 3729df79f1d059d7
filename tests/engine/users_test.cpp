#include "engine/users.h"

#include "base/files.h"
#include "engine/request.h"
#include "support/fixtures.h"

namespace ck::engine {
namespace {

using access::Throttle;
using test::error_of;
using testing::HasSubstr;
using testing::Not;

constexpr std::int64_t kSecond = 1'000'000;

TEST(Users, TheFirstStartMakesAPrivateRandomPassword) {
  const test::Scratch folder;
  Users users(folder.path());
  users.ensure_administrator("");
  std::string password = read_file(users.password_file());
  password.pop_back();
  EXPECT_EQ(password.size(), 32);
  EXPECT_EQ(static_cast<int>(std::filesystem::status(users.password_file()).permissions()), 0600);
  EXPECT_THAT(read_file(folder.path("users")), testing::AllOf(HasSubstr("$argon2id$"), Not(HasSubstr(password))));

  Users later(folder.path());
  later.ensure_administrator("later");
  EXPECT_EQ(later.log_in("admin", password).user, "admin");
  later.change([](Users::Table& table) { table.begin()->second.password_hash = hash_password("changed"); });
  EXPECT_EQ(later.log_in("admin", password).user, "");
  EXPECT_EQ(later.log_in("admin", "changed").user, "admin");
  EXPECT_EQ(later.password_file(), "");
}

TEST(Users, ARememberedLoginAdmitsNothingElse) {
  const test::Scratch folder;
  Users users(folder.path());
  users.ensure_administrator("pass:word");
  EXPECT_EQ(users.password_file(), "");
  EXPECT_EQ(users.log_in("Admin", "pass:word").user, "admin");
  EXPECT_EQ(users.log_in("admin", "pass:word").user, "admin");
  EXPECT_EQ(users.log_in("admin", "").user, "");
  EXPECT_EQ(users.log_in("nobody", "pass:word").user, "");
  EXPECT_EQ(users.log_in("\xFF\xFE", "pass:word").user, "");
  EXPECT_THAT(error_of([&] { users.change([](Users::Table& table) { table.clear(); }); }),
              HasSubstr("without an administrator"));
  EXPECT_EQ(users.log_in("admin", "pass:word").user, "admin");
}

TEST(Users, ADamagedFileIsAnError) {
  const test::Scratch folder;
  folder.write("users", "");
  EXPECT_THAT(error_of([&] { Users(folder.path()).ensure_administrator("x"); }), HasSubstr("is damaged"));
}

TEST(Users, ATokenLastsUntilItExpiresOrIsRemoved) {
  const test::Scratch folder;
  DateTime now;
  Users users(folder.path(), [&] { return now; });
  const std::string brief = new_token_secret(), lasting = new_token_secret();
  users.change([&](Users::Table& table) {
    table[Users::key_of("etl")] = {
        {"etl"}, "", {{"brief", token_digest(brief), now, DateTime{kSecond}}, {"lasting", token_digest(lasting)}}};
  });
  EXPECT_THAT(read_file(folder.path("users")), Not(HasSubstr(brief.substr(4))));
  EXPECT_EQ(users.log_in_by_token(brief).token, "brief");
  EXPECT_EQ(users.log_in("ETL", brief).user, "etl");
  EXPECT_EQ(users.log_in("admin", brief).user, "");
  EXPECT_EQ(users.log_in_by_token(new_token_secret()).user, "");
  EXPECT_EQ(users.log_in("etl", "").user, "");

  now = DateTime{kSecond};
  EXPECT_EQ(users.log_in_by_token(brief).user, "");
  EXPECT_THAT(error_of([&] { users.rights_of({.user = "etl", .token = "brief"}); }), HasSubstr("has expired"));
  EXPECT_EQ(users.rights_of({.user = "etl", .token = "lasting"}).user(), "etl");
  users.change([](Users::Table& table) { table.clear(); });
  EXPECT_EQ(users.log_in_by_token(lasting).user, "");
  EXPECT_THAT(error_of([&] { users.rights_of({"etl"}); }), HasSubstr("does not exist any more"));
}

Throttle::Attempt attempt(std::int64_t guess, std::string user = "ann", std::string address = "a") {
  return {std::move(address), std::move(user), {static_cast<unsigned char>(guess)}};
}

TEST(Throttle, GuessesRunOutAtOneAddressAndComeBack) {
  Throttle throttle;
  const auto right = attempt(200);
  ASSERT_EQ(throttle.admit(right, {}), 0);
  throttle.confirm(right);
  for (std::int64_t guess = 0; guess < Throttle::kPerUser.guesses; ++guess) {
    EXPECT_EQ(throttle.admit(right, {}), 0);  // The user's own logins give the guesser nothing back.
    throttle.confirm(right);
    EXPECT_EQ(throttle.admit(attempt(guess), {}), 0);
  }
  EXPECT_EQ(throttle.admit(attempt(100), {}), 30);
  EXPECT_EQ(throttle.admit(right, DateTime{29 * kSecond}), 1);
  EXPECT_EQ(throttle.admit(attempt(200, "ann", "b"), {}), 0);
  EXPECT_EQ(throttle.admit(attempt(200, "bob"), {}), 0);
  EXPECT_EQ(throttle.admit(right, DateTime{30 * kSecond}), 0);
}

TEST(Throttle, AnOutdatedPasswordCountsOnce) {
  Throttle throttle;
  for (int i = 0; i < 1000; ++i) {
    ASSERT_EQ(throttle.admit(attempt(1), {}), 0);
    EXPECT_EQ(throttle.is_refuted(attempt(1)), i > 0);
    throttle.refute(attempt(1));
  }
  EXPECT_EQ(throttle.admit(attempt(2), {}), 0);
}

TEST(Throttle, GuessesAtManyNamesSpareThoseWhoHaveLoggedIn) {
  Throttle throttle;
  throttle.admit(attempt(200), {});
  throttle.confirm(attempt(200));
  for (std::int64_t name = 0; name < Throttle::kPerAddress.guesses; ++name) {
    EXPECT_EQ(throttle.admit(attempt(1, std::to_string(name)), {}), 0);
  }
  EXPECT_EQ(throttle.admit(attempt(1, "bob"), {}), 2);
  EXPECT_EQ(throttle.admit(attempt(200), {}), 0);
}

}  // namespace
}  // namespace ck::engine
