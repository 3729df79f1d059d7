#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/events.h"
#include "engine/history/journal.h"
#include "engine/history/run.h"

namespace ck::engine {
class DatabaseState;
struct Caller;
}  // namespace ck::engine

namespace ck::engine::history {

class Recorder;

struct Selection {
  std::function<bool(const Run&)> wanted;  ///< It sees no steps or warnings. Empty for all.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  bool with_details = false;
};

/// The runs of a data folder. It lies beside the databases, so neither a rollback nor a deletion touches it. Safe for
/// any number of threads.
class History {
 public:
  /// The error is null if the run succeeded.
  using Listener = std::function<void(const Run&, const Caller&, const Error*)>;

  explicit History(const std::string& folder);

  /// The newest first, those that are running too.
  std::vector<Run> runs(const Selection& selection);
  /// When a run that processes the database last succeeded, whether or not it found anything to do.
  std::optional<DateTime> last_processed(const std::string& database_id);
  /// `listener` hears of each run as it ends, on the run's thread. Set it before the first request, or clear it after
  /// the last.
  void listen(Listener listener) { listener_ = std::move(listener); }

  // For the request whose job this is, if it has a recorder:
  /// It is going to change this database.
  void note_change(const Job& job, const DatabaseState& database);
  /// It has made this version.
  void note_commit(const Job& job, const DatabaseState& database);

 private:
  friend class Recorder;
  Recorder* recorder_of(const Job& job);
  void read_last_id();
  std::uint64_t next_id();
  /// `is_rejected` is for a request that came to nothing, of which anybody can send any number.
  void save(const Run& run, bool is_rejected);
  void announce(const Run& run, const Caller& caller, const Error* error);

  Journal runs_;
  Journal rejections_;
  Listener listener_;
  std::mutex mutex_;
  std::map<const Job*, Recorder*> recorders_;
  std::optional<std::uint64_t> last_id_;
  std::map<std::string, std::optional<DateTime>> last_processed_;  ///< By ID in lower case.
};

}  // namespace ck::engine::history
