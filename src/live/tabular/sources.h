#pragma once

#include "data/tabular/domain.h"
#include "live/question.h"
#include "model/model.h"
#include "scan/tabular/remote.h"

namespace ck::live {

/// The DirectQuery partitions of a tabular model, for one query. What it has learnt stays when the query begins again.
class TableSources final : public scan::TableRemote {
 public:
  /// As `dax::Program::term`.
  using Terms = std::function<std::optional<scan::Term>(tabular::ColumnId)>;

  /// All but the terms outlive `close`.
  TableSources(const model::Database& database, Terms terms, Connections& connections, const Job& job);
  ~TableSources() override;
  /// Lets go of the sources, which whatever a session has kept of the query would otherwise hold open.
  void close();

  std::shared_ptr<const data::Domain> domain(const data::Table& table, tabular::ColumnId column) const override;
  bool has_orphans(const data::Tables& tables, const tabular::Hop& hop) const override;
  scan::Result scan(const data::Tables& tables, const scan::TableRequest& request) const override;

  // For the planner.
  const Terms& terms() const { return terms_; }
  /// Of the table's DirectQuery partitions, or else of all, if they are dual. Empty if there are no such, or if they
  /// have a step that no source can do.
  std::span<const Rows> rows_of(tabular::TableId table) const;
  /// The column's place in those. Nothing unless it comes from the source.
  std::optional<std::size_t> place_of(tabular::ColumnId column) const;
  /// Of values that the source has for the column. One that has no member makes the query begin again.
  Codes members_of(const data::Table& table, tabular::ColumnId column, const ColumnView& raw) const;

 private:
  struct State;

  const State& state() const;
  std::optional<std::vector<Rows>> rows_of(const tabular::Partition& partition, tabular::TableId table) const;
  /// Fails with `data::Unread` if there are none.
  std::span<const Rows> required_rows(tabular::TableId table) const;

  const tabular::Model& model_;
  Terms terms_;
  std::unique_ptr<State> state_;
};

/// How a column's values are cleaned.
star::Item item_of(const tabular::Model& model, tabular::ColumnId column);

}  // namespace ck::live
