#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/events.h"
#include "model/cube/path.h"

namespace ck::engine {

/// What a transaction means for lazy partitions, by `key_of` their paths: each has a path if it may now lack indexes,
/// and none if a command has cleared them on purpose.
using LazyChanges = std::map<std::string, std::optional<assl::Path>>;

/// The lazy partitions that are waiting for their indexes, between the transactions and the one thread that builds.
class LazyQueue {
 public:
  /// Call it before the partitions' locks are released.
  void update(const LazyChanges& changes);
  /// Asks for another round, if anything is waiting.
  void wake();
  bool contains(const assl::Path& partition) const;
  void remove(const assl::Path& partition);

  /// Ends the builder's round and waits for the next. It is to try each partition once. Nothing after `close`.
  std::optional<std::vector<assl::Path>> next_round();
  void close();
  /// Returns when the builder has done all that no open transaction keeps it from, or the job is cancelled.
  void wait_until_idle(const Job& job);

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, assl::Path> waiting_;
  bool round_due_ = false;
  bool in_round_ = false;
  bool closed_ = false;
};

}  // namespace ck::engine
