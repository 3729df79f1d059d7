#pragma once

#include <cstdint>
#include <memory>

#include "base/events.h"
#include "engine/request.h"
#include "engine/response.h"

namespace ck::engine {

class Engine;
class RowSink;

/// A client's way to an engine, in this process or behind a server (http/client.h). One thread uses it at a time.
class Connection {
 public:
  virtual ~Connection() = default;
  /// The engine's errors are in the response; only a failure to reach it or to log in is thrown.
  /// The job's listener hears events only from an engine in this process.
  virtual Response execute(const Request& request, const Job& job) = 0;
  Response execute(const Request& request) { return execute(request, Job{}); }
  /// Sends a `Subscribe`, and passes its rows on until it ends. Only a server takes one.
  virtual Response subscribe(const Request& request, const Job& job, RowSink& sink);
};

/// Whether a command returns before the lazy aggregations are built. A process that is about to exit awaits them.
enum class Background : std::uint8_t { Left, Awaited };

/// Calls the engine directly, as a local administrator.
std::unique_ptr<Connection> connect(std::shared_ptr<Engine> engine, Background background = Background::Left);

}  // namespace ck::engine
