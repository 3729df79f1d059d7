#pragma once

#include <functional>
#include <span>

#include "base/events.h"
#include "scan/request.h"

namespace ck::scan {

/// Reads the facts of one snapshot where they are, in their sources. Safe for any number of threads.
class Remote {
 public:
  using Partitions = std::span<const star::Partition* const>;
  /// Refills a result with the next facts, a row for each. False at the end.
  using Cursor = std::function<bool(Result&)>;

  virtual ~Remote() = default;

  /// As `scan_with_codes`, or else as `scan_stored`.
  virtual Result scan(Partitions partitions, const Request& request, bool with_codes, const Job& job) const = 0;
  /// The request's measures say what each fact adds to them. The job outlives the cursor.
  virtual Cursor fetch(Partitions partitions, const Request& request, const Job& job) const = 0;

  /// Whether what is stored of the partition is too old to be shown.
  virtual bool is_overdue(const star::Partition& partition) const = 0;
  /// Whether the dimension must be read again before its members are used.
  virtual bool is_unread(star::DimensionId dimension) const = 0;
};

/// A job that tells another only of the SQL that it sends.
inline Job telling_only_sql(const Job& job) {
  return {Cancellation(&job.cancellation), [&job](const Event& event) {
            if (event.kind == Event::Kind::SourceQuery) job.emit(event);
          }};
}

}  // namespace ck::scan
