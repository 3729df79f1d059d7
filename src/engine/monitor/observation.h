#pragma once

#include <memory>
#include <string>

#include "base/events.h"
#include "engine/request.h"
#include "engine/response.h"

namespace ck::json {
struct Value;
}

namespace ck::engine {

class Catalog;
class Monitor;
struct SessionInfo;
struct ServerView;

/// Shows one request to the traces, the counters and the log. Only `hear` may be called from other threads.
class Observation {
 public:
  /// All of these outlive it.
  Observation(Monitor& monitor, const Catalog& catalog, const Request& request, const Caller& caller);
  ~Observation();

  void enter(const SessionInfo& session);

  // One of these is called once the request has been read. A request that fails sooner begins and ends in `end`.
  void begin(const xml::Element& command);
  void begin(const json::Value& command);
  void begin(const Deploy& deployment);
  void begin(const Discover& discover);
  /// For a batch of `Discover` elements.
  void begin_discoveries(const xml::Element& batch);
  void begin_query(const ServerView& server);

  void hear(const Event& event);
  /// Never throws.
  void end(const Response& response);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::engine
