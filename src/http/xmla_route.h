#pragma once

#include "base/watchdog.h"
#include "engine/engine.h"
#include "http/recorder.h"
#include "http/wire.h"

namespace ck::http {

/// Answers XMLA for callers who have logged in. Work is cancelled when its client leaves or the server is `stopping`.
class XmlaRoute {
 public:
  XmlaRoute(engine::Engine& engine, const Cancellation& stopping, const Recorder& recorder)
      : engine_(engine), stopping_(stopping), recorder_(recorder) {}

  Reply answer(const Incoming& incoming, const engine::Caller& caller);

 private:
  /// Runs the work under a job that is cancelled when the client leaves or the server stops.
  void while_wanted(const std::function<bool()>& client_is_gone, const std::function<void(const Job&)>& work);
  /// Tells the cause of cancellations that are the server's doing.
  const engine::Response& explained(engine::Response& response) const;

  engine::Engine& engine_;
  const Cancellation& stopping_;
  const Recorder& recorder_;
  Watchdog watchdog_;
};

}  // namespace ck::http
