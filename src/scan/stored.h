#pragma once

#include <memory>
#include <span>

#include "base/events.h"
#include "data/snapshot.h"
#include "scan/pass.h"

namespace ck::scan {

class Remote;

/// What one request may read.
struct Reading {
  const data::Snapshot& snapshot;
  std::span<const std::shared_ptr<const data::Partition>> partitions;  ///< Null ones are skipped.
  bool use_aggregations;
  const Job& job;
  bool use_indexes = false;
  std::uint64_t rows_read = 0;
  /// By partition, where there are any such: the definition of each whose rows are read through `remote`, or else null.
  std::span<const star::Partition* const> live;
  const Remote* remote = nullptr;
};

/// Answers a simplified request that needs no join: no field is many-to-many or a parent attribute, and each filter
/// stays within one role. Each partition is read from its smallest table that has the detail asked for.
Result scan_stored(Reading& reading, const Request& request);

/// As `scan_stored`, but leaves distinct counts open, so that the rows can be grouped again: each adds a last member
/// column with its codes, and has no numbers. A group may come more than once.
Result scan_with_codes(Reading& reading, const Request& request);

/// The pruned pass over the facts themselves, for a request that `scan_stored` could answer.
Pass pass_over_facts(const Reading& reading, const Request& request);

/// Whether members of `from` give the facts of a direct or reference link their members of `to`.
bool rolls_up(const star::Schema& schema, const star::Link& link, star::AttributeId from, star::AttributeId to);

}  // namespace ck::scan
