#pragma once

#include <functional>
#include <string>

namespace ck::source {

/// The read-only transaction around each query to PostgreSQL, by either driver. Its settings are local and it is rolled
/// back, so that nothing is left for the next query, or for another client of a connection pooler.
class ReadOnlyTransaction {
 public:
  /// With `snapshot`, the first transaction never ends.
  ReadOnlyTransaction(std::function<void(const std::string&)> execute, bool snapshot)
      : execute_(std::move(execute)), snapshot_(snapshot) {}

  void begin() {
    if (open_) return;
    execute_(std::string(snapshot_ ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;" : "BEGIN READ ONLY;") +
             "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, MDY'; SET LOCAL extra_float_digits = 3;"
             "SET LOCAL standard_conforming_strings = on; SET LOCAL cursor_tuple_fraction = 1");
    open_ = true;
  }

  void end() {
    if (snapshot_) return;
    execute_("ROLLBACK");
    open_ = false;
  }

  /// Runs one statement in a transaction that does write.
  void change(const std::string& statement) {
    execute_("BEGIN READ WRITE; SET LOCAL standard_conforming_strings = on");
    execute_(statement);
    execute_("COMMIT");
  }

 private:
  std::function<void(const std::string&)> execute_;
  bool snapshot_;
  bool open_ = false;
};

}  // namespace ck::source
