#pragma once

// A read-only database answers queries, and changes only as a whole: by `Restore`, `Synchronize` or `Delete`.

#include "engine/database_state.h"
#include "store/store.h"

namespace ck::engine {

inline constexpr const char* kReadOnlyEntry = "read-only";

inline bool is_read_only(const store::Version& version) { return version.find(kReadOnlyEntry) != nullptr; }

inline void set_read_only(bool read_only, store::Transaction& transaction) {
  if (read_only == is_read_only(*transaction.preview())) return;
  read_only ? transaction.put(kReadOnlyEntry, {}) : transaction.erase(kReadOnlyEntry);
}

inline void require_writable(const DatabaseState& database) {
  if (!is_read_only(*database.snapshot().version())) return;
  fail(ErrorKind::Conflict, "The database '{}' is read-only. To change it, detach it and attach it for writing.",
       database.model().label.name);
}

}  // namespace ck::engine
