#pragma once

#include <atomic>

#include "engine/response.h"
#include "engine/server_view.h"

namespace ck::engine {
class SessionWork;
}

namespace ck::engine::access {

/// Stands around one request of a caller who is no server administrator. A command is checked whole before any of it
/// runs. Queries and rowsets need no such check, as they get a view that holds only what the caller may see.
class Guard {
 public:
  /// Fails unless the caller may send the request. `server` is restricted, and `session` may be null for a `Discover`.
  void admit(const Request& request, const ServerView& server, SessionWork* session);

  // The errors, warnings and events of processing quote keys, values and SQL. One who may only process gets none of
  // their texts, and a dry run lists only the objects that it may process.
  /// Any thread may ask.
  bool lets_pass(const Event& event) const;
  void censor(Response& response) const;

 private:
  std::atomic<bool> censors_ = false;
  std::atomic<bool> is_query_ = false;  ///< The SQL of a live one names tables, and what roles allow.
  Rights rights_;
  std::vector<std::shared_ptr<const DatabaseState>> databases_;
};

}  // namespace ck::engine::access
