#include "engine/views.h"

#include <gtest/gtest.h>

#include "semantic/role_evaluation.h"

namespace ck::engine {
namespace {

class ViewsTest : public testing::Test {
 protected:
  /// Which build made the view.
  int find(const std::string& subject, const std::string& caller, bool reads_caller, std::size_t bytes = 0) {
    return *std::static_pointer_cast<const int>(views_.find(subject, caller, [&](semantic::Premises& premises) {
      premises.caller = reads_caller;
      return Views::Built{std::make_shared<const int>(++builds_), bytes};
    }));
  }

  Views views_;
  int builds_ = 0;
};

TEST_F(ViewsTest, CallersShareAViewUnlessItAskedWhoTheyAre) {
  EXPECT_EQ(find("static", "ann", false), 1);
  EXPECT_EQ(find("static", "bob", false), 1);
  EXPECT_EQ(find("dynamic", "ann", true), 2);
  EXPECT_EQ(find("dynamic", "bob", true), 3);
  EXPECT_EQ(find("dynamic", "ann", true), 2);
}

TEST_F(ViewsTest, TheLeastRecentlyUsedGoFirst) {
  for (std::size_t user = 0; user < Views::kMaxViews; ++user) find("role", std::to_string(user), true);
  EXPECT_EQ(find("role", "0", true), 1);
  const int newest = find("role", "one more", true);
  EXPECT_EQ(find("role", "0", true), 1);
  EXPECT_EQ(find("role", "1", true), newest + 1);

  const int large = find("large", "ann", true, Views::kMaxBytes);
  EXPECT_EQ(find("large", "ann", true), large);
  EXPECT_EQ(find("role", "0", true), large + 1);
}

TEST_F(ViewsTest, AFailureIsNotKept) {
  const auto refuse = [](semantic::Premises&) -> Views::Built { fail(ErrorKind::Denied, "No."); };
  EXPECT_THROW(views_.find("role", "ann", refuse), Error);
  EXPECT_EQ(find("role", "ann", false), 1);
}

}  // namespace
}  // namespace ck::engine
