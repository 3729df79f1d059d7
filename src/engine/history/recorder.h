#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "engine/history/history.h"
#include "engine/history/summary.h"
#include "engine/response.h"

namespace ck::engine {
class Catalog;
class SessionWork;
}  // namespace ck::engine

namespace ck::engine::history {

/// Follows one request, and writes it to the history if it turns out to be a run.
class Recorder {
 public:
  /// For a command that is not a dry run. The job is the one that the command works with.
  Recorder(Catalog& catalog, const Job& job, const Caller& caller, const Properties& properties);
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Before the command starts.
  void begin(Summary summary, const SessionWork& session);
  /// Any thread may call it.
  void hear(const Event& event);
  /// A history that cannot be written fails no command, but adds a warning to its response.
  void finish(Response& response);

 private:
  friend class History;
  Run so_far() const;
  void note(const DatabaseState& database, bool has_committed);
  /// Gives the run its ID, if it has none yet.
  void enlist();
  /// Null if there is no room for another.
  Step* step_for(const std::string& object, bool begins);
  void save(const Run& run, bool is_rejected);

  Catalog& catalog_;
  History& history_;
  const Job& job_;
  const Caller& caller_;
  const SessionWork* session_ = nullptr;

  mutable std::mutex mutex_;  ///< Never held while the history is called.
  Run run_;
  std::map<std::string, std::size_t> open_steps_;  ///< By object.
  std::set<std::size_t> warning_hashes_;
  bool has_worked_ = false;
  std::string trouble_;
};

}  // namespace ck::engine::history
