#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "data/snapshot.h"
#include "model/cube/path.h"

namespace ck::engine::rowsets {

/// How far an object is processed. Its texts belong to the snapshot's model.
struct Status {
  assl::Kind kind;
  std::string_view id;
  std::string_view name;
  data::State state = data::State::Unprocessed;
  /// Absent while nothing in the object has data. A container has its children's sums and their latest time; its
  /// `rows` are fact rows only.
  std::optional<data::Report> report;
  std::vector<Status>
      children;  ///< In the order of the definition. A database has dimensions, cubes, then mining structures.
};

/// Adds up the figures, and keeps the later time.
void add_report(std::optional<data::Report>& total, const std::optional<data::Report>& part);

Status database_status(const data::Snapshot& snapshot);
Status dimension_status(const data::Snapshot& snapshot, star::DimensionId dimension);
Status cube_status(const data::Snapshot& snapshot, const model::Cube& cube);
/// Its `rows` are its cases.
Status structure_status(const data::Snapshot& snapshot, std::size_t index);
Status group_status(const data::Snapshot& snapshot, star::FactId fact);
Status partition_status(const data::Snapshot& snapshot, star::FactId fact, std::size_t partition);

/// When a cube or one of its parts or dimensions was last processed, in any way. Nothing if it is unprocessed.
std::optional<DateTime> last_data_update(const data::Snapshot& snapshot, const model::Cube& cube);
/// As ASSL spells it.
std::string_view state_name(data::State state);

}  // namespace ck::engine::rowsets
