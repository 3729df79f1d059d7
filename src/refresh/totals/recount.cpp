#include "refresh/totals/recount.h"

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "data/key_index.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "process/cleaning.h"
#include "process/declared_types.h"
#include "process/fact_encoder.h"
#include "process/tabular/source_queries.h"

namespace ck::refresh {
namespace {

using process::Fault;

process::SourceQuery view_query(const process::FactColumns& columns, star::FactId fact) {
  const star::Table& view = columns.schema.tables[columns.schema.facts[fact].table];
  return columns.query(view.source, view.definition);
}

std::vector<source::DeclaredColumn> source_columns(const tabular::Model& model, const Table& table) {
  return process::source_columns(model, process::loaded_columns(model, tabular::TableId(table.index)));
}

class FactRecounter final : public Recounter {
 public:
  FactRecounter(const data::Snapshot& snapshot, star::FactId fact, std::span<const Quantity> quantities)
      : columns_(snapshot.schema(), fact), query_(view_query(columns_, fact)), quantities_(quantities) {
    for (std::size_t column = 0; column < columns_.layout.keys.size(); ++column)
      linkers_.emplace_back(snapshot, fact, column);
  }

  void add(const source::Batch& batch, bool discards, Recount& recount) const override {
    process::require_declared_types(query_, batch);
    const data::Layout& layout = columns_.layout;
    const std::vector<std::uint32_t> kept = discards ? kept_rows(batch) : std::vector<std::uint32_t>();
    const std::size_t rows = discards ? kept.size() : batch.rows;
    recount.rows += rows;
    recount.discarded_rows += batch.rows - rows;
    const auto places = std::span(columns_.places).last(layout.values.size());
    Column cleaned;
    Column gathered;
    for (std::size_t q = 0; q < quantities_.size() && rows > 0; ++q) {
      const std::size_t value = quantities_[q].column - layout.keys.size();
      ColumnView raw = batch.columns[places[value]].view();
      if (rows < batch.rows) raw = (gathered = data::gather(raw, kept)).view();
      if (layout.values[value].presence) {
        recount.totals[q].add(Value(static_cast<std::int64_t>(rows - std::ranges::count(raw.nulls, 1))));
      } else {
        recount.totals[q].add(process::clean_measure(raw, layout.values[value].item, cleaned));
      }
    }
  }

 private:
  std::vector<std::uint32_t> kept_rows(const source::Batch& batch) const {
    std::vector<std::uint8_t> discarded(batch.rows);
    for (std::size_t column = 0, input = 0; column < linkers_.size(); ++column) {
      const data::Layout::KeyColumn& items = columns_.layout.keys[column];
      std::vector<Column> scratch(items.size());
      std::vector<ColumnView> keys;
      for (std::size_t i = 0; i < items.size(); ++i)
        keys.push_back(process::clean(batch.columns[columns_.places[input++]].view(), items[i], scratch[i]));
      if (!linkers_[column].reaches().empty()) mark_errors(linkers_[column], items, keys, discarded);
    }
    std::vector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (discarded[row] == 0) kept.push_back(row);
    }
    return kept;
  }

  /// As `process::KeyEncoder` judges keys, with each row as a code of its own so that no dictionary grows.
  static void mark_errors(const process::Linker& linker, std::span<const star::Item> items,
                          std::span<const ColumnView> keys, std::span<std::uint8_t> discarded) {
    const process::Linker::Reach& direct = linker.reaches().front();
    const auto ids = direct.dimension->ids(direct.link->granularity);
    data::Links links(linker.reaches().size());
    links.front() = direct.dimension->find_all(direct.link->granularity, keys);
    for (data::MemberId& member : links.front()) member = ids[member];
    linker.follow(links, 0);
    std::vector<std::uint16_t> flaws;
    linker.find_flaws(links, 0, flaws);
    for (std::size_t row = 0; row < discarded.size(); ++row) {
      const Fault fault = process::null_fault(items, keys, row);
      if (fault == Fault::None ? flaws[row] != 0 : fault != Fault::NullToUnknown) discarded[row] = 1;
    }
  }

  process::FactColumns columns_;
  process::SourceQuery query_;
  std::span<const Quantity> quantities_;
  std::deque<process::Linker> linkers_;  ///< By key column.
};

class TableRecounter final : public Recounter {
 public:
  TableRecounter(const data::Tables& tables, const Table& table, std::span<const Quantity> quantities) {
    const std::vector<source::DeclaredColumn> read = source_columns(tables.model(), table);
    for (const Quantity& quantity : quantities) {
      const tabular::ColumnId id(quantity.column);
      const tabular::Column& column = tables.model().columns[id];
      const auto place = std::ranges::find_if(read, [&](const source::DeclaredColumn& one) {
        return equals_ignoring_case(one.name, column.source_column);
      });
      check(place != read.end(), "a load reads each numeric source column");
      inputs_.push_back({static_cast<std::size_t>(place - read.begin()),
                         {.column = column.name, .type = column.type, .nulls = star::NullProcessing::Preserve},
                         tables.table(column.table).dictionary(id) != nullptr});
    }
  }

  void add(const source::Batch& batch, bool /*discards*/, Recount& recount) const override {
    recount.rows += batch.rows;
    Column cleaned;
    for (std::size_t q = 0; q < inputs_.size(); ++q) {
      const auto& [place, item, is_coded] = inputs_[q];
      const auto clean = is_coded ? process::clean : process::clean_measure;
      recount.totals[q].add(clean(batch.columns[place].view(), item, cleaned));
    }
  }

 private:
  struct Input {
    std::size_t place = 0;
    star::Item item;
    bool is_coded = false;
  };
  std::vector<Input> inputs_;  ///< By quantity.
};

}  // namespace

Recount::Recount(std::span<const Quantity> quantities) {
  for (const Quantity& quantity : quantities) totals.emplace_back(quantity.function);
}

void Recount::add(const Recount& other) {
  rows += other.rows;
  discarded_rows += other.discarded_rows;
  for (std::size_t q = 0; q < totals.size(); ++q) totals[q].add(other.totals[q]);
}

std::unique_ptr<Recounter> make_recounter(const Subject& subject, const Table& table,
                                          std::span<const Quantity> quantities) {
  const data::Snapshot& snapshot = *subject.snapshot();
  if (snapshot.tables()) return std::make_unique<TableRecounter>(*snapshot.tables(), table, quantities);
  return std::make_unique<FactRecounter>(snapshot, star::FactId(table.index), quantities);
}

std::vector<std::string> source_column_names(const model::Database& model, const Table& table) {
  std::vector<std::string> names;
  if (model.tabular) {
    for (const source::DeclaredColumn& column : source_columns(*model.tabular, table)) names.push_back(column.name);
    return names;
  }
  const star::FactId fact(table.index);
  const process::SourceQuery asked = view_query(process::FactColumns(model.schema, fact), fact);
  for (const source::ColumnRef& selected : asked.query.select) names.push_back(selected.column);
  return names;
}

}  // namespace ck::refresh
