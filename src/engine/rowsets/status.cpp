#include "engine/rowsets/status.h"

#include <algorithm>
#include <array>

#include "data/mining.h"
#include "data/partition.h"

namespace ck::engine::rowsets {
namespace {

using assl::Kind;
using data::State;

Status leaf(Kind kind, std::string_view id, std::string_view name, const std::optional<data::Report>& report) {
  return {kind, id, name, report ? State::Processed : State::Unprocessed, report};
}

void adopt(Status& parent, Status child) {
  add_report(parent.report, child.report);
  if (child.report && child.kind != Kind::Cube && child.kind != Kind::MeasureGroup && child.kind != Kind::Partition)
    parent.report->rows -= child.report->rows;
  parent.children.push_back(std::move(child));
}

}  // namespace

void add_report(std::optional<data::Report>& total, const std::optional<data::Report>& part) {
  if (!part) return;
  data::Report& sum = total ? *total : total.emplace();
  sum.processed_at.microseconds = std::max(sum.processed_at.microseconds, part->processed_at.microseconds);
  sum.rows += part->rows;
  sum.bytes += part->bytes;
  sum.discarded_rows += part->discarded_rows;
  sum.unknown_rows += part->unknown_rows;
  sum.duplicate_keys += part->duplicate_keys;
  sum.aggregations += part->aggregations;
}

Status dimension_status(const data::Snapshot& snapshot, star::DimensionId dimension) {
  const star::Dimension& definition = snapshot.schema().dimensions[dimension];
  return leaf(Kind::Dimension, definition.id, definition.name, snapshot.report(dimension));
}

Status partition_status(const data::Snapshot& snapshot, star::FactId fact, std::size_t partition) {
  const star::Partition& definition = snapshot.schema().facts[fact].partitions[partition];
  return leaf(Kind::Partition, definition.id, definition.name, snapshot.report(fact, partition));
}

Status group_status(const data::Snapshot& snapshot, star::FactId fact) {
  const star::Fact& definition = snapshot.schema().facts[fact];
  Status status{Kind::MeasureGroup, definition.id, definition.name, snapshot.state(snapshot.schema().holder(fact))};
  status.children.reserve(definition.partitions.size());
  for (std::size_t i = 0; i < definition.partitions.size(); ++i) adopt(status, partition_status(snapshot, fact, i));
  return status;
}

Status cube_status(const data::Snapshot& snapshot, const model::Cube& cube) {
  Status status{Kind::Cube, cube.id, cube.label.name, snapshot.state(cube)};
  for (const model::MeasureGroup& group : cube.measure_groups) adopt(status, group_status(snapshot, group.fact));
  const auto is_whole = [](const Status& group) { return group.state == State::Processed; };
  if (status.state == State::Processed && !std::ranges::all_of(status.children, is_whole))
    status.state = State::PartiallyProcessed;  // A linked one.
  if (const auto updated = last_data_update(snapshot, cube)) {
    (status.report ? *status.report : status.report.emplace()).processed_at = *updated;
  }
  return status;
}

Status structure_status(const data::Snapshot& snapshot, std::size_t index) {
  const mining::Structure& structure = mining::structures_of(*snapshot.model())[index];
  const auto report_of = [](const auto& stored) { return stored ? std::optional(stored->report) : std::nullopt; };
  Status status =
      leaf(Kind::MiningStructure, structure.id, structure.name, report_of(snapshot.mining()->structure(index)));
  for (const mining::Model& model : structure.models) {
    const auto report = report_of(snapshot.mining()->model({index, status.children.size()}));
    if (status.report && report) status.report->bytes += report->bytes;
    if (status.report && !report) status.state = State::PartiallyProcessed;
    status.children.push_back(leaf(Kind::MiningModel, model.id, model.name, report));
  }
  return status;
}

std::optional<DateTime> last_data_update(const data::Snapshot& snapshot, const model::Cube& cube) {
  if (snapshot.state(cube) == State::Unprocessed) return {};
  // Clearing a partition renews the opening, as it has no time of its own.
  std::int64_t latest = snapshot.opening(cube)->processed_at.microseconds;
  for (const model::CubeDimension& dimension : cube.dimensions) {
    const auto report = snapshot.report(snapshot.schema().roles[dimension.role].dimension);
    latest = std::max(latest, report->processed_at.microseconds);
  }
  for (const model::MeasureGroup& group : cube.measure_groups) {
    for (const auto& partition : snapshot.partitions(snapshot.schema().holder(group.fact))) {
      if (partition) latest = std::max(latest, partition->processed_at.microseconds);
    }
  }
  return DateTime{latest};
}

Status database_status(const data::Snapshot& snapshot) {
  const model::Database& database = *snapshot.model();
  Status status{Kind::Database, database.id, database.label.name};
  for (std::size_t i = 0; i < database.schema.dimensions.size(); ++i) {
    adopt(status, dimension_status(snapshot, star::DimensionId(i)));
  }
  for (const model::Cube& cube : database.cubes) adopt(status, cube_status(snapshot, cube));
  for (std::size_t i = 0; i < mining::structures_of(database).size(); ++i) adopt(status, structure_status(snapshot, i));
  if (status.report) {
    const bool whole =
        std::ranges::all_of(status.children, [](const Status& child) { return child.state == State::Processed; });
    status.state = whole ? State::Processed : State::PartiallyProcessed;
  }
  return status;
}

std::string_view state_name(State state) {
  constexpr std::array kNames = {"Unprocessed", "PartiallyProcessed", "Processed"};
  return kNames[static_cast<std::size_t>(state)];
}

}  // namespace ck::engine::rowsets
