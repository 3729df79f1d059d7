#include "refresh/subject.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "base/wording.h"
#include "data/entries.h"
#include "data/partition.h"
#include "data/tabular/entries.h"
#include "data/tabular/tables.h"
#include "model/cube/annotations.h"
#include "model/cube/object.h"
#include "model/spellings.h"
#include "model/tabular/from_assl.h"
#include "model/tabular/object.h"
#include "model/tabular/policies.h"
#include "refresh/policy/range.h"

namespace ck::refresh {
namespace {

using Kind = Table::Kind;

std::string_view noun_of(Kind kind) {
  if (kind == Kind::MiningStructure) return "mining structure";
  return kind == Kind::Dimension ? "dimension" : kind == Kind::MeasureGroup ? "measure group" : "table";
}

void set_stored(Part& part, const data::Partition* stored) {
  part.stored = stored;
  if (stored != nullptr) part.report = stored->report();
}

/// Of a tabular model of level 1050 to 1103. Null if the table has none.
const xml::Element* measure_group_of(tabular::TableId id, const xml::Element& database, const tabular::Model& model) {
  for (const xml::Element& cube : database.items("Cubes")) {
    for (const xml::Element& group : cube.items("MeasureGroups")) {
      if (tmsl::table_of_measure_group(assl::id_of(group), database, model) == id) return &group;
    }
  }
  return nullptr;
}

void annotate_from(const xml::Element& group, Table& table) {
  table.annotations.add_from(group);
  const assl::Siblings partitions(group.items("Partitions"));
  for (Part& part : table.parts) {
    if (const xml::Element* partition = partitions.find(part.id)) part.annotations.add_from(*partition);
  }
}

void read_partition(const tmsl::Object& partition, Part& part) {
  part.annotations.add_from(partition);
  part.is_policy_range = tmsl::is_policy_range(partition);
  if (!part.is_policy_range) return;
  const auto from = parse_iso(partition.child("source")->text("start"));
  const auto to = parse_iso(partition.child("source")->text("end"));
  if (from && to) part.period = {*from, *to};
}

std::optional<Period> period_of(const Part& part) {
  const std::optional<policy::Range> range = policy::range_of(part);
  if (!range) return period_in_name(part.name);
  return range->span ? std::optional(range->span->period()) : std::nullopt;
}

/// By table: whether a chain of relationships leads from the given one to it.
std::vector<bool> one_sides_of(tabular::TableId start, const tabular::Model& model) {
  std::vector<bool> reached(model.tables.size());
  for (std::vector open{start}; !open.empty();) {
    const tabular::TableId from = open.back();
    open.pop_back();
    for (const tabular::Relationship& relationship : model.relationships) {
      const tabular::TableId to = model.columns[relationship.to].table;
      if (model.columns[relationship.from].table != from || reached[to]) continue;
      reached[to] = true;
      open.push_back(to);
    }
  }
  return reached;
}

}  // namespace

void Annotations::add(std::string_view name, std::string_view text) {
  if (std::string key = ascii_lower(name); key.starts_with("cubekiln.")) texts_[std::move(key)] = text;
}

void Annotations::add_from(const xml::Element& object) {
  for (const xml::Element& one : object.items("Annotations")) add(one.child_text("Name"), one.child_text("Value"));
}

void Annotations::add_from(const tmsl::Object& object) {
  for (const tmsl::Object& one : object.children("annotations")) add(one.name(), one.text("value"));
}

const std::string* Annotations::find(std::string_view name) const {
  const auto found = texts_.empty() ? texts_.end() : texts_.find(ascii_lower(name));
  return found != texts_.end() ? &found->second : nullptr;
}

Annotations annotations_of(const xml::Element& database, const tmsl::Object* tree) {
  Annotations annotations;
  annotations.add_from(database);
  if (tree == nullptr) return annotations;
  annotations.add_from(*tree);
  annotations.add_from(tmsl::model_of(*tree));
  return annotations;
}

std::string Part::describe() const {
  const bool is_whole = table->kind == Kind::Dimension || table->kind == Kind::MiningStructure;
  return is_whole ? table->describe() : format("partition '{}' of {}", name, table->describe());
}

std::string Part::path() const { return table->kind == Kind::Dimension ? name : format("{}/{}", table->path(), name); }

process::PartitionRef Part::in_cube() const { return {star::FactId(table->index), index}; }

process::Refresh::Partition Part::in_table() const { return {tabular::TableId(table->index), index}; }

std::uint64_t Table::rows() const {
  std::uint64_t total = 0;
  for (const Part& part : parts) total += part.rows();
  return total;
}

std::string Table::describe() const { return format("{} '{}'", noun_of(kind), name); }

std::string Table::path() const { return kind == Kind::MeasureGroup ? format("{}/{}", cube_name, name) : name; }

std::string describe(const std::vector<const Part*>& parts) {
  const Part& first = *parts.front();
  return parts.size() == 1 ? first.describe()
                           : format("{} of {}", count_of(parts.size(), "partition"), first.table->describe());
}

Subject::Subject(std::shared_ptr<const data::Snapshot> snapshot, const xml::Element& database, const tmsl::Object* tree)
    : snapshot_(std::move(snapshot)), annotations_(annotations_of(database, tree)) {
  if (model().tabular) {
    add_tables(database, tree);
  } else {
    tables_.reserve(model().schema.dimensions.size() + model().schema.facts.size());
    add_dimensions(database);
    add_measure_groups(database);
  }
  for (Table& table : tables_) {
    for (Part& part : table.parts) {
      part.table = &table;
      if (table.kind != Kind::Dimension && !part.is_policy_range) part.period = period_of(part);
      const std::string* frozen = part.annotations.find(kFrozen);
      part.is_frozen = frozen != nullptr && assl::read_annotation_flag(kFrozen, *frozen);
      by_entry_.emplace(part.entry, &part);
    }
  }
}

void Subject::add_dimensions(const xml::Element& database) {
  const assl::Siblings elements(database.items("Dimensions"));
  for (const star::Dimension& dimension : model().schema.dimensions) {
    const star::DimensionId id(tables_.size());
    Table& table = tables_.emplace_back(Table{Kind::Dimension, id, dimension.id, dimension.name});
    if (const xml::Element* element = elements.find(dimension.id)) table.annotations.add_from(*element);
    table.parts.push_back({.id = dimension.id,
                           .name = dimension.name,
                           .entry = data::dimension_entry(dimension),
                           .annotations = table.annotations,
                           .is_mined = dimension.mined.has_value(),
                           .report = snapshot_->report(id),
                           .is_rebound = snapshot_->is_rebound(id)});
  }
}

void Subject::add_measure_groups(const xml::Element& database) {
  const star::Schema& schema = model().schema;
  for (std::size_t c = 0; c < model().cubes.size(); ++c) {
    const model::Cube& cube = model().cubes[c];
    const assl::Siblings elements(assl::Siblings(database.items("Cubes")).find(cube.id)->items("MeasureGroups"));
    for (const model::MeasureGroup& group : cube.measure_groups) {
      const star::Fact& fact = schema.facts[group.fact];
      Table& table =
          tables_.emplace_back(Table{Kind::MeasureGroup, group.fact, fact.id, fact.name, c, cube.id, cube.label.name});
      for (const star::Partition& partition : fact.partitions) {
        const std::size_t index = table.parts.size();
        table.parts.push_back({.index = index,
                               .id = partition.id,
                               .name = partition.name,
                               .entry = data::partition_entry(fact, partition),
                               .is_live = partition.storage != star::Storage::Molap,
                               .is_holap = partition.storage == star::Storage::Holap,
                               .is_rebound = snapshot_->is_rebound(group.fact, index)});
        set_stored(table.parts.back(), snapshot_->partitions(group.fact)[index].get());
      }
      if (const xml::Element* element = elements.find(fact.id)) annotate_from(*element, table);
      for (const star::Link& link : fact.links) {
        const Table* target = &tables_[schema.roles[link.role].dimension];
        if (link.kind != star::Link::Kind::Bridge && !std::ranges::contains(table.targets, target))
          table.targets.push_back(target);
      }
    }
  }
}

void Subject::add_tables(const xml::Element& database, const tmsl::Object* tree) {
  const data::Tables& stored = *snapshot_->tables();
  const tabular::Model& defined = stored.model();
  for (std::size_t t = 0; t < defined.tables.size(); ++t) {
    const tabular::TableId id(t);
    const tabular::Table& own = defined.tables[id];
    const bool has_policy =
        tree != nullptr && tmsl::model_of(*tree).children("tables")[t].child("refreshPolicy") != nullptr;
    const bool stores_nothing = own.is_live && std::ranges::none_of(own.partitions, &tabular::Partition::is_stored);
    if (data::is_calculated(own) || (stores_nothing && !has_policy)) continue;
    Table& table = tables_.emplace_back(Table{Kind::Tabular, t, own.name, own.name});
    for (const tabular::Partition& partition : own.partitions) {
      const std::size_t index = table.parts.size();
      table.parts.push_back({.index = index,
                             .id = tree != nullptr ? partition.name : partition.assl_id,
                             .name = partition.name,
                             .entry = data::partition_entry(own, partition),
                             .is_live = !partition.is_stored(),
                             .is_rebound = stored.is_rebound(id, index),
                             .is_incomplete = stored.state(id, index) == tabular::State::Incomplete});
      set_stored(table.parts.back(), stored.partitions(id)[index].get());
    }
    if (tree != nullptr) {
      const tmsl::Object& object = tmsl::model_of(*tree).children("tables")[t];
      table.annotations.add_from(object);
      table.is_excluded = object.flag("excludeFromModelRefresh");
      const std::span<const tmsl::Object> partitions = object.children("partitions");
      for (std::size_t p = 0; p < std::min(partitions.size(), table.parts.size()); ++p)
        read_partition(partitions[p], table.parts[p]);
      if (const tmsl::Object* policy = object.child("refreshPolicy"))
        table.refresh_policy = std::make_shared<const tmsl::Object>(*policy);
    } else if (const xml::Element* group = measure_group_of(id, database, defined)) {
      table.id = assl::id_of(*group);
      table.cube_id = assl::id_of(database.items("Cubes").front());
      annotate_from(*group, table);
    }
  }
  for (Table& table : tables_) {
    const std::vector<bool> reached = one_sides_of(tabular::TableId(table.index), defined);
    for (const Table& other : tables_) {
      if (reached[other.index] && &other != &table) table.targets.push_back(&other);
    }
  }
}

const Part* Subject::part_at(std::string_view entry) const {
  const auto found = by_entry_.find(entry);
  return found != by_entry_.end() ? found->second : nullptr;
}

const Table* Subject::twin_of(const Table& other) const {
  const auto found = std::ranges::find_if(tables_, [&](const Table& table) {
    return table.kind == other.kind && equals_ignoring_case(table.id, other.id) &&
           equals_ignoring_case(table.cube_id, other.cube_id);
  });
  return found != tables_.end() ? &*found : nullptr;
}

std::optional<Subject::Named> Subject::try_find(std::string_view reference) const {
  const std::string wanted = Collation().fold(reference);
  std::vector<std::string> labels;
  Named named;
  std::vector<model::NameAndId> path;
  const auto matches = [&](std::string_view kind, const std::string& label) {
    if (!std::ranges::contains(model::spellings_of(kind, path), wanted)) return false;
    labels.push_back(format("{}:{}", kind, label));
    return true;
  };
  for (std::size_t c = 0; c < model().cubes.size(); ++c) {
    path = {{model().cubes[c].label.name, model().cubes[c].id}};
    if (!matches("cube", model().cubes[c].label.name)) continue;
    for (const Table& table : tables_) {
      if (table.kind == Kind::MeasureGroup && table.cube == c) named.tables.push_back(&table);
    }
  }
  for (const Table& table : tables_) {
    path.clear();
    if (table.kind == Kind::MeasureGroup) path.push_back({table.cube_name, table.cube_id});
    path.push_back({table.name, table.id});
    if (matches(table.kind == Kind::MeasureGroup ? "group" : noun_of(table.kind), table.path())) {
      // A partition that is named like its table is not what is meant.
      named.tables.push_back(&table);
      continue;
    }
    if (table.kind == Kind::Dimension) continue;
    path.emplace_back();
    for (const Part& part : table.parts) {
      path.back() = {part.name, part.id};
      if (matches("partition", part.path())) named.parts.push_back(&part);
    }
  }
  if (labels.empty()) return std::nullopt;
  // A cube may be named like its only measure group.
  named.tables.erase(std::ranges::unique(named.tables).begin(), named.tables.end());
  if (labels.size() > 1 && named.tables.size() + named.parts.size() > 1) {
    constexpr std::size_t kShown = 8;
    labels.resize(std::min(labels.size(), kShown));
    fail(ErrorKind::Invalid, "'{}' could mean several objects. Write one of: {}.", reference, join(labels, ", "));
  }
  for (const Table* table : named.tables) {
    for (const Part& part : table->parts) named.parts.push_back(&part);
  }
  return named;
}

Subject::Named Subject::find(std::string_view reference) const {
  if (auto named = try_find(reference)) return *std::move(named);
  fail(ErrorKind::NotFound, "Database '{}' has no {} '{:.200}'. `cubekiln status` lists its objects.",
       model().label.name, model().tabular ? "imported table or partition" : "dimension, cube, group or partition",
       reference);
}

std::size_t Subject::find_cube(std::string_view name) const {
  const std::vector<model::Cube>& cubes = model().cubes;
  auto found = std::ranges::find_if(cubes, [&](const auto& cube) { return Collation().equal(cube.label.name, name); });
  if (found == cubes.end())
    found = std::ranges::find_if(cubes, [&](const auto& cube) { return equals_ignoring_case(cube.id, name); });
  if (found == cubes.end()) fail(ErrorKind::NotFound, "Database '{}' has no cube '{:.200}'.", model().label.name, name);
  return found - cubes.begin();
}

}  // namespace ck::refresh
