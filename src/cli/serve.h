#pragma once

#include <string>

#include "cli/arguments.h"
#include "cli/server_log.h"
#include "engine/engine.h"
#include "http/server.h"

namespace ck::cli {

struct ServeOptions {
  std::string folder;
  engine::Options engine;  ///< But for its folder and its listeners.
  http::ServerOptions server;
  LogOptions log;
};

/// Declares the options that only `serve` has.
void add_serve_options(const Command& command, ServeOptions& options);

/// Returns after SIGINT or SIGTERM.
void serve(const ServeOptions& options);

}  // namespace ck::cli
