#pragma once

// The locks of writers. Queries take none.

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/events.h"
#include "engine/server_view.h"

namespace ck::engine {

/// `Write` excludes `Read` and other `Write`s, and `CommitRead` excludes `CommitWrite`. All other pairs go together.
using LockMode = LockInfo::Type;

/// Locks that are asked for together. A lock on an object says nothing of the objects inside it.
struct LockSet {
  using Key = std::pair<std::string, LockMode>;

  LockSet() = default;
  LockSet(const assl::Path& object, LockMode mode) { add(object, mode); }
  void add(const assl::Path& object, LockMode mode);

  std::map<Key, assl::Path> items;
};

/// Grants a set whole or not at all, and conflicting sets in order of arrival. Safe for any number of threads.
class Locks {
 public:
  /// The locks of one transaction. One thread uses it at a time.
  class Owner {
   public:
    /// With `gives_way` it is background work: that is cancelled when another owner needs one of its locks, and where
    /// it would have to wait it fails as cancelled.
    Owner(Locks& locks, std::int64_t spid, Cancellation* gives_way = nullptr);
    ~Owner() { release_all(); }
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

    /// Waits until it has them all, and tells whether any is new. Fails, with no more than it had, if the job is
    /// cancelled or if waiting would be a deadlock.
    bool acquire(const LockSet& wanted, const Job& job);
    /// Undoes one `acquire`. A lock that was acquired more often stays.
    void release(const LockSet& acquired);
    void release_all();
    bool holds_any() const { return !held_.empty(); }

   private:
    friend class Locks;
    struct Hold {
      assl::Path object;
      std::uint64_t number = 0;
      DateTime requested_at;
      DateTime granted_at;
      std::size_t count = 0;
    };
    using Holds = std::map<LockSet::Key, Hold>;

    void wait_for_turn(std::unique_lock<std::mutex>& lock, const Job& job);
    Holds::iterator drop(Holds::iterator hold);
    void announce_release();

    Locks& locks_;
    std::int64_t spid_;
    Cancellation* gives_way_;
    std::uint64_t number_ = 0;
    // The owner changes these under the mutex, and others read them under it.
    Holds held_;
    Holds awaited_;
  };

  /// `on_release` hears that an owner other than background work has let go of something.
  explicit Locks(std::function<void()> on_release = [] {}) : on_release_(std::move(on_release)) {}

  std::vector<LockInfo> list() const;

 private:
  /// Each owner that holds what the waiter wants, with one such object.
  std::map<const Owner*, const assl::Path*> holders_against(const Owner& waiter) const;
  /// Those that came earlier and want what the waiter wants.
  std::vector<const Owner*> ahead_of(const Owner& waiter) const;
  /// Whether `waiter` waits for `target`, itself or through others.
  bool waits_for(const Owner& waiter, const Owner& target, bool counting_queue) const;
  bool may_go(const Owner& waiter) const;

  std::function<void()> on_release_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<LockSet::Key, std::set<const Owner*>> holders_;
  std::vector<const Owner*> queue_;
  std::uint64_t last_number_ = 0;
};

}  // namespace ck::engine
