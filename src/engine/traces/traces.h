#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/traces/log_file.h"

namespace ck::engine::traces {

/// The traces of a server. Those with `AutoRestart` are kept in the data folder. Safe for any number of threads.
class Traces {
 public:
  static constexpr std::size_t kMaxTraces = 100;
  /// Subscriptions and log files together.
  static constexpr std::size_t kMaxFeeds = 200;

  /// The listener is warned of a kept trace that cannot start, and of a log that ends early.
  Traces(const std::string& data_folder, LogFile::Listener listener);

  Hub& hub() { return hub_; }
  const Hub& hub() const { return hub_; }

  /// Replacing a trace ends its subscriptions.
  void put(Trace trace, bool may_create, bool may_replace);
  void remove(std::string_view id);
  /// Fails if there is none.
  std::shared_ptr<const Trace> find(std::string_view id) const;
  std::vector<std::shared_ptr<const Trace>> list() const;

  std::unique_ptr<Feed> subscribe(std::string_view id, std::string subscription);
  /// To a trace that lasts only as long as the feed.
  std::unique_ptr<Feed> subscribe(Trace trace, std::string subscription);

 private:
  struct Running {
    std::shared_ptr<const Trace> trace;
    std::unique_ptr<LogFile> log;
  };

  // The caller of these has the mutex.
  const std::shared_ptr<const Trace>& existing(std::string_view id) const;
  std::unique_ptr<Feed> attach(std::shared_ptr<const Trace> trace, std::string subscription);
  void start(Trace trace, bool empties_log);
  void stop(std::string_view id);
  /// Stores the traces that restart, with `replacement`, or with nothing, for the one of this ID.
  void save(std::string_view id, const Trace* replacement) const;

  std::string file_;
  std::string log_folder_;
  LogFile::Listener listener_;
  Hub hub_;
  mutable std::mutex mutex_;
  std::map<std::string, Running> running_;  ///< By ID in lower case.
};

}  // namespace ck::engine::traces
