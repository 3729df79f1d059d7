// CUBEKILN_OBJECTS: states and sizes, and what `ProcessDefault` has left to do.

#include <algorithm>

#include "data/mining.h"
#include "data/partition.h"
#include "engine/objects.h"
#include "engine/rowsets/model_status.h"
#include "engine/rowsets/models.h"
#include "process/indexes.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr Field kColumns[] = {
    {"OBJECT_TYPE"},
    {"DATABASE_ID"},
    {"DATABASE_NAME"},
    {"CUBE_ID"},
    {"CUBE_NAME"},
    {"MEASUREGROUP_ID"},
    {"MEASUREGROUP_NAME"},
    {"TABLE_ID"},
    {"TABLE_NAME"},
    {"OBJECT_ID"},
    {"OBJECT_NAME"},
    {"STATE"},
    {"LAST_PROCESSED", Type::DateTime},
    {"ROWS", Long},
    {"BYTES", Long},
    {"DISCARDED_ROWS", Long},
    {"UNKNOWN_ROWS", Long},
    {"DUPLICATE_KEYS", Long},
    {"AGGREGATIONS", Long},
    {"LOADS", Long},
    {"MISSING_AGGREGATIONS", Long},
    {"MISSING_INDEXES", Long},
    {"REBOUND", Long},
    {"ERROR"},
    {"DATABASE_TYPE"},
    {"COMPATIBILITY_LEVEL", Long},
    {"STORAGE_MODE"},
    {"STRUCTURE_ID"},
    {"STRUCTURE_NAME"},
};
constexpr Restriction kRestrictions[] = {{"DATABASE_NAME"}, {"DATABASE_ID"}, {"OBJECT_TYPE"}, {"CUBE_ID"}};

/// An object, with the figures that only this rowset needs. A container has its children's sums.
struct Entry {
  const Status* object;
  const Status* cube = nullptr;
  const Status* group = nullptr;
  const Status* structure = nullptr;
  std::size_t loads = 0;
  std::size_t missing_aggregations = 0;
  std::size_t missing_indexes = 0;
  std::size_t rebound = 0;
  std::optional<star::Storage> storage;  ///< Of a dimension or partition.

  void include(const Entry& part) {
    loads += part.loads;
    missing_aggregations += part.missing_aggregations;
    missing_indexes += part.missing_indexes;
    rebound += part.rebound;
  }
};

/// Each object is followed by what it holds.
std::vector<Entry> entries_of(const Status& database, const data::Snapshot& snapshot, const Settings& settings) {
  std::vector<Entry> entries = {{&database}};
  const std::size_t dimensions = snapshot.schema().dimensions.size();
  for (std::size_t i = 0; i < dimensions; ++i) {
    const star::DimensionId id(i);
    entries.push_back(
        {.object = &database.children[i],
         .rebound = snapshot.is_rebound(id) ? 1U : 0U,
         .storage = snapshot.schema().dimensions[id].is_live ? star::Storage::Rolap : star::Storage::Molap});
    entries.front().include(entries.back());
  }
  for (std::size_t c = 0; c < snapshot.model()->cubes.size(); ++c) {
    const Status& cube = database.children[dimensions + c];
    const std::size_t cube_entry = entries.size();
    entries.push_back({&cube, &cube});
    for (std::size_t g = 0; const Status& group : cube.children) {
      const star::FactId fact = snapshot.model()->cubes[c].measure_groups[g++].fact;
      const std::size_t group_entry = entries.size();
      entries.push_back({&group, &cube, &group});
      for (std::size_t p = 0; p < group.children.size(); ++p) {
        Entry& entry = entries.emplace_back(&group.children[p], &cube, &group);
        entry.storage = snapshot.schema().facts[fact].partitions[p].storage;
        const auto& stored = snapshot.partitions(fact)[p];
        if (!stored) continue;
        const process::Indexes missing = process::missing_indexes(snapshot.schema(), {fact, p}, *stored, settings);
        entry.loads = stored->loads.size();
        entry.missing_aggregations = missing.aggregations.size();
        entry.missing_indexes = missing.bitmaps.size();
        entry.rebound = snapshot.is_rebound(fact, p) ? 1 : 0;
        for (const std::size_t owner : {std::size_t{0}, cube_entry, group_entry}) entries[owner].include(entry);
      }
    }
  }
  for (std::size_t s = 0;
       const Status& structure : std::span(database.children).subspan(dimensions + snapshot.model()->cubes.size())) {
    entries.push_back(
        {.object = &structure, .structure = &structure, .rebound = snapshot.mining()->is_rebound(s++) ? 1U : 0U});
    entries.front().include(entries.back());
    for (const Status& model : structure.children) entries.push_back({.object = &model, .structure = &structure});
  }
  return entries;
}

void add_row(Answer& answer, const Entry& entry) {
  constexpr std::string_view kModes[] = {"Molap", "Rolap", "Holap"};
  const Status& object = *entry.object;
  const auto text = [](const Status* owner, std::string_view Status::* field) {
    return owner == nullptr ? Value() : Value(owner->*field);
  };
  const data::Report report = object.report.value_or(data::Report());
  const auto figure = [&](std::uint64_t number) {
    return object.report ? Value(static_cast<std::int64_t>(number)) : Value();
  };
  answer.add({{"OBJECT_TYPE", assl::info(object.kind).element},
              {"CUBE_ID", text(entry.cube, &Status::id)},
              {"CUBE_NAME", text(entry.cube, &Status::name)},
              {"MEASUREGROUP_ID", text(entry.group, &Status::id)},
              {"MEASUREGROUP_NAME", text(entry.group, &Status::name)},
              {"OBJECT_ID", object.id},
              {"OBJECT_NAME", object.name},
              {"STATE", state_name(object.state)},
              {"LAST_PROCESSED", object.report ? Value(report.processed_at) : Value()},
              {"ROWS", figure(report.rows)},
              {"BYTES", figure(report.bytes)},
              {"DISCARDED_ROWS", figure(report.discarded_rows)},
              {"UNKNOWN_ROWS", figure(report.unknown_rows)},
              {"DUPLICATE_KEYS", figure(report.duplicate_keys)},
              {"AGGREGATIONS", figure(report.aggregations)},
              {"LOADS", figure(entry.loads)},
              {"MISSING_AGGREGATIONS", figure(entry.missing_aggregations)},
              {"MISSING_INDEXES", figure(entry.missing_indexes)},
              {"REBOUND", figure(entry.rebound)},
              {"STORAGE_MODE", entry.storage ? Value(kModes[std::to_underlying(*entry.storage)]) : Value()},
              {"STRUCTURE_ID", text(entry.structure, &Status::id)},
              {"STRUCTURE_NAME", text(entry.structure, &Status::name)}});
}

struct Named {
  Value id;
  Value name;
};

/// At level 1200 and above, an object's name is its ID.
template <typename Object>
Named named(const Object& object) {
  return {object.assl_id.empty() ? object.name : object.assl_id, object.name};
}

void add_row(Answer& answer, std::string_view type, const Named& table, const Named& object, const Condition& condition,
             std::optional<std::uint64_t> orphaned_rows, const tabular::Partition* partition = nullptr) {
  constexpr std::string_view kModes[] = {"Import", "Dual", "DirectQuery", "Sample"};
  const data::Report report = condition.report.value_or(data::Report());
  const auto figure = [&](std::uint64_t number) {
    return condition.report ? Value(static_cast<std::int64_t>(number)) : Value();
  };
  answer.add({{"OBJECT_TYPE", type},
              {"TABLE_ID", table.id},
              {"TABLE_NAME", table.name},
              {"OBJECT_ID", object.id},
              {"OBJECT_NAME", object.name},
              {"STATE", state_name(condition.state)},
              {"LAST_PROCESSED", condition.report ? Value(report.processed_at) : Value()},
              {"ROWS", figure(report.rows)},
              {"BYTES", figure(report.bytes)},
              {"UNKNOWN_ROWS", orphaned_rows ? figure(*orphaned_rows) : Value()},
              {"AGGREGATIONS", figure(report.aggregations)},
              {"LOADS", figure(condition.loads)},
              {"REBOUND", figure(condition.rebound)},
              {"ERROR", optional_text(condition.error)},
              {"STORAGE_MODE", partition != nullptr ? Value(kModes[std::to_underlying(partition->mode)]) : Value()}});
}

/// A failed calculation quotes values.
void withhold_errors(Condition& condition) {
  if (!condition.error.empty()) condition.error = "Only an administrator of the database sees the cause.";
  for (Condition& child : condition.children) withhold_errors(child);
}

void add_model(Answer& answer, const DatabaseState& database) {
  const data::Tables& tables = tables_of(database);
  Condition whole = condition_of(tables);
  if (!answer.server().rights.has(access::Need::Administer, database)) withhold_errors(whole);
  std::vector<std::uint64_t> orphaned(whole.children.size());
  for (std::size_t t = 0; t < orphaned.size(); ++t) {
    orphaned[t] = orphans(tables, tabular::TableId(t), &tabular::Relationship::from);
  }
  add_row(answer, "Database", {}, {database.model().id, database.model().label.name}, whole,
          std::ranges::fold_left(orphaned, std::uint64_t{0}, std::plus()));
  for (std::size_t t = 0; t < orphaned.size(); ++t) {
    const tabular::Table& table = tables.model().tables[t];
    add_row(answer, "Table", named(table), named(table), whole.children[t], orphaned[t]);
    for (std::size_t p = 0; p < table.partitions.size(); ++p) {
      add_row(answer, "Partition", named(table), named(table.partitions[p]), whole.children[t].children[p], {},
              &table.partitions[p]);
    }
  }
}

/// One who may process only some cubes or dimensions sees only those, and no sums over the others.
void add_cubes(Answer& answer, const DatabaseState& database) {
  const access::Rights& rights = answer.server().rights;
  const bool sees_all = rights.has(access::Need::Process, database);
  const assl::Path path = database_path(database.model().id);
  Status status = database_status(database.snapshot());
  if (!sees_all) status.report.reset();
  for (const Entry& entry : entries_of(status, database.snapshot(), answer.server().settings)) {
    const Status& owner = entry.cube != nullptr        ? *entry.cube
                          : entry.structure != nullptr ? *entry.structure
                                                       : *entry.object;
    if (sees_all || &owner == &status || rights.may_process(database, path.child(owner.kind, owner.id))) {
      add_row(answer, entry);
    }
  }
}

void list_objects(Answer& answer) {
  for (const auto& database : answer.server().databases) {
    const model::Database& model = database->model();
    if (!answer.allows("DATABASE_NAME", model.label.name) || !answer.allows("DATABASE_ID", model.id)) continue;
    answer.share({{"DATABASE_ID", model.id},
                  {"DATABASE_NAME", model.label.name},
                  {"DATABASE_TYPE", model.tabular ? "Tabular" : "Multidimensional"},
                  {"COMPATIBILITY_LEVEL", model.compatibility_level}},
                 Collation());
    if (model.tabular) {
      add_model(answer, *database);
      continue;
    }
    add_cubes(answer, *database);
  }
  answer.share({}, Collation());
  for (const DamagedDatabase& damaged : answer.server().damaged) {
    answer.add({{"OBJECT_TYPE", "Database"},
                {"DATABASE_ID", damaged.id},
                {"DATABASE_NAME", damaged.name},
                {"OBJECT_ID", damaged.id},
                {"OBJECT_NAME", damaged.name},
                {"STATE", "Damaged"},
                {"ERROR", damaged.error}});
  }
}

}  // namespace

const Schema kObjects{"CUBEKILN_OBJECTS",
                      "7B0E3C52-9A41-4F6D-8C27-5D1E64B8A903",
                      "The state and size of each database, dimension, cube, measure group, table, partition, mining "
                      "structure and model.",
                      kColumns,
                      kRestrictions,
                      list_objects};

}  // namespace ck::engine::rowsets
