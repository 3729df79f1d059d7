#include "engine/data_changes.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "data/mining.h"
#include "data/partition.h"
#include "engine/tabular/changes.h"
#include "store/version.h"

namespace ck::engine {
namespace {

using assl::Kind;
using Effect = DataChange::Effect;

/// Finds objects by ID in a later version of their list, in which most have not moved.
template <typename Item>
class Successors {
 public:
  explicit Successors(std::span<const Item> items) : items_(items) {}

  std::optional<std::size_t> find(const std::string& id) {
    if (next_ < items_.size() && items_[next_].id == id) return next_++;
    for (std::size_t i = positions_.size(); i < items_.size(); ++i) positions_.emplace(ascii_lower(items_[i].id), i);
    const auto found = positions_.find(ascii_lower(id));
    if (found == positions_.end()) return std::nullopt;
    next_ = found->second + 1;
    return found->second;
  }

 private:
  std::span<const Item> items_;
  std::size_t next_ = 0;
  std::unordered_map<std::string, std::size_t> positions_;
};

void compare_dimensions(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes) {
  Successors<star::Dimension> successors(after.schema().dimensions);
  for (std::size_t position = 0; position < before.schema().dimensions.size(); ++position) {
    const star::DimensionId old(position);
    const std::string& id = before.schema().dimensions[old].id;
    const auto add = [&](Effect effect, bool restructured = false) {
      const auto report = before.report(old);
      changes.push_back(
          {effect, path_of(*before.model(), old), report ? std::optional(report->rows) : std::nullopt, restructured});
    };
    const auto found = successors.find(id);
    if (!found) {
      add(Effect::Deleted);
      continue;
    }
    const star::DimensionId now(*found);
    if (!before.dimension(old)) continue;
    if (!after.dimension(now)) {
      add(Effect::Dropped, before.signature(old).structure != after.signature(now).structure);
    } else if (after.is_rebound(now) && before.signature(old) != after.signature(now)) {
      add(Effect::Rebound);
    }
  }
}

void compare_partitions(const data::Snapshot& before, star::FactId old, const data::Snapshot& after,
                        std::vector<DataChange>& changes) {
  const star::Fact& fact = before.schema().facts[old];
  if (fact.mined) return;  // It follows its dimensions.
  const std::vector<star::Fact>& facts = after.schema().facts;
  const auto twin = std::ranges::find_if(facts, [&](const star::Fact& other) {
    return equals_ignoring_case(other.id, fact.id) && equals_ignoring_case(other.cube_id, fact.cube_id);
  });
  const star::FactId now(twin - facts.begin());
  const assl::NamedPath group = path_of(*before.model(), old);
  const std::vector<star::Partition> none;
  Successors<star::Partition> successors(twin == facts.end() ? none : twin->partitions);
  for (std::size_t i = 0; i < fact.partitions.size(); ++i) {
    const auto& stored = before.partitions(old)[i];
    const auto add = [&](Effect effect, bool restructured = false) {
      changes.push_back({effect, group.child(Kind::Partition, fact.partitions[i].id, fact.partitions[i].name),
                         stored ? std::optional(stored->rows()) : std::nullopt, restructured});
    };
    const auto found = successors.find(fact.partitions[i].id);
    if (!found) add(Effect::Deleted);
    if (!found || !stored) continue;
    const auto& kept = after.partitions(now)[*found];
    if (!kept) {
      add(Effect::Dropped, before.signature(old, i).structure != after.signature(now, *found).structure);
      continue;
    }
    if (after.is_rebound(now, *found) && before.signature(old, i) != after.signature(now, *found)) add(Effect::Rebound);
    const auto is_gone = [&](const data::Aggregation& built) { return kept->aggregation(built.grains) == nullptr; };
    if (kept != stored && std::ranges::any_of(stored->aggregations, is_gone)) add(Effect::Unindexed);
  }
}

void compare_cubes(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes) {
  Successors<model::Cube> successors(after.model()->cubes);
  for (const model::Cube& cube : before.model()->cubes) {
    const auto found = successors.find(cube.id);
    if (!found || before.state(cube) == data::State::Unprocessed) continue;
    std::set<std::string> old;
    for (const model::CubeDimension& use : cube.dimensions)
      old.insert(ascii_lower(before.schema().dimension_of(use.role).id));
    const auto is_new_and_empty = [&](const model::CubeDimension& use) {
      const star::DimensionId id = after.schema().roles[use.role].dimension;
      return !after.dimension(id) && !old.contains(ascii_lower(after.schema().dimensions[id].id));
    };
    if (std::ranges::any_of(after.model()->cubes[*found].dimensions, is_new_and_empty)) {
      changes.push_back({Effect::Closed, path_of(*before.model()).child(Kind::Cube, cube.id, cube.label.name)});
    }
  }
}

void compare_mining(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes) {
  const std::span<const mining::Structure> later = mining::structures_of(*after.model());
  Successors<mining::Structure> successors(later);
  for (std::size_t s = 0; const mining::Structure& structure : mining::structures_of(*before.model())) {
    const assl::NamedPath path = path_of(*before.model()).child(Kind::MiningStructure, structure.id, structure.name);
    const auto now = successors.find(structure.id);
    if (const auto& stored = before.mining()->structure(s)) {
      if (!now || !after.mining()->structure(*now)) {
        changes.push_back({now ? Effect::Dropped : Effect::Deleted, path, stored->report.rows,
                           now && after.mining()->signature(*now).structure != stored->signature.structure});
      } else if (after.mining()->is_rebound(*now) && before.mining()->signature(s) != after.mining()->signature(*now)) {
        changes.push_back({Effect::Rebound, path, stored->report.rows});
      }
    }
    Successors<mining::Model> models(now ? later[*now].models : std::span<const mining::Model>());
    for (std::size_t m = 0; const mining::Model& model : structure.models) {
      const auto& stored = before.mining()->model({s, m++});
      const auto twin = models.find(model.id);
      if (!stored || (twin && after.mining()->model({*now, *twin}))) continue;
      changes.push_back({twin ? Effect::Dropped : Effect::Deleted, path.child(Kind::MiningModel, model.id, model.name),
                         stored->report.rows,
                         twin && after.mining()->signature({*now, *twin}).structure != stored->signature.structure});
    }
    ++s;
  }
}

}  // namespace

assl::NamedPath path_of(const model::Database& model) {
  return assl::NamedPath().child(Kind::Database, model.id, model.label.name);
}

assl::NamedPath path_of(const model::Database& model, star::DimensionId dimension) {
  const star::Dimension& definition = model.schema.dimensions[dimension];
  return path_of(model).child(Kind::Dimension, definition.id, definition.name);
}

assl::NamedPath path_of(const model::Database& model, star::FactId fact) {
  const star::Fact& group = model.schema.facts[fact];
  const model::Cube& cube = *std::ranges::find(model.cubes, group.cube_id, &model::Cube::id);
  return path_of(model).child(Kind::Cube, cube.id, cube.label.name).child(Kind::MeasureGroup, group.id, group.name);
}

std::string DataChange::subject() const {
  std::string name = part.empty() ? object.describe() : part;
  if (!rows) return name;
  const bool has_cases = !object.ids.id(Kind::MiningStructure).empty();
  return format("{} ({})", name,
                count_of(*rows, has_cases                          ? "case"
                                : object.kind() == Kind::Dimension ? "member"
                                                                   : "row"));
}

Impact DataChange::impact() const {
  switch (effect) {
    case Effect::Deleted: return {object.ids, false, "Delete " + subject()};
    case Effect::Dropped: return {object.ids, false, "Drop the data of " + subject()};
    case Effect::Rebound:
      return {object.ids, true, format("Rebind {}: its data stays until it is next loaded", subject())};
    case Effect::Closed:
      return {object.ids, false, format("Take {} offline until its new dimensions are processed", subject())};
    case Effect::Incomplete:
      return {object.ids, true,
              format("Leave {} without its new or changed columns until it is next loaded", subject())};
    case Effect::Uncalculated: return {object.ids, false, format("Leave {} to be calculated", subject())};
    case Effect::Unindexed: break;
  }
  return {object.ids, true, "Drop aggregations of " + object.describe()};
}

std::vector<DataChange> data_changes(const data::Snapshot& before, const data::Snapshot* after) {
  if (after == nullptr) {
    const data::Snapshot nothing(std::make_shared<const model::Database>(), std::make_shared<const store::Version>());
    return data_changes(before, &nothing);
  }
  std::vector<DataChange> changes;
  if (before.tables()) compare_tables(before, *after, changes);
  compare_dimensions(before, *after, changes);
  for (std::size_t fact = 0; fact < before.schema().facts.size(); ++fact) {
    compare_partitions(before, star::FactId(fact), *after, changes);
  }
  compare_cubes(before, *after, changes);
  compare_mining(before, *after, changes);
  return changes;
}

void warn_of_edits(const data::Snapshot& before, const data::Snapshot& after, bool deletes, const Job& job) {
  if (before.tables()) return warn_of_table_changes(data_changes(before, &after), !deletes, job);
  std::vector<std::string> dropped;
  std::vector<std::string> rebound;
  bool rebinds_dimension = false;
  for (const DataChange& change : data_changes(before, &after)) {
    if (change.restructured) dropped.push_back(change.subject());
    if (change.effect == Effect::Closed) {
      job.emit(
          {.text = format(
               "The {} has a new dimension, and cannot be queried until ProcessDefault on the cube has loaded that.",
               change.subject())});
    }
    if (change.effect != Effect::Rebound) continue;
    rebound.push_back(change.subject());
    rebinds_dimension |= change.object.kind() == Kind::Dimension;
  }
  if (!dropped.empty()) {
    job.emit({.text = format("The change of structure left {} unprocessed: {}.", count_of(dropped.size(), "object"),
                             some_of(dropped))});
  }
  if (rebound.empty()) return;
  job.emit({.text = format(
                "The change rebound {} to another query, table, expression or slice: {}. The data stays as it is, "
                "and ProcessDefault will reload it.{}",
                count_of(rebound.size(), "object"), some_of(rebound),
                rebinds_dimension ? " Reloading a dimension clears the partitions that use it, and "
                                    "ProcessUpdate does not."
                                  : "")});
}

}  // namespace ck::engine
