#pragma once

#include "runner/script.h"
#include "support/fixtures.h"

namespace ck::test {

/// A script's world, for tests that also send requests of their own making.
class Played : public testing::Test {
 protected:
  void play(std::string_view steps) { EXPECT_THAT(player_.play(steps, "steps").failures, testing::IsEmpty()); }

  engine::Response send(engine::Request request) { return player_.world().send(std::move(request)).response; }
  engine::Rowset query(std::string text) { return send({engine::Statement{std::move(text)}}).rowset(); }

  runner::Player player_{runner::kModes[0]};
};

}  // namespace ck::test
