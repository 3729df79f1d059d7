#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/watchdog.h"
#include "engine/engine.h"
#include "engine/jobs/record.h"

namespace ck::engine::jobs {

/// Runs refreshes that outlive the request that began them, one at a time for each database. It checks no rights but
/// those that the commands of a job need when they run. Safe for any number of threads.
class Runner {
 public:
  /// Records as failed the jobs that an earlier process left running. The engine outlives this.
  explicit Runner(Engine& engine);
  /// Ends the jobs that are running, as failed, and waits for them.
  ~Runner();

  /// Returns the job's ID once it is on record, and nothing while the database has another job. Fails if the order does
  /// not fit the database. `schedule` names the one that is due.
  std::optional<std::string> start(std::shared_ptr<const DatabaseState> database, const Order& order,
                                   const Caller& caller, const std::string& schedule = "");
  /// Records a run of a schedule that failed before it began. It too needs the database to have no other job.
  std::optional<std::string> record_failure(std::shared_ptr<const DatabaseState> database, const Caller& caller,
                                            const std::string& schedule, const Error& cause);
  /// Does what follows from the end of a run: moves the mark of its schedule, and tells of a failure.
  void note_end(const DatabaseState& database, const Record& record) const;
  /// The ID of the job that the database with this `folder_name` has now, or nothing.
  std::optional<std::string> running(const std::string& folder) const;
  /// False if the job is not running. It soon ends as cancelled, unless it has begun its last commit.
  bool cancel(const DatabaseState& database, std::string_view id);

  std::optional<Record> find(const DatabaseState& database, std::string_view id) const;
  /// As in `Ledger`.
  std::vector<Record> latest(const DatabaseState& database, std::size_t count) const;

 private:
  class Run;

  std::optional<std::string> launch(const std::shared_ptr<Run>& run);
  std::shared_ptr<Run> run_of(const std::string& folder) const;
  void conclude(const DatabaseState& database, const Record& record) const;
  void recover(const DatabaseState& database) const;

  Engine& engine_;
  Jobs& jobs_;
  Cancellation stopping_;
  Watchdog watchdog_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Run>> runs_;  ///< By folder.
};

}  // namespace ck::engine::jobs
