#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/cancellation.h"
#include "base/value.h"

namespace ck::engine::jobs {

inline DateTime seconds_after(DateTime moment, std::int64_t seconds) {
  return {moment.microseconds + seconds * 1'000'000};
}

/// The threads of jobs, schedules and webhooks, and the clock that they go by. They wait only here, so whoever moves a
/// fake clock can tell when all that follows from it has happened.
class Crew {
 public:
  /// `on_failure` hears what ends a thread unexpectedly.
  Crew(std::function<DateTime()> clock, std::function<void(const Error&)> on_failure);
  /// Waits for the threads.
  ~Crew();

  DateTime now() const;
  bool has_come(DateTime moment) const { return now().microseconds >= moment.microseconds; }

  void spawn(std::function<void()> work);
  bool is_own_thread() const;

  /// Asks at once, after each `wake`, and twice a second. Any thread may wait.
  void wait(const std::function<bool()>& until);
  /// False if it was cancelled first.
  bool sleep(std::int64_t seconds, const Cancellation& cancellation);
  /// For whoever has changed something that others may be waiting for. The end of a thread counts as that.
  void wake();
  /// Returns when each thread has ended, or is waiting for something that has not come.
  void settle();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::engine::jobs
