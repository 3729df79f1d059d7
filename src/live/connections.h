#pragma once

#include <ctime>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "process/run.h"
#include "source/source.h"

namespace ck::live {

/// The data sources of one database, as its queries reach them. Safe for any number of threads.
///
/// A server's connections, and what was learnt of its tables, serve all queries for a minute. Files are opened anew for
/// each, since they may have been replaced, and since an open DuckDB file could not be written.
class Connections {
 public:
  /// A source may send `most_rows` for one statement.
  Connections(process::Environment surroundings, std::size_t most_rows);

  /// A location with no URL stands for Parquet files.
  std::shared_ptr<source::Source> open(source::Location location);
  /// After a failure, which a table that was altered or a server that was restarted may explain.
  void forget();

  const process::Environment environment;
  const std::size_t row_limit;

 private:
  struct Kept {
    std::shared_ptr<source::Source> source;
    std::time_t since = 0;
  };

  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, int>, Kept> servers_;
};

}  // namespace ck::live
