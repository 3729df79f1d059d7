#include "data/tabular/standing.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "data/tabular/links.h"

namespace ck::data {
namespace {

using tabular::ColumnId;
using tabular::Model;
using tabular::TableId;
using Subject = Ledger::Subject;

bool is_error(tabular::State state) {
  return state != tabular::State::Ready && state != tabular::State::NoData &&
         state != tabular::State::CalculationNeeded && state != tabular::State::Incomplete;
}

std::uint64_t settings_of(const tabular::Relationship& relationship) {
  return std::to_underlying(relationship.kind) * 2 + (relationship.joins_on_date ? 1 : 0);
}

void add_definition(const Model& model, const Needs& needs, store::RecordWriter& record) {
  const tabular::Table& table = model.table_of(needs.object);
  record.add(model.columns[needs.object].storage).add(model.locale).add(model.collation.description());
  record.add(model.merges_value_filters ? 1 : 0);
  if (needs.object == table.row_number) {
    for (const ColumnId column : table.columns) {
      if (model.columns[column].kind == tabular::Column::Kind::Data) record.add(model.columns[column].storage);
    }
    if (table.formula) record.add(table.formula->expression).add(table.formula->checksum);
    if (table.calculation_group) {
      for (const auto& item : table.calculation_group->items) record.add(item.name).add(item.ordinal);
    }
  }
  for (const ColumnId column : needs.columns) record.add(model.columns[column].storage);
  for (const tabular::RelationshipId id : needs.relationships) {
    const tabular::Relationship& one = model.relationships[id];
    for (const ColumnId end : {one.from, one.to}) record.add(model.table_of(end).id).add(model.columns[end].storage);
    record.add(settings_of(one)).add(one.is_active ? 1 : 0).add(one.filters_both_ways ? 1 : 0);
  }
  for (const TableId read : needs.tables) record.add(model.tables[read].is_date_table ? 1 : 0);
}

/// Sets the state if something that the object needs is missing or wrong, and tells whether it did.
bool is_held_up(const Tables& tables, const Needs& needs, std::span<const Standing> earlier, Standing& standing) {
  const Model& model = tables.model();
  if (const tabular::Formula* formula = formula_of(model, needs.object); formula != nullptr && formula->flaw) {
    standing = {formula->flaw->state, formula->flaw->message};
    return true;
  }
  for (const ColumnId other : needs.named_objects) {
    if (!is_error(earlier[other].state)) continue;
    const bool is_table = other == model.table_of(other).row_number;
    standing = {tabular::State::DependencyError,
                format("It depends on {}, which has an error.",
                       is_table ? "the table '" + model.table_of(other).name + "'" : model.full_name(other))};
    return true;
  }
  const auto awaits = [&](ColumnId other) { return earlier[other].state == tabular::State::CalculationNeeded; };
  const auto is_incomplete = [&](ColumnId column) {
    return !object_of(model, column) && tables.table(model.columns[column].table).parts_without(column) > 0;
  };
  return std::ranges::any_of(needs.objects, awaits) || std::ranges::any_of(needs.columns, is_incomplete);
}

/// The same where a DirectQuery partition is involved. The columns of its table are calculated during each query.
bool is_live(const Tables& tables, const Needs& needs, Standing& standing) {
  const Model& model = tables.model();
  const Table& own = tables.table(model.columns[needs.object].table);
  if (own.definition().is_live && std::ranges::none_of(own.definition().partitions, &tabular::Partition::is_stored)) {
    if (own.is_remote()) standing.state = tabular::State::Ready;
    return own.is_remote();
  }
  std::vector<TableId> read{own.id()};
  read.append_range(needs.tables);
  read.append_range(needs.related);
  const auto live = std::ranges::find_if(read, [&](TableId table) { return model.tables[table].is_live; });
  if (live == read.end()) return false;
  standing = {
      tabular::State::SemanticError,
      format("Its values would be stored, but it reads the table '{}', which has a DirectQuery partition. Use a "
             "measure, or compute it in the source.",
             model.tables[*live].name)};
  return true;
}

Standing standing_of(const Tables& tables, const Needs& needs, std::span<const Standing> earlier) {
  const Model& model = tables.model();
  const TableId own = model.columns[needs.object].table;
  const Table& table = tables.table(own);
  const bool is_table = needs.object == table.definition().row_number;
  Standing standing;
  if (is_held_up(tables, needs, earlier, standing) || is_live(tables, needs, standing)) return standing;

  store::RecordWriter record;
  add_definition(model, needs, record);
  for (const ColumnId other : needs.objects) record.add(earlier[other].generation);
  // Its own table may be only an earlier object's, and later objects must not count.
  const auto is_settled = [&](ColumnId column) {
    const auto object = object_of(model, column);
    if (!object) return tables.table(model.columns[column].table).parts_without(column) == 0;
    return std::ranges::contains(needs.objects, *object) && earlier[*object].state == tabular::State::Ready;
  };
  const auto is_stored = [&](ColumnId column) { return !model.table_of(column).is_live && is_settled(column); };
  for (const TableId read : needs.tables) {
    if (!is_settled(model.tables[read].row_number)) continue;
    record.add(tables.table(read).stamp()).add(has_blank_row(tables, read, is_stored) ? 1 : 0);
  }
  standing.own_stamp = checksum_of(record);
  for (const TableId read : needs.related) {
    if (is_settled(model.tables[read].row_number)) record.add(tables.table(read).stamp());
  }
  standing.stamp = checksum_of(record);
  standing.can_be_calculated = true;

  const Ledger::Record* known = tables.ledger().find(key_of(model, needs.object));
  if (known == nullptr || known->stamp != standing.stamp) return standing;
  if (!known->error.empty()) {
    standing.state = tabular::State::EvaluationError;
    standing.error = known->error;
    return standing;
  }
  // The row stamp of a calculated table stands for its values wherever they are read.
  standing.generation = is_table ? 0 : known->generation;
  standing.is_current = !is_table || table.unloaded() == 0;
  if (standing.is_current && table.parts_without(needs.object) == 0) standing.state = tabular::State::Ready;
  return standing;
}

}  // namespace

Ledger::Key key_of(const Model& model, ColumnId object) {
  const tabular::Table& table = model.table_of(object);
  return object == table.row_number ? Ledger::Key{Subject::Table, table.id}
                                    : Ledger::Key{Subject::Column, model.columns[object].id};
}

std::vector<Standing> standings_of(const Tables& tables) {
  std::vector<Standing> standings(tables.dependencies().all().empty() ? 0 : tables.model().columns.size());
  for (const Needs& needs : tables.dependencies().all())
    standings[needs.object] = standing_of(tables, needs, standings);
  return standings;
}

std::uint64_t generation_of(const Tables& tables, ColumnId column) {
  const Standing* standing = tables.standing(column);
  return standing != nullptr ? standing->generation : 0;
}

Checked Checked::of(const Model& model, tabular::RelationshipId id) {
  const tabular::Relationship& relationship = model.relationships[id];
  return {{Subject::Relationship, relationship.id}, {relationship.from, relationship.to}, settings_of(relationship)};
}

Checked Checked::of(const tabular::Hierarchy& hierarchy) {
  return {{Subject::Hierarchy, hierarchy.id}, hierarchy.levels};
}

Checked Checked::attributes_of(const Model& model, const tabular::Table& table) {
  Checked checked{{Subject::Attributes, table.id}, {table.row_number}};
  for (const ColumnId id : table.columns) {
    const tabular::Column& column = model.columns[id];
    const bool is_unique = column.is_key || column.is_unique;
    if (column.type == DataType::Null || (!is_unique && column.is_nullable)) continue;
    checked.columns.push_back(id);
    checked.settings = checked.settings * 3 + (is_unique ? 2 : 1);
  }
  return checked;
}

Ledger::Record Checked::record(const Tables& tables) const {
  store::RecordWriter record;
  record.add(settings);
  std::uint64_t newest = 0;
  for (const ColumnId id : columns) {
    const tabular::Column& column = tables.model().columns[id];
    record.add(tables.model().tables[column.table].id).add(column.storage).add(generation_of(tables, id));
    newest = std::max(newest, tables.table(column.table).newest_load());
  }
  return {checksum_of(record), newest};
}

tabular::State Checked::state(const Tables& tables) const {
  for (const ColumnId column : columns) {
    if (!tables.is_readable(column))
      return is_error(tables.state(column)) ? tabular::State::DependencyError : tabular::State::CalculationNeeded;
  }
  // Rows that stay in the source are checked when a query reads them.
  if (tables.table(tables.model().columns[columns.back()].table).is_remote()) return tabular::State::Ready;
  const Ledger::Record* known = tables.ledger().find(key);
  const Ledger::Record now = record(tables);
  const bool covers_all = known != nullptr && known->stamp == now.stamp && known->generation >= now.generation;
  return covers_all ? tabular::State::Ready : tabular::State::CalculationNeeded;
}

}  // namespace ck::data
