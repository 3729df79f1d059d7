#pragma once

// How events get from the threads that work to those that write them out, without the first waiting for the second.

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "engine/traces/definition.h"

namespace ck::engine::traces {

class Feed;

/// Hands each event to the feeds that want it. Safe for any number of threads.
class Hub {
 public:
  // These cost one load, so that nothing need be prepared while nobody listens.
  bool is_idle() const { return wanted_.load(std::memory_order_relaxed) == 0; }
  bool wants(EventClass event) const { return (wanted_.load(std::memory_order_relaxed) & set_of(event)) != 0; }

  void publish(Record record);
  void close(const std::function<bool(const Feed&)>& chosen);
  std::size_t feeds() const;
  /// By all feeds so far.
  std::uint64_t missed() const { return missed_; }

 private:
  friend class Feed;
  void set_attached(Feed& feed, bool attached);

  mutable std::shared_mutex mutex_;
  std::vector<Feed*> feeds_;
  std::atomic<Set> wanted_ = 0;
  std::atomic<std::uint64_t> missed_ = 0;
};

/// The events of one trace that one reader has not yet taken. Once it is full it drops events, and later says how many.
class Feed {
 public:
  using Records = std::vector<std::shared_ptr<const Record>>;
  static constexpr std::size_t kMaxBytes = std::size_t{16} << 20;

  Feed(Hub& hub, std::shared_ptr<const Trace> trace, std::string subscription = {});
  ~Feed() { hub_.set_attached(*this, false); }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  const Trace& trace() const { return *trace_; }
  /// What the client calls it. It may be empty.
  const std::string& subscription() const { return subscription_; }

  /// What gathers in a twentieth of a second. Nothing once it is closed or its trace has stopped, and all is taken.
  std::optional<Records> take();
  void close();

 private:
  friend class Hub;
  void offer(const std::shared_ptr<const Record>& record, std::size_t bytes);

  Hub& hub_;
  std::shared_ptr<const Trace> trace_;
  std::string subscription_;
  std::mutex mutex_;
  std::condition_variable closing_;
  Records records_;
  std::size_t bytes_ = 0;
  std::int64_t missed_ = 0;
  bool closed_ = false;
};

}  // namespace ck::engine::traces
