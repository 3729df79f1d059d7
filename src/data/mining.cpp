#include "data/mining.h"

#include <algorithm>

#include "data/key_index.h"
#include "store/file.h"
#include "store/store.h"
#include "store/stored_column.h"

namespace ck::data {
namespace {

void write_columns(std::span<const ColumnView> columns, store::FileWriter& file, store::RecordWriter& record) {
  record.add(columns.size());
  for (const ColumnView& column : columns) store::StoredColumn::write(column, file, record);
}

std::vector<ColumnView> read_columns(store::RecordReader& record, const store::Entry& entry) {
  std::vector<ColumnView> columns;
  for (std::uint64_t left = record.number(); left > 0; --left)
    columns.push_back(store::StoredColumn(record).view(*entry.files.at(0)));
  return columns;
}

store::RecordWriter heading(Signature signature, const Report& report) {
  store::RecordWriter record;
  write_signature(signature, record);
  write_report(report, record);
  return record;
}

Report read_sized_report(store::RecordReader& record, const store::Entry& entry) {
  Report report = read_report(record);
  for (const auto& file : entry.files) report.bytes += file->size();
  return report;
}

}  // namespace

StoredStructure::StoredStructure(std::shared_ptr<const store::Entry> entry) : entry_(std::move(entry)) {
  store::RecordReader record(entry_->bytes);
  signature = read_signature(record);
  report = read_sized_report(record, *entry_);
  held_out = record.number();
  digest = record.number();
  has_cases = record.number() != 0;
  columns_ = record.text();
}

store::Entry StoredStructure::write(Signature signature, const Report& report, const mining::Cases& cases,
                                    std::span<const Column> members, store::Transaction& transaction) {
  store::Entry entry;
  store::RecordWriter columns;
  if (!cases.columns.empty()) {
    const auto file = transaction.create_file();
    file->add(cases.held_out);
    write_columns(cases.columns, *file, columns);
    write_columns(views_of(members), *file, columns);
    entry.files = {file->finish()};
  }
  const std::uint64_t digest = entry.files.empty() ? 0 : entry.files.front()->digest();
  entry.bytes =
      heading(signature, report).add(std::ranges::count(cases.held_out, 1)).add(digest).add(1).add(columns.bytes).bytes;
  return entry;
}

store::Entry StoredStructure::without_cases() const {
  return {heading(signature, report).add(held_out).add(digest).add(0).add("").bytes};
}

mining::Cases StoredStructure::cases() const {
  store::RecordReader record(columns_);
  return {report.rows, read_columns(record, *entry_), entry_->files.at(0)->array<std::uint8_t>(0), entry_};
}

std::vector<ColumnView> StoredStructure::members() const {
  store::RecordReader record(columns_);
  read_columns(record, *entry_);
  return read_columns(record, *entry_);
}

StoredModel::StoredModel(std::shared_ptr<const store::Entry> entry, std::shared_ptr<const model::Database> database,
                         star::MiningModelRef model)
    : entry_(std::move(entry)), database_(std::move(database)), model_(model) {
  store::RecordReader record(entry_->bytes);
  signature = read_signature(record);
  report = read_sized_report(record, *entry_);
  has_bridge = record.number() != 0;
  columns_ = record.text();
}

store::Entry StoredModel::write(Signature signature, const Report& report, std::string_view learnt,
                                std::span<const Column> bridge, store::Transaction& transaction) {
  store::Entry entry;
  store::RecordWriter columns;
  if (!learnt.empty()) {
    const auto file = transaction.create_file();
    file->add(std::span(learnt));
    write_columns(views_of(bridge), *file, columns);
    entry.files = {file->finish()};
  }
  entry.bytes = heading(signature, report).add(bridge.empty() ? 0 : 1).add(columns.bytes).bytes;
  return entry;
}

const mining::Trained& StoredModel::trained() const {
  return *trained_.get(0, [&] {
    return std::make_unique<const mining::Trained>(mining::structures_of(*database_)[model_.structure],
                                                   mining::model_of(*database_, model_),
                                                   store::as_text(entry_->files.at(0)->block(0)));
  });
}

std::vector<ColumnView> StoredModel::bridge() const {
  store::RecordReader record(columns_);
  return read_columns(record, *entry_);
}

Mining::Mining(std::shared_ptr<const model::Database> database, std::shared_ptr<const store::Version> version,
               const Mining* previous)
    : database_(std::move(database)), version_(std::move(version)) {
  // What a model has learnt is shown under the names of its definition, so only the same definition can share it.
  if (previous != nullptr && previous->database_ != database_) previous = nullptr;
  for (const mining::Structure& structure : mining::structures_of(*database_)) {
    const std::size_t s = slots_.size();
    Slot& slot =
        slots_.emplace_back(previous != nullptr ? previous->signature(s) : data::signature(*database_, structure));
    if (auto entry = version_->find(structure_entry(structure)))
      slot.structure = std::make_shared<const StoredStructure>(std::move(entry));
    for (const mining::Model& defined : structure.models) {
      const star::MiningModelRef id{s, slot.models.size()};
      const std::string name = model_entry(structure, defined);
      auto entry = version_->find(name);
      if (previous != nullptr && previous->version_->find(name) == entry) {
        slot.models.push_back(previous->model(id));
      } else {
        slot.models.push_back(entry ? std::make_shared<const StoredModel>(std::move(entry), database_, id) : nullptr);
      }
    }
  }
}

Signature Mining::signature(star::MiningModelRef model) const {
  return data::signature(signature(model.structure), mining::model_of(*database_, model));
}

bool Mining::is_rebound(std::size_t index) const {
  return structure(index) && structure(index)->signature != signature(index);
}

bool Mining::is_stale(star::MiningModelRef id) const {
  return model(id) && structure(id.structure) && model(id)->report.stamp != structure(id.structure)->digest;
}

}  // namespace ck::data
