#pragma once

// What changed between two versions of a database.

#include <cstdint>
#include <string>
#include <vector>

#include "base/events.h"
#include "refresh/subject.h"

namespace ck::refresh {

/// One total that differs, of a table or of one of its partitions.
struct Difference {
  enum class Change : std::uint8_t { Changed, Created, Dropped, Merged, Loaded, Cleared };

  Change change = Change::Changed;
  std::string table;      ///< Its path.
  std::string partition;  ///< Empty for the table as a whole.
  std::string total;
  // Null where there is none. Those of a table are also null if they would need partitions that did not change.
  Value before;
  Value after;
  Value difference;
  std::string detail;
};

/// Each table's own come before those of its partitions. Data that the versions share is not read.
std::vector<Difference> differences(const Subject& before, const Subject& after, const Job& job);

}  // namespace ck::refresh
