#include "data/tabular/entries.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "data/tabular/aggregation.h"
#include "data/tabular/tables.h"
#include "source/m/secrets.h"
#include "store/blocks.h"
#include "store/store.h"

namespace ck::data {
namespace {

using Kind = tabular::Column::Kind;
using Subject = Ledger::Subject;

/// What a table's partitions may hold under the model.
struct Wanted {
  std::unordered_set<std::uint64_t> columns;
  std::unordered_map<std::uint64_t, std::string> aggregations;  ///< Names by checksum.
};

/// Tells whether anything changed.
bool keep_only(const Wanted& wanted, Partition& partition) {
  bool changed = false;
  for (Load& load : partition.loads) {
    for (Piece& piece : load.pieces) {
      for (std::uint64_t& column : piece.columns) {
        if (column == kNoStorage || wanted.columns.contains(column)) continue;
        column = kNoStorage;
        changed = true;
      }
      const auto is_gone = [&](const Calculated& calculated) { return !wanted.columns.contains(calculated.column); };
      changed |= std::erase_if(piece.calculated, is_gone) > 0;
    }
  }
  const auto is_gone = [&](const Aggregation& built) { return !wanted.aggregations.contains(checksum_of(built)); };
  changed |= std::erase_if(partition.aggregations, is_gone) > 0;
  for (Aggregation& built : partition.aggregations) {
    const std::string& name = wanted.aggregations.at(checksum_of(built));
    changed |= std::exchange(built.name, name) != name;
  }
  return changed;
}

void prune_ledger(const tabular::Model& model, std::span<const Wanted> wanted, Ledger& ledger) {
  Ledger kept{ledger.last_serial};
  const auto keep = [&](Ledger::Key key) {
    if (const Ledger::Record* record = ledger.find(key)) kept.records.emplace(key, *record);
  };
  for (const tabular::Column& column : model.columns) keep({Subject::Column, column.id});
  for (const tabular::Relationship& relationship : model.relationships) keep({Subject::Relationship, relationship.id});
  for (std::size_t t = 0; t < model.tables.size(); ++t) {
    const tabular::Table& table = model.tables[t];
    keep({Subject::Table, table.id});
    keep({Subject::Attributes, table.id});
    for (const tabular::Hierarchy& hierarchy : table.hierarchies) keep({Subject::Hierarchy, hierarchy.id});
    for (const auto& [checksum, name] : wanted[t].aggregations) keep({Subject::Aggregation, checksum});
    kept.refreshed_at.insert(ledger.refreshed_at.extract(table.id));
  }
  ledger = std::move(kept);
}

std::uint64_t structure_of(const tabular::Partition& partition) {
  return is_calculated(partition) ? 1 : partition.is_stored() ? 0 : 2;
}

}  // namespace

std::string partition_entry(const tabular::Table& table, const tabular::Partition& partition) {
  return format("tabular/partition/{}/{}", table.id, partition.id);
}

std::string dictionary_entry(const tabular::Table& table, std::uint64_t storage) {
  return format("tabular/dictionary/{}/{:016x}", table.id, storage);
}

std::uint64_t checksum_of(const store::RecordWriter& record) { return store::checksum(store::as_bytes(record.bytes)); }

bool is_calculated(const tabular::Partition& partition) {
  return partition.kind == tabular::Partition::Kind::Calculated ||
         partition.kind == tabular::Partition::Kind::CalculationGroup;
}

bool is_calculated(const tabular::Table& table) { return table.formula || table.calculation_group; }

Signature signature(const tabular::Model& model, const tabular::Partition& partition) {
  store::RecordWriter record;
  record.add(partition.table.schema).add(partition.table.name).add(partition.table.query);
  if (partition.kind == tabular::Partition::Kind::M) {
    m::Secrets secrets(*model.section);
    record.add(secrets.shown(partition.text));
    record.add(secrets.shown_closure(partition.text));
  } else {
    record.add(partition.text);
  }
  if (partition.kind == tabular::Partition::Kind::Query && partition.source < model.sources.size()) {
    record.add(model.sources[partition.source].id);
  }
  return {structure_of(partition), is_calculated(partition) ? 0 : checksum_of(record)};
}

Ledger Ledger::read(const store::Entry* entry) {
  Ledger ledger;
  if (entry == nullptr) return ledger;
  store::RecordReader record(entry->bytes);
  ledger.last_serial = record.number();
  for (auto count = record.number(); count > 0; --count) {
    const Key key{static_cast<Subject>(record.number()), record.number()};
    ledger.records[key] = {record.number(), record.number(), std::string(record.text())};
  }
  for (auto count = record.number(); count > 0; --count) {
    const tabular::ObjectId table = record.number();
    ledger.refreshed_at[table] = {static_cast<std::int64_t>(record.number())};
  }
  return ledger;
}

void Ledger::put(store::Transaction& transaction) const {
  store::RecordWriter record;
  record.add(last_serial).add(records.size());
  for (const auto& [key, one] : records) {
    record.add(std::to_underlying(key.first)).add(key.second).add(one.stamp).add(one.generation).add(one.error);
  }
  record.add(refreshed_at.size());
  for (const auto& [table, time] : refreshed_at) record.add(table).add(time.microseconds);
  transaction.put(std::string(kEntry), {std::move(record.bytes)});
}

const Ledger::Record* Ledger::find(Key key) const {
  const auto found = records.find(key);
  return found == records.end() ? nullptr : &found->second;
}

void name_storage(tabular::Model& model) {
  for (tabular::Column& column : model.columns) {
    store::RecordWriter record;
    record.add(std::to_underlying(column.kind)).add(std::to_underlying(column.type));
    if (column.type == DataType::Text) record.add(model.collation.description());
    if (column.kind == Kind::Calculated) {
      record.add(column.id).add(column.formula.expression).add(column.formula.checksum);
    } else {
      record.add(column.source_column);
      if (is_calculated(model.tables[column.table])) record.add(column.name);
    }
    const bool is_stored = column.kind != Kind::RowNumber && column.type != DataType::Null;
    column.storage = is_stored ? std::max<std::uint64_t>(checksum_of(record) & ~std::uint64_t{1}, 2) : kNoStorage;
  }
}

void drop_outdated(const tabular::Model& model, store::Transaction& transaction) {
  std::vector<Wanted> wanted(model.tables.size());
  std::unordered_set<std::string> dictionaries;
  std::unordered_map<std::string, std::pair<std::size_t, std::uint64_t>> partitions;  // Tables and structures.
  for (std::size_t t = 0; t < model.tables.size(); ++t) {
    const tabular::Table& table = model.tables[t];
    for (const tabular::ColumnId column : table.columns) {
      wanted[t].columns.insert(model.columns[column].storage);
      dictionaries.insert(dictionary_entry(table, model.columns[column].storage));
    }
    for (const AggregationShape& shape : shapes_of(model, tabular::TableId(t))) {
      wanted[t].aggregations.emplace(shape.checksum, shape.name);
    }
    for (const tabular::Partition& partition : table.partitions) {
      partitions[partition_entry(table, partition)] = {t, structure_of(partition)};
    }
  }
  for (const auto& [name, entry] : transaction.preview()->entries()) {
    if (!name.starts_with("tabular/") || dictionaries.contains(name)) continue;
    if (name == Ledger::kEntry) {
      Ledger ledger = Ledger::read(entry.get());
      prune_ledger(model, wanted, ledger);
      ledger.put(transaction);
      continue;
    }
    const auto place = partitions.find(name);
    Partition partition = place != partitions.end() ? Partition(*entry, true) : Partition();
    if (place == partitions.end() || partition.signature.structure != place->second.second) {
      transaction.erase(name);
    } else if (keep_only(wanted[place->second.first], partition)) {
      transaction.put(name, partition.to_entry());
    }
  }
}

}  // namespace ck::data
