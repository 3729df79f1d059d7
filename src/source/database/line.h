#pragma once

#include <functional>
#include <memory>

#include "base/cancellation.h"
#include "source/database/session.h"

namespace ck::source {

/// A session, and a thread that makes its calls. Drivers block in ways that nothing can break, so this is what lets a
/// caller give up at any moment. It also lets rows arrive while the caller works on earlier ones.
class Line {
 public:
  /// Opening the session is the first call.
  explicit Line(std::function<std::unique_ptr<Session>()> open);
  /// Stops what the session is doing and closes it. If the server does not answer soon, that goes on in the background.
  ~Line();
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;

  /// Only after the last call was awaited. The call may outlive the line, so it must own all that it uses.
  void begin(std::function<void(Session&)> call);
  /// Throws what the call threw, or the cancellation. False if it takes longer than `seconds`, where 0 is no limit.
  [[nodiscard]] bool await(const Cancellation& cancellation, std::int64_t seconds);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ck::source
