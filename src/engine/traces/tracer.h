#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/events.h"
#include "engine/traces/feed.h"

namespace ck::engine::traces {

/// Whose work it is. Every event carries this.
struct Origin {
  std::int64_t spid = 0;  ///< 0 for background work, and for a `Discover` outside a session.
  std::string session_id;
  std::string user;
  std::string host;
  std::string application;
  std::string process_id;
  std::string database;
};

/// Turns what happens during one request, or in the background, into trace events. Safe for any number of threads.
class Tracer {
 public:
  /// The origin outlives it.
  Tracer(Hub& hub, const Origin& origin) : hub_(hub), origin_(origin) {}

  void hear(const Event& event) {
    if (!hub_.is_idle()) translate(event);
  }
  /// Reports the error, and each step that it has cut short.
  void fail(const Error& error);

  /// Calls `fill` only if some trace wants such events.
  template <typename Fill>
  void raise(EventClass event, const Fill& fill) {
    if (!hub_.wants(event)) return;
    Record record = stamped(event);
    fill(record);
    hub_.publish(std::move(record));
  }

 private:
  Record stamped(EventClass event) const;
  void translate(const Event& event);
  void raise_scan(const Event& event, std::string_view subclass, const std::string& text);

  Hub& hub_;
  const Origin& origin_;
  std::mutex mutex_;
  std::multimap<std::string, DateTime> begun_;  ///< The steps that are running.
};

/// Sets the times from `start` until now, and how it went.
void set_outcome(Record& record, std::optional<DateTime> start, const Error* error);
/// Text for an event or a log: of bounded length, and valid UTF-8.
std::string clipped(std::string_view text);
/// Likewise, for text that may quote a connection string.
std::string masked(std::string_view text);

}  // namespace ck::engine::traces
