#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "runner/mode.h"
#include "runner/warehouse.h"
#include "support/folder.h"

namespace ck::runner {

/// What a client saw of one request, and what the engine did for it.
struct Outcome {
  std::string bytes;
  engine::Response response;                        ///< Read back from `bytes`.
  std::vector<Event> events;                        ///< None over HTTP.
  std::optional<std::vector<std::string>> queries;  ///< The SQL that read rows of the source, if it can be seen.
};

/// The source and the engine of one run of one script.
class World {
 public:
  explicit World(const Mode& mode);
  ~World();

  const Mode& mode() const { return mode_; }
  const Settings& settings() const { return settings_; }
  std::string data_folder() const { return folder_.path() + "/data"; }
  Warehouse& warehouse() { return warehouse_; }
  engine::Engine& engine() { return *engine_; }

  void restart(const Settings& settings);
  void use_session(const std::string& name) { session_ = name == "none" ? "" : name; }
  /// Later requests are this user's, who is added or replaced. With no name they are the local administrator's again.
  void use_user(const engine::access::Rights::Identity& identity);
  /// Takes the request and its response through XMLA, and fails if the response would upset a strict client.
  Outcome send(engine::Request request) { return exchange(std::move(request), ""); }
  /// Likewise for a command that is sent as it is written, well-formed or not.
  Outcome send_command(const std::string& text, const engine::Properties& properties);

 private:
  struct Front;

  /// Text, if there is any, replaces the request's command.
  Outcome exchange(engine::Request request, const std::string& command);
  Outcome call_engine(const std::string& envelope);

  const Mode& mode_;
  Settings settings_;
  tools::TemporaryFolder folder_;
  Warehouse warehouse_;
  std::unique_ptr<engine::Engine> engine_;
  std::unique_ptr<Front> front_;
  std::string user_;
  std::string token_;  ///< Of `user_`, for logging in over HTTP.
  std::string session_;
  std::map<std::string, std::string> session_ids_;
};

}  // namespace ck::runner
