#include "process/fact_encoder.h"

#include <algorithm>

#include "base/parallel.h"
#include "process/cleaning.h"

namespace ck::process {
namespace {

ColumnView presence_of(const ColumnView& raw, Column& scratch) {
  scratch.reset(DataType::Integer);
  for (std::size_t row = 0; row < raw.size; ++row) scratch.integers.push_back(raw.is_null(row) ? 0 : 1);
  return scratch.view();
}

std::vector<std::uint32_t> kept_rows(std::span<const Fate> fates, KeyErrors& errors) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < fates.size(); ++row) {
    if (fates[row] != Fate::Discarded) rows.push_back(row);
  }
  errors.discarded_rows += fates.size() - rows.size();
  return rows;
}

}  // namespace

FactColumns::FactColumns(const star::Schema& source_schema, star::FactId fact)
    : schema(source_schema), layout(schema, fact), selection_(schema, schema.facts[fact].table) {
  const auto select = [&](const star::Item& item) {
    if (item.type == DataType::Null) {
      fail(ErrorKind::Unsupported, "The binary column '{}' cannot be a measure.", item.column);
    }
    places.push_back(selection_.add(item));
  };
  for (const auto& items : layout.keys) std::ranges::for_each(items, select);
  for (const auto& value : layout.values) select(value.item);
}

SourceQuery FactColumns::query(star::SourceId source, source::Table rows) const {
  source::Query query = selection_.query();
  query.dialect = schema.sources[source].dialect;
  if (rows.columns.empty()) rows.columns = std::move(query.tables.front().columns);
  query.tables.front() = std::move(rows);
  return {source, std::move(query), selection_.types()};
}

SourceQuery source_query(const star::Schema& schema, star::FactId fact, const star::Partition& partition) {
  return FactColumns(schema, fact).query(partition.source, partition.rows);
}

FactEncoder::FactEncoder(const data::Snapshot& snapshot, star::FactId fact)
    : layout_(snapshot.keys(fact)->layout()), encoders_(layout_.keys.size()) {
  parallel_for(encoders_.size(), [&](std::size_t, std::size_t column) {
    encoders_[column] = std::make_unique<KeyEncoder>(snapshot, fact, column);
  });
}

void FactEncoder::require_fit(const FactColumns& columns) const {
  if (columns.layout.measure_columns == layout_.measure_columns) return;
  fail(ErrorKind::Unsupported,
       "Measures and keys on the same source column are stored once, so bindings must give them the same column, and "
       "give different columns to the others.");
}

std::size_t FactEncoder::encode(const FactColumns& columns, const source::Batch& batch, KeyErrors& errors,
                                Scratch& scratch, SegmentBuilder& out) const {
  auto& [cleaned, codes, views, fates] = scratch;
  cleaned.resize(columns.places.size());
  codes.resize(encoders_.size());
  fates.clear();
  std::size_t input = 0;
  const auto raw = [&] { return batch.columns[columns.places[input]].view(); };
  for (std::size_t column = 0; column < encoders_.size(); ++column) {
    views.clear();
    for (const star::Item& item : columns.layout.keys[column]) {
      views.push_back(clean(raw(), item, cleaned[input]));
      ++input;
    }
    codes[column].resize(batch.rows);
    encoders_[column]->encode(columns.schema, columns.layout.keys[column], views, codes[column].data(), errors, fates);
  }
  views.clear();
  for (const auto& [item, presence] : columns.layout.values) {
    views.push_back(presence ? presence_of(raw(), cleaned[input]) : clean_measure(raw(), item, cleaned[input]));
    ++input;
  }
  errors.unknown_rows += std::ranges::count(fates, Fate::Unknown);
  if (!std::ranges::contains(fates, Fate::Discarded)) {
    out.add(batch.rows, codes, views);
    return batch.rows;
  }

  const std::vector<std::uint32_t> rows = kept_rows(fates, errors);
  for (auto& column : codes) {
    for (std::size_t i = 0; i < rows.size(); ++i) column[i] = column[rows[i]];
  }
  std::vector<Column> values;
  values.reserve(views.size());
  for (const ColumnView& view : views) values.push_back(data::gather(view, rows));
  out.add(rows.size(), codes, data::views_of(values));
  return rows.size();
}

void FactEncoder::put_keys(store::Transaction& transaction) const {
  parallel_for(encoders_.size(), [&](std::size_t, std::size_t column) { encoders_[column]->put(transaction); });
}

}  // namespace ck::process
