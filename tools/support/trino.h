#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/folder.h"
#include "support/programs.h"
#include "support/table.h"

namespace ck::tools {

/// A real Trino on free ports of loopback, with its files in a temporary folder. It ends with this object, or with the
/// process if that is killed. Its one catalog, `hive`, keeps Parquet files and has the schema `dbo`. It asks for no
/// password. Starting takes many seconds, so tests share one.
class Trino {
 public:
  struct Options {
    bool separate_worker = true;  ///< Otherwise the coordinator does the work, and the start is quicker.
    int heap_megabytes = 1024;    ///< Of each process.
    /// Leaves out Java's optimising compiler, which pays only in long runs. Not for timings.
    bool quick = true;
  };

  struct Statement {
    std::string id;
    std::string sql;
    std::string state;  ///< `RUNNING`, `FINISHED` and so on.
    int finished_splits = 0;
  };

  /// The environment of tools/scale/environment.yml, which `CUBEKILN_TRINO` names. Empty if that is not set.
  static std::string installation();

  /// Returns once queries run.
  explicit Trino(const Options& options);

  /// `trino://reader@127.0.0.1:PORT/hive/SCHEMA`
  std::string url(const std::string& schema = "dbo") const;

  /// The rows of one statement, in which a table's schema is `dbo` unless it has another. Every value is text or null.
  /// This shares no decoding with `src/source`. Trino's errors are thrown with its own message.
  Rows query(const std::string& sql) const;
  /// The same requests, but the rows are dropped unread.
  void run(const std::string& sql) const;
  /// Those that came by `url`. Of the ones that ended over 30 seconds ago, Trino keeps only the last few.
  std::vector<Statement> statements() const;

  /// Makes the Parquet files in a folder, at any depth, a table with their columns. They are read anew by each query.
  /// The schema is made if need be, and a table of that name is replaced.
  void add_table(const std::string& name, const std::string& folder, const std::string& schema = "dbo") const;

  /// Ends the worker at once, as a crash would. Its queries fail after about five seconds.
  void kill_worker() { worker_.reset(); }
  /// Returns once queries run again.
  void start_worker();

 private:
  std::string origin() const;
  void launch(const std::string& node, std::optional<KeptProgram>& program);
  void await_start(const std::string& node) const;
  void await_queries() const;

  Options options_;
  TemporaryFolder folder_;
  int port_ = 0;
  int worker_port_ = 0;
  std::optional<KeptProgram> coordinator_;
  std::optional<KeptProgram> worker_;
};

}  // namespace ck::tools
