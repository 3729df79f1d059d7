#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace ck::scan {
class QueryLog;
}
namespace ck::store {
class FileSystem;
}

namespace ck::engine::design {

/// The query logs of a data folder's databases. They are written when the engine closes. A log only gives advice, so
/// one that cannot be read or written is started afresh. Safe for any number of threads.
class QueryLogs {
 public:
  /// Each log is a file in `folder`, named like its database's folder.
  QueryLogs(store::FileSystem& file_system, std::string folder);
  ~QueryLogs();
  QueryLogs(const QueryLogs&) = delete;
  QueryLogs& operator=(const QueryLogs&) = delete;

  std::shared_ptr<scan::QueryLog> of(const std::string& name);
  /// For a database that was deleted.
  void forget(const std::string& name);

 private:
  store::FileSystem& file_system_;
  std::string folder_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<scan::QueryLog>> logs_;
};

}  // namespace ck::engine::design
