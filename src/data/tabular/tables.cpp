#include "data/tabular/tables.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "data/tabular/assembly.h"
#include "data/tabular/derived.h"
#include "data/tabular/links.h"
#include "data/tabular/standing.h"

namespace ck::data {

using tabular::ColumnId;
using tabular::TableId;

/// Where each entry belongs in one model.
struct Tables::Places {
  struct Place {
    TableId table;
    bool is_partition = false;
    std::uint64_t index = 0;  ///< Or a dictionary's storage.
  };

  explicit Places(const tabular::Model& model) {
    for (std::size_t t = 0; t < model.tables.size(); ++t) {
      const tabular::Table& table = model.tables[t];
      for (std::size_t p = 0; p < table.partitions.size(); ++p) {
        by_name[partition_entry(table, table.partitions[p])] = {TableId(t), true, p};
      }
      for (const ColumnId column : table.columns) {
        const std::uint64_t storage = model.columns[column].storage;
        by_name[dictionary_entry(table, storage)] = {TableId(t), false, storage};
      }
    }
  }

  const Place* find(const std::string& name) const {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : &found->second;
  }

  std::unordered_map<std::string, Place> by_name;
  Memo<std::pair<TableId, std::size_t>, Signature> signatures;  ///< Of partitions. That of M takes parsing it.
};

Tables::Tables(std::shared_ptr<const tabular::Model> model, std::shared_ptr<const store::Version> version,
               const Tables* previous)
    : model_(std::move(model)), version_(std::move(version)), tables_(model_->tables.size()) {
  const bool same_model = previous != nullptr && previous->model_ == model_;
  derived_ = same_model ? previous->derived_ : std::make_shared<Derived>();
  dependencies_ = same_model ? previous->dependencies_ : std::make_shared<const Dependencies>(*model_);
  places_ = same_model ? previous->places_ : std::make_shared<const Places>(*model_);
  ledger_ = std::make_shared<const Ledger>(Ledger::read(version_->find(Ledger::kEntry).get()));
  derived_->sweep();

  std::map<TableId, std::pair<Table::Partitions, Table::Dictionaries>> changed;
  if (same_model) tables_ = previous->tables_;
  for (std::size_t t = 0; t < tables_.size() && !same_model; ++t) {
    changed[TableId(t)].first.resize(model_->tables[t].partitions.size());
  }
  for (const auto& [name, entry] : same_model ? version_->changes_since(*previous->version_) : version_->entries()) {
    const Places::Place* place = places_->find(name);
    if (place == nullptr) continue;
    if (!changed.contains(place->table)) {
      changed[place->table] = {table(place->table).partitions(), table(place->table).dictionaries()};
    }
    auto& [partitions, dictionaries] = changed[place->table];
    const Places::Place* before = previous != nullptr ? previous->places_->find(name) : nullptr;
    const auto old_entry = before != nullptr ? previous->version_->find(name) : nullptr;
    if (place->is_partition) {
      partitions[place->index] = !entry               ? nullptr
                                 : entry == old_entry ? previous->partitions(before->table)[before->index]
                                                      : std::make_shared<const Partition>(*entry, true);
    } else if (entry) {
      const auto old = old_entry ? previous->table(before->table).dictionaries().at(before->index) : nullptr;
      dictionaries[place->index] = entry == old_entry ? old : Domain::read(*entry, model_->collation, old.get());
    } else {
      dictionaries.erase(place->index);
    }
  }
  for (auto& [id, contents] : changed) {
    const Table* before = nullptr;
    for (std::size_t t = 0; previous != nullptr && t < previous->tables_.size(); ++t) {
      if (previous->model_->tables[t].id == model_->tables[id].id) before = previous->tables_[t].get();
    }
    tables_[id] =
        std::make_shared<const Table>(model_, id, std::move(contents.first), std::move(contents.second), before);
  }
}

Tables::Tables(std::shared_ptr<const Tables> stored, const std::shared_ptr<const Remote>& remote)
    : Tables(stored->model_, stored->version_, stored.get()) {
  stored_ = std::move(stored);
  for (std::shared_ptr<const Table>& table : tables_) {
    if (table->is_remote()) table = std::make_shared<const Table>(table, remote);
  }
}

Tables::~Tables() = default;

const Table::Partitions& Tables::partitions(TableId id) const { return table(id).partitions(); }
std::uint64_t Tables::rows(TableId id) const { return table(id).rows(); }

const Standing* Tables::standing(ColumnId column) const {
  if (stored_) return stored_->standing(column);
  const auto object = object_of(*model_, column);
  return object ? &standings_.get(0, [&] { return standings_of(*this); })[*object] : nullptr;
}

tabular::State Tables::state(TableId id, std::size_t index) const {
  const tabular::Table& definition = model_->tables[id];
  if (const Standing* calculated = standing(definition.row_number)) return calculated->state;
  const auto& partition = partitions(id)[index];
  if (!partition) return definition.partitions[index].is_stored() ? tabular::State::NoData : tabular::State::Ready;
  for (const ColumnId column : definition.columns) {
    if (model_->columns[column].kind != tabular::Column::Kind::Data || table(id).parts_without(column) == 0) continue;
    const auto lacks = [&](const Piece& piece) { return !place_of(piece, model_->columns[column].storage); };
    for (const Load& load : partition->loads) {
      if (std::ranges::any_of(load.pieces, lacks)) return tabular::State::Incomplete;
    }
  }
  return tabular::State::Ready;
}

tabular::State Tables::state(ColumnId column) const {
  if (const Standing* calculated = standing(column)) return calculated->state;
  const Table& rows = table(model_->columns[column].table);
  if (rows.unloaded() > 0 && rows.unloaded() == rows.partitions().size()) return tabular::State::NoData;
  return rows.unloaded() > 0 || rows.parts_without(column) > 0 ? tabular::State::Incomplete : tabular::State::Ready;
}

tabular::State Tables::state(tabular::RelationshipId relationship) const {
  if (stored_) return stored_->state(relationship);
  return relationship_states_.get(relationship, [&] { return Checked::of(*model_, relationship).state(*this); });
}

tabular::State Tables::state(TableId /*table*/, const tabular::Hierarchy& hierarchy) const {
  return Checked::of(hierarchy).state(*this);
}

tabular::State Tables::hierarchy_state(ColumnId column) const {
  if (is_readable(column)) return Checked::attributes_of(*model_, model_->table_of(column)).state(*this);
  return error(column).empty() ? tabular::State::CalculationNeeded : tabular::State::DependencyError;
}

std::string Tables::error(ColumnId column) const {
  const Standing* calculated = standing(column);
  return calculated != nullptr ? calculated->error : "";
}

bool Tables::is_readable(ColumnId column) const {
  if (const Standing* calculated = standing(column)) return calculated->state == tabular::State::Ready;
  return table(model_->columns[column].table).parts_without(column) == 0;
}

void Tables::require(ColumnId column) const {
  const tabular::Table& owner = model_->table_of(column);
  if (!owner.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", owner.unsupported);
  if (is_readable(column)) return;
  const auto object = object_of(*model_, column);
  if (!object) {
    fail(ErrorKind::Unprocessed,
         "The column {} was added or changed after its table was loaded. Refresh the table '{}', then query again.",
         model_->full_name(column), owner.name);
  }
  const std::string what =
      *object == owner.row_number ? format("table '{}'", owner.name) : "column " + model_->full_name(column);
  if (const std::string cause = error(column); !cause.empty()) {
    fail(ErrorKind::Unprocessed, "The calculated {} holds no data, because of an error. {}", what, cause);
  }
  fail(ErrorKind::Unprocessed,
       "The calculated {} needs to be recalculated. Run a refresh of type 'calculate', then query again.", what);
}

void Tables::require(tabular::RelationshipId id) const {
  const tabular::Relationship& relationship = model_->relationships[id];
  require(relationship.from);
  require(relationship.to);
  if (state(id) == tabular::State::Ready) return;
  fail(ErrorKind::Unprocessed,
       "The relationship between {} and {} needs to be recalculated. Run a refresh of type 'calculate', then query "
       "again.",
       model_->full_name(relationship.from), model_->full_name(relationship.to));
}

bool Tables::is_rebound(TableId id, std::size_t index) const {
  const auto& partition = partitions(id)[index];
  const auto sign = [&] { return signature(*model_, model_->tables[id].partitions[index]); };
  return partition && partition->signature != places_->signatures.get({id, index}, sign);
}

std::optional<DateTime> Tables::refreshed_at(TableId id) const {
  const auto found = ledger_->refreshed_at.find(model_->tables[id].id);
  return found == ledger_->refreshed_at.end() ? std::nullopt : std::optional(found->second);
}

std::optional<DateTime> Tables::refreshed_at() const {
  std::optional<DateTime> latest;
  for (const auto& [id, time] : ledger_->refreshed_at) {
    if (!latest || time.microseconds > latest->microseconds) latest = time;
  }
  return latest;
}

ColumnStorage Tables::storage(ColumnId column) const {
  const Table& rows = table(model_->columns[column].table);
  const std::uint64_t name = model_->columns[column].storage;
  ColumnStorage found;
  if (const auto dictionary = rows.dictionary(column)) found = {true, dictionary->size(), dictionary->bytes()};
  for (std::size_t p = 0; p < rows.partitions().size(); ++p) {
    if (!rows.partitions()[p]) continue;
    Assembly assembly(rows, {{column}});
    for (const Load& load : rows.partitions()[p]->loads) {
      for (const Piece& piece : load.pieces) {
        if (name == kNoStorage || place_of(piece, name)) assembly.add({&piece});
      }
    }
    assembly.finish();
    for (const store::Segment& segment : assembly.segments()) {
      const store::ColumnSegment& one = segment.columns.front();
      const int bits =
          name == kNoStorage ? 0 : one.low.bounds.width() + one.high.bounds.width() + one.nulls.bounds.width();
      found.segments.push_back({p, one.rows, bits, (std::uint64_t{one.rows} * bits + 7) / 8});
    }
  }
  return found;
}

std::uint64_t Tables::orphans(tabular::RelationshipId id) const {
  const tabular::Relationship& relationship = model_->relationships[id];
  const bool counts = relationship.kind != tabular::Relationship::Kind::ManyToMany && is_readable(relationship.from) &&
                      is_readable(relationship.to);
  return counts ? count_orphans(*this, {id, relationship.from, relationship.to}) : 0;
}

}  // namespace ck::data
