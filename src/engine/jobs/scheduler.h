#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/jobs/runner.h"
#include "engine/jobs/settings.h"

namespace ck::engine::jobs {

/// Gives each of a database's schedules a mark, from which its runs count, and drops the marks of others.
void mark_schedules(Jobs& jobs, const DatabaseState& database, std::span<const Schedule> schedules);
/// The first run that is still owed, which may be in the past.
DateTime next_run(const Schedule& schedule, const Notes& notes, DateTime now);
/// Asks the source. Fails if it does not answer, or with something that is neither true nor false.
bool is_ready(const Schedule::Readiness& readiness, const Definition& definition, const Options& options,
              const Job& job);

/// From construction to destruction, starts the jobs that schedules and proactive caching call for, and watches the
/// age of databases.
class Scheduler {
 public:
  /// Both outlive this.
  Scheduler(Engine& engine, Runner& runner);
  ~Scheduler();

 private:
  /// A schedule as it stands in one definition.
  struct Entry {
    Entry(Schedule read, const Cancellation* stopping) : schedule(std::move(read)), withdrawn(stopping) {}
    Schedule schedule;
    Cancellation withdrawn;  ///< It was changed or removed, or the server is stopping.
  };
  struct Watched {
    std::shared_ptr<const Definition> definition;
    std::vector<std::shared_ptr<Entry>> entries;
    std::optional<Webhook> webhook;
  };
  struct Proactive;

  void spawn(std::function<void()> work);
  void look();
  void read_settings(const DatabaseState& database, Watched& watched);
  void look_for_changes(const std::string& folder, const std::shared_ptr<const DatabaseState>& database);
  /// Sees one due run through, from waiting for its turn to its end.
  void serve(const std::string& folder, const Entry& entry);
  /// The ID of its job. Nothing if the schedule or the database has gone first.
  std::optional<std::string> start_when_ready(const std::string& folder, const Entry& entry);
  /// Why the source is not ready. Empty if it is.
  std::string poll(const Entry& entry, const DatabaseState& database);

  Jobs& jobs_;
  Runner& runner_;
  Cancellation stopping_;
  Watchdog watchdog_;
  std::atomic<int> threads_ = 0;
  // Only the thread that looks uses these.
  std::map<std::string, Watched> watched_;                       ///< By folder.
  std::map<std::string, std::shared_ptr<Proactive>> proactive_;  ///< Likewise.
  DateTime next_expiry_;
};

}  // namespace ck::engine::jobs
