#pragma once

#include <memory>
#include <string>

#include "cli/table.h"
#include "engine/connection.h"
#include "http/credentials.h"
#include "model/tabular/json.h"

namespace ck::cli {

/// A server, or else a data folder.
struct Target {
  std::string folder;
  std::string server;
  http::Credentials credentials;
  std::vector<std::string> allowed_hosts;  ///< For a data folder that no server has.
};

/// What a command works through. It connects at the first request, so a command that fails sooner leaves no trace.
class Client {
 public:
  Client(Target target, Format format) : target_(std::move(target)), format_(format) {}

  Format format() const { return format_; }
  bool remote() const { return !target_.server.empty(); }

  /// Lets any request make the data folder, as a deployment does.
  void allow_new_folder() { may_create_folder_ = true; }
  /// Shows progress, stops on SIGINT or SIGTERM, and prints the warnings. Errors stay in the response.
  engine::Response send(const engine::Request& request) { return send(request, may_create_database(request)); }
  /// Passes the rows of a `Subscribe` on until it ends, or until SIGINT or SIGTERM.
  engine::Response subscribe(const engine::Request& request, engine::RowSink& sink);
  /// Sends the request for its impact alone, and prints that.
  void plan(engine::Request request);
  /// Sends one of engine/operations.h, and throws its error. With `is_plan` nothing is changed.
  engine::Rowset operate(std::string name, json::Value arguments, bool is_plan = false);
  /// A line that only the format for people has.
  void report(std::string_view line) const;

 private:
  static bool may_create_database(const engine::Request& request);
  engine::Connection& connection(bool may_create_folder);
  engine::Response send(const engine::Request& request, bool may_create_folder);

  Target target_;
  Format format_;
  bool may_create_folder_ = false;
  std::unique_ptr<engine::Connection> connection_;
};

/// Prints the answer of `refreshChanges` with `script`, so that `exec` can run it.
void print_script(const engine::Rowset& plan);

}  // namespace ck::cli
