#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "base/events.h"
#include "engine/traces/feed.h"

namespace ck::engine::traces {

/// Appends a trace's events to its file, one JSON object to a line, on a thread of its own. Destroying it
/// writes what is left.
class LogFile {
 public:
  using Listener = std::function<void(const Event&)>;

  /// Creates the file if it is missing, and fails if it cannot be written. Returns its size.
  static std::size_t prepare(const std::string& folder, const Trace& trace, bool empties = false);

  /// The listener is warned if the log ends before its trace does.
  LogFile(Hub& hub, const std::string& folder, const std::shared_ptr<const Trace>& trace, bool empties,
          Listener listener);

 private:
  void write(const Feed::Records& records);
  void roll_over();

  std::shared_ptr<const Trace> trace_;
  std::string path_;
  std::size_t size_;
  int rollovers_ = 0;
  std::jthread thread_;
};

}  // namespace ck::engine::traces
