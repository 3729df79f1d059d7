#pragma once

// What is known of changes in the sources of objects with proactive caching.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/live/state.h"
#include "model/caching.h"

namespace ck::engine {

/// A processed dimension or partition with proactive caching.
struct Cached {
  std::string entry;      ///< In the store.
  std::string reference;  ///< As `refreshChanges` takes it.
  const star::Caching* caching = nullptr;
  star::SourceId source;
  std::vector<const source::Table*> tables;
  const star::Partition* partition = nullptr;  ///< Null for a dimension.
  star::DimensionId dimension;
  bool is_stored = true;  ///< Otherwise it is ROLAP, and there is nothing to reload.
  DateTime built_at;      ///< When it was last read whole, by the system's clock.
  DateTime loaded_at;     ///< Likewise, but an append counts. New indexes, or amended ones, change neither.
};

std::vector<Cached> cached_objects(const DatabaseState& database);

/// The changes that no load has caught up with. They are not kept over a restart. Safe for any number of threads.
class Notices {
 public:
  struct Notice {
    DateTime first;
    DateTime last;
    std::uint64_t serial = 0;  ///< Of the last.
    /// The `loaded_at` of the data that is known to be behind. Absent if there only may have been a change.
    std::optional<DateTime> behind;

    bool is_about(const Cached& object) const {
      return behind && behind->microseconds == object.loaded_at.microseconds;
    }
  };

  void post(const DatabaseState& database, const Cached& object, DateTime now, bool is_certain);
  std::optional<Notice> find(const DatabaseState& database, const std::string& entry) const;
  /// A load that began at `began` has covered the changes up to this serial. `object` is as it left it.
  void settle(const DatabaseState& database, const Cached& object, std::uint64_t serial, DateTime began);
  void forget(const std::string& folder);
  Overdue overdue(const DatabaseState& database, DateTime now) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::map<std::string, Notice>> notices_;  ///< By folder, then by entry.
  std::uint64_t serial_ = 0;
};

/// `NotifyTableChange`. With no data source it is about all, and with no tables about all of them.
void notify(const DatabaseState& database, std::string_view data_source, std::span<const star::Caching::Table> tables,
            const Catalog& catalog);

}  // namespace ck::engine
