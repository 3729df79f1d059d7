#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include "base/column.h"
#include "base/error.h"
#include "base/events.h"
#include "data/snapshot.h"
#include "process/key_error_log.h"

namespace ck::process {

enum class Fault : std::uint8_t { None, NotFound, Duplicate, NullToUnknown, NullNotAllowed };

/// The fault, if any, that the nulls of a key make under its items' null processing.
Fault null_fault(std::span<const star::Item> items, std::span<const ColumnView> keys, std::size_t row);

/// `NULL`, or the value in quotes with its blanks visible.
std::string describe_value(const Value& value);

/// "table 'Sales', column 'Day', value '7'".
std::string describe_row(const std::string& table, std::span<const star::Item> items, std::span<const ColumnView> keys,
                         std::size_t row);

/// A fault in words, with the table, columns and values, and the attribute.
std::string describe(Fault fault, const std::string& table, std::span<const star::Item> items,
                     std::span<const ColumnView> keys, std::size_t row, const star::Dimension& dimension,
                     star::AttributeId attribute);

/// Applies one object's error configuration, and counts what was tolerated. Safe for any number of threads.
class KeyErrors {
 public:
  KeyErrors(const star::ErrorPolicy& policy, const Job& job, const std::string& log_folder, std::string object);

  /// Fails unless the configuration tolerates the fault. `message` is called only if somebody will read it. `outcome`
  /// says what becomes of the row, where `KeyErrorAction` does not decide that.
  void report(Fault fault, const std::function<std::string()>& message, std::string_view outcome = {});
  /// Counts rows that are lost in a way that no configuration forbids. `example` describes one of them.
  void note_discarded(std::uint64_t rows, const std::string& example);
  bool discards(Fault fault) const { return policy_.discard_rows && fault != Fault::NullToUnknown; }
  /// Completes the log, warns of all that was tolerated, if anything was, and returns the counts.
  data::Report finish(std::uint64_t rows);

  std::atomic<std::uint64_t> discarded_rows = 0;
  std::atomic<std::uint64_t> unknown_rows = 0;
  std::atomic<std::uint64_t> orphans = 0;  ///< Members of a parent-child hierarchy that became roots.

 private:
  std::string_view outcome_of(Fault fault) const;
  void warn(const std::string& message, std::string_view outcome) const;
  [[noreturn]] void stop(Fault fault, const std::string& message, bool at_limit);

  star::ErrorPolicy policy_;
  const Job& job_;
  std::string object_;
  std::mutex mutex_;
  std::optional<KeyErrorLog> log_;
  std::optional<Error> failure_;  ///< Threads that meet a fault after the one that ended the load report nothing more.
  std::int64_t reported_ = 0;
  std::uint64_t unlogged_ = 0;  ///< Reported after the log was full.
  std::uint64_t duplicate_keys_ = 0;
  std::string example_;
};

}  // namespace ck::process
