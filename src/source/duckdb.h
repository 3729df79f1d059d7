#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/watchdog.h"
#include "source/select.h"
#include "source/source.h"
#include "sql/type.h"

namespace ck::source {

/// An in-memory DuckDB that reaches only the allowed folders and a private one of its own, and loads no extensions.
/// Allowed folders are writable to it, so users' SQL may reach it only inside `single_select`.
/// Several threads may use it at once. Its errors are of kind `Source`.
class DuckDb {
 public:
  using Row = std::vector<Value>;

  /// `file`, if given, is attached read-only and becomes the default database.
  explicit DuckDb(const Access& access, const std::string& file = "");
  ~DuckDb();

  /// Whether, when this object ends, the next one with the same access may take over its database, which saves most of
  /// the time of a small load. Only for one that has run nothing but our own queries. At first it may not.
  void set_reusable(bool reusable) { reusable_ = reusable; }

  struct Reading {
    std::size_t columns = SIZE_MAX;  ///< Only so many are delivered.
    int seconds = 0;                 ///< How long DuckDB may work on it; 0 is for ever.
    std::string subject;             ///< Ends error messages.
  };
  /// Runs a query when first read.
  std::unique_ptr<Stream> stream(std::string sql, Reading reading, const Job& job);
  /// Runs a statement with a small result.
  std::vector<Row> run(std::string sql, const Job& job = {});
  /// The columns of what could stand in a `FROM` clause.
  std::vector<sql::Field> describe(const std::string& relation, const Job& job = {});
  /// A path for a new file that is removed with this object.
  std::string scratch_file(std::string_view extension);

 private:
  class Instance;
  class Cursor;
  class Spares;

  /// Starts it if need be. Many loads run no SQL at all.
  Instance& instance();

  Access access_;
  std::mutex starting_;
  std::unique_ptr<Instance> instance_;
  std::atomic<bool> reusable_ = false;
  Watchdog watchdog_;
};

/// Users' SQL as a relation. DuckDB refuses it unless it is one `SELECT`.
std::string single_select(std::string_view sql);

/// Paths as a list argument of DuckDB's file readers, which would otherwise take `*`, `?` and `[` for wildcards.
std::string file_list(std::span<const std::string> paths);

}  // namespace ck::source
