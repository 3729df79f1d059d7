#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/events.h"
#include "base/settings.h"
#include "data/snapshot.h"
#include "scan/request.h"

namespace ck::scan {

class Cache;
class Fetch;
class QueryLog;
class Remote;

/// Answers requests on one snapshot, from its cache, the best aggregation or the facts. The cache lives and dies with
/// the scanner, so no result outlives its version. Safe for any number of threads.
class Scanner {
 public:
  Scanner(std::shared_ptr<const data::Snapshot> snapshot, const Settings& settings,
          std::shared_ptr<QueryLog> query_log = nullptr, std::shared_ptr<const Remote> remote = nullptr);
  ~Scanner();

  const data::Snapshot& snapshot() const { return *snapshot_; }
  const Settings& settings() const { return settings_; }
  /// Where requests are recorded. Null if they are not.
  const std::shared_ptr<QueryLog>& query_log() const { return query_log_; }
  /// Without one, reading a ROLAP or HOLAP partition is an error.
  const Remote* remote() const { return remote_.get(); }

  /// Unprocessed partitions count as empty, with a warning; a fact table with no processed partition is an error.
  std::shared_ptr<const Result> run(const Request& request, const Job& job) const;
  /// Grouping sets: runs the finest requests first, and rolls the others up from their results where it can.
  std::vector<std::shared_ptr<const Result>> run(std::span<const Request> requests, const Job& job) const;
  /// The facts themselves: see scan/fetch.h. Partitions are read in order from `first_partition`, and round again.
  std::unique_ptr<Fetch> fetch(const Request& request, std::size_t first_partition, const Job& job) const;
  void clear_cache() const;
  std::size_t cache_bytes() const;

 private:
  std::shared_ptr<const data::Snapshot> snapshot_;
  Settings settings_;
  std::unique_ptr<Cache> cache_;
  std::shared_ptr<QueryLog> query_log_;
  std::shared_ptr<const Remote> remote_;
};

}  // namespace ck::scan
