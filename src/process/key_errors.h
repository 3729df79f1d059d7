#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <span>

#include "base/column.h"
#include "base/events.h"
#include "data/snapshot.h"

namespace ck::process {

enum class Fault : std::uint8_t { None, NotFound, Duplicate, NullToUnknown, NullNotAllowed };

/// The fault, if any, that the nulls of a key make under its items' null processing.
Fault null_fault(std::span<const star::Item> items, std::span<const ColumnView> keys, std::size_t row);

/// "table 'Sales', column 'Day', value '7'".
std::string describe_row(const std::string& table, std::span<const star::Item> items, std::span<const ColumnView> keys,
                         std::size_t row);

/// A fault in words, with the table, columns and values, the attribute and the remedy.
std::string describe(Fault fault, const std::string& table, std::span<const star::Item> items,
                     std::span<const ColumnView> keys, std::size_t row, const star::Dimension& dimension,
                     star::AttributeId attribute);

/// Applies one object's error configuration, and counts what was tolerated. Safe for any number of threads.
class KeyErrors {
 public:
  KeyErrors(const star::ErrorPolicy& policy, const Job& job, const std::string& /*log_folder*/, std::string object)
      : policy_(policy), job_(job), object_(std::move(object)) {}

  /// Fails unless the configuration tolerates the fault. `message` is called only if somebody will read it.
  void report(Fault fault, const std::function<std::string()>& message);
  /// Counts rows that are lost in a way that no configuration forbids. `example` describes one of them.
  void note_discarded(std::uint64_t rows, const std::string& example);
  bool discards(Fault fault) const { return policy_.discard_rows && fault != Fault::NullToUnknown; }
  /// Warns of all that was tolerated, if anything was, and returns the counts.
  data::Report finish(std::uint64_t rows) const;

  std::atomic<std::uint64_t> discarded_rows = 0;
  std::atomic<std::uint64_t> unknown_rows = 0;
  std::atomic<std::uint64_t> orphans = 0;  ///< Members of a parent-child hierarchy that became roots.

 private:
  star::ErrorPolicy policy_;
  const Job& job_;
  std::string object_;
  std::mutex mutex_;
  std::int64_t reported_ = 0;
  std::uint64_t duplicate_keys_ = 0;
  std::string example_;
};

}  // namespace ck::process
