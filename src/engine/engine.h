#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/settings.h"
#include "engine/access/rights.h"
#include "engine/request.h"
#include "engine/response.h"

namespace ck::store {
class FileSystem;
}
namespace ck::engine::jobs {
class Jobs;
}

namespace ck::engine {

class Connection;
class DatabaseState;
class RowSink;
struct RequestReport;
class Users;

struct SessionLimits {
  std::size_t count = 10'000;
  std::int64_t idle_seconds = 3600;
  std::function<DateTime()> clock;  ///< Empty means the system's. Any thread may call it.
};

struct QueryLimits {
  std::int64_t seconds = 3600;  ///< Also for a schema rowset. 0 means no limit.
  std::size_t cells = 50'000'000;
  std::size_t rows = 20'000'000;
  std::size_t live_rows = 10'000'000;  ///< That a source may send for one statement or DirectQuery table.
};

struct Options {
  std::string folder;  ///< Created if it is missing.
  Settings settings;
  std::vector<std::string> allowed_folders;  ///< Any database may read source files under these.
  store::FileSystem* file_system = nullptr;  ///< Null means the local one. It outlives the engine.
  SessionLimits sessions;
  std::function<DateTime()> clock;  ///< Of jobs and schedules. Empty means the system's. Any thread may call it.
  /// Hears the events of work that belongs to no request, whose failures are warnings.
  std::function<void(const Event&)> background_listener;
  std::vector<std::string> allowed_hosts;  ///< As in `source::Access`.
  /// How `Synchronize` reaches another server. Without a user, the password is a token.
  std::function<std::unique_ptr<Connection>(const std::string& url, const std::string& user,
                                            const std::string& password)>
      connect;
  std::size_t kept_versions = 3;  ///< Of each database, beside the current one.
  QueryLimits queries;
  /// Hears of each request as it ends. Any thread may call it, several at once.
  std::function<void(const RequestReport&)> request_listener;
};

/// The databases of one data folder, and the sessions that use them. Safe for any number of threads: queries never
/// wait, and commands wait only for those that change the same objects.
class Engine {
 public:
  /// Fails if another engine has the folder open.
  explicit Engine(const Options& options);
  /// Null if another engine has the folder open.
  static std::unique_ptr<Engine> try_open(const Options& options);
  /// No request may still be running. Open transactions are rolled back, and background work is abandoned.
  ~Engine();

  /// Never throws: errors and warnings are in the response. The job's listener hears every event as well.
  /// `Subscribe` needs a sink, and returns only once it is cancelled or its trace has ended.
  Response execute(const Request& request, const Caller& caller, const Job& job, RowSink* sink = nullptr);
  /// Likewise, with the response going to `deliver`. For a query, `Cancel` still reaches what that does with `pace`; it
  /// is then called again, with the error.
  void answer(const Request& request, const Caller& caller, const Job& job,
              const std::function<void(Response&)>& deliver);

  /// In the text format of Prometheus.
  std::string metrics() const;

  /// Waits for the lazy aggregations that no open transaction holds up, unless the job is cancelled.
  void finish_background_work(const Job& job);

  /// The latest committed state of the database with this name or ID. Fails if there is none.
  std::shared_ptr<const DatabaseState> database(std::string_view name) const;
  /// Likewise for a caller. One that the caller may not see does not exist; one on which it
  /// lacks this right fails with `ErrorKind::Denied`.
  std::shared_ptr<const DatabaseState> database(std::string_view name, const Caller& caller, access::Need need) const;
  /// What the caller may do at this moment. Fails if its user has been removed.
  access::Rights rights(const Caller& caller) const;
  Users& users();
  /// Absolute.
  const std::string& folder() const;
  jobs::Jobs& jobs();

 private:
  struct State;
  explicit Engine(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace ck::engine
