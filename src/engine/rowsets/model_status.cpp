#include "engine/rowsets/model_status.h"

#include <algorithm>

#include "base/text.h"
#include "data/partition.h"
#include "model/tabular/from_assl.h"

namespace ck::engine::rowsets {
namespace {

using assl::Kind;
using tabular::State;

int severity(State state) {
  switch (state) {
    case State::Ready: return 0;
    case State::CalculationNeeded: return 1;
    case State::NoData: return 2;
    case State::Incomplete: return 3;
    default: return 4;
  }
}

void worsen(Condition& whole, State state) {
  if (severity(state) > severity(whole.state)) whole.state = state;
}

void note(Condition& whole, std::string_view error, std::string_view object) {
  if (!error.empty() && whole.error.empty()) whole.error = format("{}: {}", object, error);
}

void adopt(Condition& whole, Condition part) {
  worsen(whole, part.state);
  add_report(whole.report, part.report);
  if (whole.state == State::NoData && whole.report) whole.state = State::Incomplete;
  whole.loads += part.loads;
  whole.rebound += part.rebound;
  if (whole.error.empty()) whole.error = part.error;
  whole.children.push_back(std::move(part));
}

Condition partition_condition(const data::Tables& tables, tabular::TableId table, std::size_t index) {
  Condition condition{tables.state(table, index)};
  if (const auto& stored = tables.partitions(table)[index]) {
    condition.report = stored->report();
    condition.loads = stored->loads.size();
    condition.rebound = tables.is_rebound(table, index) ? 1 : 0;
  }
  return condition;
}

/// With the relationships that lead from it, and its measures that have flaws.
Condition table_condition(const data::Tables& tables, tabular::TableId id,
                          std::span<const tabular::RelationshipId> relationships,
                          std::span<const tabular::Measure* const> flawed) {
  const tabular::Model& model = tables.model();
  const tabular::Table& table = model.tables[id];
  Condition condition;
  for (std::size_t i = 0; i < table.partitions.size(); ++i) adopt(condition, partition_condition(tables, id, i));
  if (condition.report)
    condition.report->processed_at = tables.refreshed_at(id).value_or(condition.report->processed_at);
  // The partitions alone say whether the table has data.
  const auto include = [&](State state) { worsen(condition, state == State::NoData ? State::Ready : state); };
  note(condition, tables.error(table.row_number), quote(table.name, '\'', '\''));
  for (const tabular::ColumnId column : table.columns) {
    include(tables.state(column));
    if (!tables.error(column).empty()) note(condition, tables.error(column), model.full_name(column));
  }
  for (const tabular::Hierarchy& hierarchy : table.hierarchies) include(tables.state(id, hierarchy));
  for (const tabular::RelationshipId relationship : relationships) include(tables.state(relationship));
  for (const tabular::Measure* measure : flawed)
    note(condition, measure->flaw->message, quote(measure->name, '[', ']'));
  return condition;
}

Status status_of(Kind kind, const xml::Element& object, const Condition& condition) {
  data::State state = condition.state == State::Ready ? data::State::Processed : data::State::PartiallyProcessed;
  if (!condition.report) state = data::State::Unprocessed;
  return {kind, assl::id_of(object), assl::name_of(object), state, condition.report};
}

/// The condition of the item that has the object's ID. An object that stands for none has no data.
template <typename Item>
const Condition& find(const std::vector<Item>& items, const Condition& whole, const xml::Element& object,
                      std::size_t likely) {
  static const Condition none;
  const auto matches = [&](const Item& item) { return equals_ignoring_case(item.assl_id, assl::id_of(object)); };
  if (likely >= items.size() || !matches(items[likely])) likely = std::ranges::find_if(items, matches) - items.begin();
  return likely < items.size() ? whole.children[likely] : none;
}

}  // namespace

Condition condition_of(const data::Tables& tables) {
  const tabular::Model& model = tables.model();
  std::vector<std::vector<tabular::RelationshipId>> relationships(model.tables.size());
  for (std::size_t i = 0; i < model.relationships.size(); ++i) {
    relationships[model.columns[model.relationships[i].from].table].emplace_back(i);
  }
  std::vector<std::vector<const tabular::Measure*>> flawed(model.tables.size());
  for (const tabular::Measure& measure : model.measures) {
    if (measure.flaw) flawed[measure.table].push_back(&measure);
  }
  Condition condition;
  for (std::size_t i = 0; i < model.tables.size(); ++i) {
    adopt(condition, table_condition(tables, tabular::TableId(i), relationships[i], flawed[i]));
  }
  return condition;
}

std::string_view state_name(State state) {
  constexpr std::string_view kNames[] = {"",
                                         "Ready",
                                         "",
                                         "NoData",
                                         "CalculationNeeded",
                                         "SemanticError",
                                         "EvaluationError",
                                         "DependencyError",
                                         "Incomplete",
                                         "SyntaxError"};
  return kNames[static_cast<std::size_t>(state)];
}

Status model_status(const data::Snapshot& snapshot, const xml::Element& database) {
  const tabular::Model& model = snapshot.tables()->model();
  const Condition whole = condition_of(*snapshot.tables());
  Status status = status_of(Kind::Database, database, whole);
  for (const xml::Element& dimension : database.items("Dimensions")) {
    const Condition& table = find(model.tables, whole, dimension, status.children.size());
    status.children.push_back(status_of(Kind::Dimension, dimension, table));
  }
  for (const xml::Element& cube : database.items("Cubes")) {
    std::vector<Status>& groups = status.children.emplace_back(status_of(Kind::Cube, cube, whole)).children;
    for (const xml::Element& group : cube.items("MeasureGroups")) {
      const auto table = tmsl::table_of_measure_group(assl::id_of(group), database, model);
      const Condition none;
      const Condition& condition = table ? whole.children[*table] : none;
      std::vector<Status>& partitions = groups.emplace_back(status_of(Kind::MeasureGroup, group, condition)).children;
      for (const xml::Element& partition : group.items("Partitions")) {
        const Condition& own =
            table ? find(model.tables[*table].partitions, condition, partition, partitions.size()) : none;
        partitions.push_back(status_of(Kind::Partition, partition, own));
      }
    }
  }
  return status;
}

}  // namespace ck::engine::rowsets
