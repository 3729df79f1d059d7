#include "engine/database_state.h"
#include "engine/sessions.h"
#include "support/fixtures.h"

namespace ck::engine {
namespace {

using testing::HasSubstr;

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
