#pragma once

#include <map>
#include <string>

#include "base/watchdog.h"
#include "engine/jobs/jobs.h"
#include "engine/jobs/runner.h"
#include "engine/live/notices.h"

namespace ck::engine::jobs {

/// Proactive caching for one database: it polls, and starts a refresh of the objects whose time has come.
/// For one thread at a time.
class Watcher {
 public:
  /// All outlive this.
  Watcher(Jobs& jobs, Runner& runner, Watchdog& watchdog, const Cancellation& stopping)
      : jobs_(jobs), runner_(runner), watchdog_(watchdog), stopping_(stopping) {}

  /// Whether `take_turn` has anything to do. It asks no source.
  bool is_due(const std::shared_ptr<const DatabaseState>& database);
  void take_turn(const std::shared_ptr<const DatabaseState>& database, const Caller& caller);

 private:
  struct Watch {
    star::Caching caching;
    DateTime next_poll;
    DateTime rebuilt_at;  ///< By the crew's clock.
    DateTime built_at;    ///< The object's, when it was last seen.
    std::string answer;   ///< Of its polls. Empty before the first.
  };
  struct Refresh {
    std::string job;
    DateTime began;
    std::map<std::string, std::uint64_t> serials;  ///< By entry: the last notice that it covers.
    bool rebuilds = false;
  };

  void follow(const std::shared_ptr<const DatabaseState>& database);
  bool must_poll(const Cached& object) const;
  bool must_rebuild(const Cached& object) const;
  bool has_settled(const DatabaseState& database, const Cached& object) const;
  bool may_start(const DatabaseState& database) const;
  /// Catches up with what was committed meanwhile.
  void follow_latest();
  void poll_all();
  /// Nothing if it failed.
  std::optional<std::string> ask(const Cached& object) const;
  void conclude();
  void start(const Caller& caller);
  void pause();

  Jobs& jobs_;
  Runner& runner_;
  Watchdog& watchdog_;
  const Cancellation& stopping_;
  std::shared_ptr<const DatabaseState> followed_;  ///< That the next point into.
  std::vector<Cached> objects_;
  std::map<std::string, Watch> watches_;  ///< By entry.
  std::optional<Refresh> refresh_;
  DateTime next_attempt_;
  std::int64_t pause_seconds_ = 0;  ///< After the last failure. 0 after a success.
};

}  // namespace ck::engine::jobs
