#pragma once

#include "base/watchdog.h"
#include "engine/engine.h"
#include "http/wire.h"

namespace ck::http {

/// Answers XMLA for callers who have logged in. Work is cancelled when its client leaves or the server is `stopping`.
class XmlaRoute {
 public:
  XmlaRoute(engine::Engine& engine, const Cancellation& stopping) : engine_(engine), stopping_(stopping) {}

  Reply answer(const Incoming& incoming, const engine::Caller& caller);

 private:
  engine::Response execute(const engine::Request& request, const engine::Caller& caller,
                           const std::function<bool()>& client_is_gone, engine::RowSink* sink = nullptr);

  engine::Engine& engine_;
  const Cancellation& stopping_;
  Watchdog watchdog_;
};

}  // namespace ck::http
