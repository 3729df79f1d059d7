#include "process/tabular/table_encoder.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/tabular/entries.h"
#include "process/cleaning.h"
#include "process/tabular/key_order.h"
#include "process/tabular/source_queries.h"

namespace ck::process {

using tabular::ColumnId;

std::shared_ptr<const data::Domain> dictionary_for(const data::Tables& tables, ColumnId id, bool keeps_rows) {
  const tabular::Model& model = tables.model();
  const tabular::Column& column = model.columns[id];
  const data::Table& table = tables.table(column.table);
  if (keeps_rows && table.parts_without(id) < table.parts().size()) return table.dictionary(id);
  const auto joins = [&](const tabular::Relationship& one) { return one.from == id || one.to == id; };
  const bool is_coded = column.type == DataType::Text || column.type == DataType::Boolean || column.prefers_codes ||
                        column.is_key || column.is_unique || std::ranges::any_of(model.relationships, joins);
  return is_coded ? data::Domain::of(first_keys(tables, id).view(), model.collation) : nullptr;
}

TableEncoder::TableEncoder(const data::Tables& tables, tabular::TableId table, bool keeps_rows)
    : model_(tables.model()) {
  const std::vector<ColumnId> read = loaded_columns(model_, table);
  std::vector<std::shared_ptr<const data::Domain>> dictionaries(read.size());
  parallel_for(read.size(),
               [&](std::size_t, std::size_t c) { dictionaries[c] = dictionary_for(tables, read[c], keeps_rows); });
  for (std::size_t c = 0; c < read.size(); ++c) {
    columns_.insert(dictionaries[c] ? columns_.begin() + std::ssize(builders_) : columns_.end(), read[c]);
    if (dictionaries[c]) builders_.push_back(std::make_unique<data::DomainBuilder>(dictionaries[c]));
  }
  const star::Trimming trimming =
      data::is_calculated(model_.tables[table]) ? star::Trimming::None : star::Trimming::Right;
  for (const ColumnId id : columns_) {
    const tabular::Column& column = model_.columns[id];
    items_.push_back(
        {.column = column.name, .type = column.type, .nulls = star::NullProcessing::Preserve, .trimming = trimming});
  }
}

std::vector<std::uint64_t> TableEncoder::storages() const {
  std::vector<std::uint64_t> names;
  for (const ColumnId column : columns_) names.push_back(model_.columns[column].storage);
  return names;
}

void TableEncoder::encode(const source::Batch& batch, std::span<const std::size_t> places, Scratch& scratch,
                          SegmentBuilder& out) const {
  auto& [cleaned, codes, views] = scratch;
  cleaned.resize(columns_.size());
  codes.resize(builders_.size());
  views.clear();
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const ColumnView raw = batch.columns[places[c]].view();
    if (c < builders_.size()) {
      codes[c].resize(batch.rows);
      builders_[c]->encode(clean(raw, items_[c], cleaned[c]), codes[c].data());
    } else {
      views.push_back(clean_measure(raw, items_[c], cleaned[c]));
    }
  }
  out.add(batch.rows, codes, views);
}

data::Table::Dictionaries TableEncoder::finish() {
  data::Table::Dictionaries dictionaries;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    dictionaries[model_.columns[columns_[c]].storage] = c < builders_.size() ? builders_[c]->finish() : nullptr;
  }
  builders_.clear();
  return dictionaries;
}

}  // namespace ck::process
