#pragma once

// What a change of definition does to the data that was stored under the old one.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/wording.h"
#include "data/snapshot.h"
#include "engine/impact.h"
#include "model/cube/named_path.h"

namespace ck::engine {

struct DataChange {
  enum class Effect : std::uint8_t {
    Deleted,       ///< The object is gone, with any data.
    Dropped,       ///< The object stays, unprocessed.
    Rebound,       ///< The data stays, but was loaded from somewhere other than the model now says.
    Unindexed,     ///< The rows stay, and some aggregations go.
    Closed,        ///< A cube keeps its data, but has gained a dimension that has none.
    Incomplete,    ///< A tabular table keeps its rows, but has gained a column that they lack.
    Uncalculated,  ///< A part of a tabular model waits for a calculation.
  };

  Effect effect = Effect::Deleted;
  assl::NamedPath object;  ///< A dimension, partition, cube, mining structure or model; or a tabular database.
  std::optional<std::uint64_t> rows;  ///< That it had. Absent if it was unprocessed.
  bool restructured = false;          ///< Its new definition rules the old data out.
  std::string part;                   ///< In a tabular database, what is meant: "partition 'P' of table 'T'".

  /// "partition 'P' of measure group 'G' of cube 'C' (1,234 rows)"
  std::string subject() const;
  Impact impact() const;
};

/// `after` is null if the database is gone.
std::vector<DataChange> data_changes(const data::Snapshot& before, const data::Snapshot* after);

/// Warns of what a transaction's edits have unprocessed or rebound, unless it has loaded that again. `before` is what
/// it began with, and `after` what it is about to commit. `deletes` says that it meant what is gone to go.
void warn_of_edits(const data::Snapshot& before, const data::Snapshot& after, bool deletes, const Job& job);

assl::NamedPath path_of(const model::Database& model);
assl::NamedPath path_of(const model::Database& model, star::DimensionId dimension);
assl::NamedPath path_of(const model::Database& model, star::FactId fact);

}  // namespace ck::engine
