#include "cli/program.h"
#include "jobs/site.h"

namespace ck::test {
namespace {

/// The real program on the site's data folder.
class CommandTest : public Site {
 protected:
  CommandTest() {
    load();
    stop();
  }

  Outcome program(Words words, const Launch& launch = {}) const {
    words.append_range(Words{"--data", folder});
    return Program(files.path(), words, launch).finish();
  }
};

TEST_F(CommandTest, AddsListsAndRemovesSchedules) {
  const Outcome added =
      program({"schedule", "add", "Shop", "nightly", "--cron", "30 2 * * *", "--last", "2", "--retries", "1"},
              {.environment = {"TZ=Asia/Tokyo"}});
  EXPECT_THAT(added.out, testing::ContainsRegex("nightly +30 2 \\* \\* \\* +Asia/Tokyo +idle +[-0-9]+ 02:30"))
      << added.err;
  const json::Value listed = json::parse(program({"schedule", "list", "Shop", "--format", "json"}).out);
  EXPECT_THAT(each(listed, "DEFINITION"), ElementsAre(HasSubstr(R"("retries":1,"options":{"last":2})")));
  EXPECT_EQ(program({"schedule", "add", "Shop", "other"}).status, 2);
  EXPECT_EQ(program({"schedule", "remove", "Shop", "nightly"}).status, 0);
  EXPECT_THAT(program({"schedule", "list", "Shop"}).out, HasSubstr("has no schedules"));
}

TEST_F(CommandTest, CallsTheWebhookBeforeItExits) {
  const Outcome set = program({"webhook", "set", "Shop", "-"}, {.input = receiver.url() + "\n"});
  EXPECT_THAT(set.err, HasSubstr("--allow-host " + receiver.host()));
  EXPECT_THAT(set.out + set.err, Not(HasSubstr(Receiver::kSecret)));
  set_sales(2023, 0, 0);
  set_sales(2024, 0, 0);
  EXPECT_THAT(program({"refresh", "Shop"}).err, HasSubstr("did not get the event refreshRefused"));
  EXPECT_THAT(program({"webhook", "show", "Shop"}).out, HasSubstr("not allowed"));
  EXPECT_THAT(receiver.events(), IsEmpty());
  EXPECT_EQ(program({"refresh", "Shop", "--allow-host", receiver.host()}).status, 1);
  EXPECT_THAT(receiver.events(), ElementsAre("refreshRefused"));
  EXPECT_THAT(program({"webhook", "test", "Shop", receiver.url()}).err, Not(HasSubstr(Receiver::kSecret)));
}

}  // namespace
}  // namespace ck::test
