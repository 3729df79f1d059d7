#include "engine/tabular/changes.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "data/partition.h"
#include "data/tabular/tables.h"

namespace ck::engine {
namespace {

using Effect = DataChange::Effect;
using tabular::State;
using tabular::TableId;

template <typename Item>
std::unordered_map<tabular::ObjectId, std::size_t> by_id(const std::vector<Item>& items) {
  std::unordered_map<tabular::ObjectId, std::size_t> positions(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) positions.emplace(items[i].id, i);
  return positions;
}

/// The objects that wait for a calculation, in the model's order.
std::vector<std::pair<tabular::ObjectId, std::string>> uncalculated(const data::Tables& tables) {
  const tabular::Model& model = tables.model();
  std::vector<std::pair<tabular::ObjectId, std::string>> waiting;
  for (std::size_t i = 0; i < model.tables.size(); ++i) {
    const tabular::Table& table = model.tables[i];
    if ((table.formula || table.calculation_group) && !table.partitions.empty() &&
        tables.state(TableId(i), 0) == State::CalculationNeeded) {
      waiting.emplace_back(table.id, format("table '{}'", table.name));
    }
    for (const tabular::ColumnId id : table.columns) {
      if (model.columns[id].kind != tabular::Column::Kind::Calculated) continue;
      if (tables.state(id) == State::CalculationNeeded)
        waiting.emplace_back(model.columns[id].id, "column " + model.full_name(id));
    }
    for (const tabular::Hierarchy& hierarchy : table.hierarchies) {
      if (tables.state(TableId(i), hierarchy) != State::CalculationNeeded) continue;
      waiting.emplace_back(hierarchy.id, format("hierarchy '{}' of table '{}'", hierarchy.name, table.name));
    }
  }
  for (std::size_t i = 0; i < model.relationships.size(); ++i) {
    if (tables.state(tabular::RelationshipId(i)) != State::CalculationNeeded) continue;
    const tabular::Relationship& link = model.relationships[i];
    waiting.emplace_back(link.id,
                         format("relationship from {} to {}", model.full_name(link.from), model.full_name(link.to)));
  }
  return waiting;
}

class Comparison {
 public:
  Comparison(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes)
      : database_(path_of(*before.model())), old_(*before.tables()), new_(after.tables().get()), changes_(changes) {}

  void run() {
    const std::vector<tabular::Table> none;
    const auto successors = by_id(new_ != nullptr ? new_->model().tables : none);
    bool has_rows = false;
    for (std::size_t i = 0; i < old_.model().tables.size(); ++i) {
      const tabular::Table& table = old_.model().tables[i];
      has_rows |= old_.rows(TableId(i)) > 0;
      // What is calculated can be had again without the source.
      if (table.formula || table.calculation_group) continue;
      const auto found = successors.find(table.id);
      const auto now = found == successors.end() ? std::nullopt : std::optional(TableId(found->second));
      compare_partitions(TableId(i), now);
      if (now) compare_columns(TableId(i), *now);
    }
    if (new_ != nullptr && has_rows) compare_calculations();
  }

 private:
  DataChange& add(Effect effect, std::string part, std::optional<std::uint64_t> rows = {}) {
    return changes_.emplace_back(
        DataChange{.effect = effect, .object = database_, .rows = rows, .part = std::move(part)});
  }

  void compare_partitions(TableId old, std::optional<TableId> now) {
    const tabular::Table& table = old_.model().tables[old];
    const std::vector<tabular::Partition> none;
    const std::vector<tabular::Partition>& later = now ? new_->model().tables[*now].partitions : none;
    const auto successors = by_id(later);
    std::optional<std::uint64_t> incomplete;
    for (std::size_t i = 0; i < table.partitions.size(); ++i) {
      const tabular::Partition& partition = table.partitions[i];
      const auto& stored = old_.partitions(old)[i];
      const auto note = [&](Effect effect) -> DataChange& {
        return add(effect, format("partition '{}' of table '{}'", partition.name, table.name),
                   stored ? std::optional(stored->rows()) : std::nullopt);
      };
      const auto found = successors.find(partition.id);
      if (found == successors.end()) note(Effect::Deleted);
      if (found == successors.end() || !stored) continue;
      const std::size_t position = found->second;
      if (!new_->partitions(*now)[position]) {
        note(Effect::Dropped).restructured = old_.model().collation != new_->model().collation;
        continue;
      }
      if (new_->is_rebound(*now, position) && (later[position].text != partition.text || !old_.is_rebound(old, i))) {
        note(Effect::Rebound);
      }
      if (new_->state(*now, position) == State::Incomplete && old_.state(old, i) != State::Incomplete) {
        incomplete = incomplete.value_or(0) + stored->rows();
      }
    }
    if (incomplete) add(Effect::Incomplete, format("table '{}'", new_->model().tables[*now].name), incomplete);
  }

  void compare_columns(TableId old, TableId now) {
    if (old_.rows(old) == 0 || new_->rows(now) == 0) return;
    std::set<std::uint64_t> kept;
    for (const tabular::ColumnId id : new_->model().tables[now].columns) kept.insert(new_->model().columns[id].storage);
    for (const tabular::ColumnId id : old_.model().tables[old].columns) {
      const tabular::Column& column = old_.model().columns[id];
      if (column.kind != tabular::Column::Kind::Data || column.type == DataType::Null) continue;
      if (!kept.contains(column.storage)) add(Effect::Dropped, "column " + old_.model().full_name(id), old_.rows(old));
    }
  }

  void compare_calculations() {
    std::set<tabular::ObjectId> known;
    for (const auto& [id, part] : uncalculated(old_)) known.insert(id);
    for (auto& [id, part] : uncalculated(*new_)) {
      if (!known.contains(id)) add(Effect::Uncalculated, std::move(part));
    }
  }

  assl::NamedPath database_;
  const data::Tables& old_;
  const data::Tables* new_;
  std::vector<DataChange>& changes_;
};

}  // namespace

bool waits_for_calculation(const data::Tables& tables) {
  for (std::size_t c = 0; c < tables.model().columns.size(); ++c) {
    if (tables.hierarchy_state(tabular::ColumnId(c)) == State::CalculationNeeded) return true;
  }
  return !uncalculated(tables).empty();
}

void compare_tables(const data::Snapshot& before, const data::Snapshot& after, std::vector<DataChange>& changes) {
  Comparison(before, after, changes).run();
}

void warn_of_table_changes(std::span<const DataChange> changes, bool tell_deleted, const Job& job) {
  const auto warn = [&](Effect effect, std::string_view noun,
                        fmt::format_string<const std::string&, const std::string&> text) {
    std::vector<std::string> subjects;
    for (const DataChange& change : changes) {
      const bool counts =
          effect == Effect::Deleted ? change.rows > 0U : effect != Effect::Dropped || change.restructured;
      if (change.effect == effect && counts) subjects.push_back(change.subject());
    }
    if (!subjects.empty()) job.emit({.text = format(text, count_of(subjects.size(), noun), some_of(subjects))});
  };
  if (tell_deleted) {
    warn(Effect::Deleted, "partition",
         "The new definition lacks {} with data, now deleted: {}. `cubekiln deploy` keeps such partitions.");
  }
  warn(Effect::Dropped, "partition", "The change of collation left {} without data: {}.");
  warn(Effect::Rebound, "partition",
       "The change rebound {} to another query or expression: {}. The data stays as it is until it is next loaded.");
  warn(Effect::Incomplete, "table",
       "The change left {} incomplete: {}. New or changed columns cannot be read until a refresh of type automatic, or "
       "ProcessDefault, has reloaded the rows.");
  warn(Effect::Uncalculated, "object",
       "Queries cannot use {} until a refresh of type calculate, or ProcessRecalc: {}.");
}

}  // namespace ck::engine
