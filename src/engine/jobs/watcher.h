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
    DateTime rebuilt_at;
    std::string answer;  ///< Of its polls. Empty before the first.
  };
  struct Refresh {
    std::string job;
    DateTime began;
    std::map<std::string, std::uint64_t> serials;  ///< By entry: the last notice that it covers.
  };

  void follow(const std::shared_ptr<const DatabaseState>& database);
  bool must_poll(const Cached& object) const;
  bool must_rebuild(const Cached& object) const;
  bool has_settled(const DatabaseState& database, const Cached& object) const;
  bool may_start(const DatabaseState& database) const;
  void poll(const DatabaseState& database, const Cached& object);
  void conclude(const DatabaseState& database);
  void start(const std::shared_ptr<const DatabaseState>& database, const Caller& caller);

  Jobs& jobs_;
  Runner& runner_;
  Watchdog& watchdog_;
  const Cancellation& stopping_;
  std::shared_ptr<const DatabaseState> followed_;  ///< That the next point into.
  std::vector<Cached> objects_;
  std::map<std::string, Watch> watches_;  ///< By entry.
  std::optional<Refresh> refresh_;
  DateTime next_attempt_;
};

}  // namespace ck::engine::jobs
