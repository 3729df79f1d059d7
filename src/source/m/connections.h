#pragma once

#include <map>
#include <shared_mutex>

#include "base/memo.h"
#include "source/source.h"

namespace ck::m {

/// A database that M text reads.
struct Database {
  source::Location location;  ///< With no URL, it stands for Parquet files, each a table named by its path.
  sql::Dialect dialect = sql::Dialect::Native;
  bool redirected = false;

  bool is_server() const { return !location.url.empty() && source::local_path(location.url).empty(); }
};

/// Where the sources of one refresh are, and the connections to them.
///
/// A thread that holds a connection may run M code that reads the same database, or that waits for another thread
/// which does. Such side reads have a second set of connections, because a wait for one of the first might never end.
class Connections {
 public:
  Connections(std::map<std::string, std::string> redirections, source::Access access, const Job& job)
      : access(std::move(access)), redirections_(std::move(redirections)), job_(job) {}

  /// The URL for the first of the names that has one, in any case; "" names the one for all. Empty if there is none.
  std::string redirection(std::initializer_list<std::string_view> names) const;

  /// The allowed path on this machine of a file or folder that the text names. `owner` is its data source, if any.
  std::string locate(const std::string& path, bool is_folder, const std::string& owner = "") const;

  source::Source& source(const Database& database, bool side_read);
  std::vector<source::Heading> headings(const Database& database, const source::Query& query);
  /// Before streams that run M code are read.
  void expect_side_reads();

  const source::Access access;
  /// If set, it gives the sources. One with no URL stands for Parquet files.
  std::function<std::shared_ptr<source::Source>(const source::Location&)> connect;

 private:
  std::map<std::string, std::string> redirections_;
  const Job& job_;
  Memo<std::tuple<std::string, std::string, int, bool>, std::shared_ptr<source::Source>> sources_;
  std::shared_mutex mutex_;
  std::atomic<bool> code_runs_ = false;
};

}  // namespace ck::m
