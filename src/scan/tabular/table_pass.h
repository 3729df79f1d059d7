#pragma once

#include <deque>
#include <memory>
#include <span>

#include "data/tabular/assembly.h"
#include "data/tabular/tables.h"
#include "scan/formula.h"
#include "scan/pass.h"
#include "scan/tabular/request.h"

namespace ck::scan {

/// Puts together a `Pass` over the rows of a tabular table, or over those of one of its aggregations.
class TablePass {
 public:
  using Form = data::Assembly::Form;

  TablePass(const data::Tables& tables, tabular::TableId table);

  void keep(std::span<const Reach> columns, std::span<const tabular::Member> tuples);
  void group_by(const TableRequest::Grouping& grouping);
  /// By what the map makes of a column's members; with none, by those themselves.
  void group_by(tabular::ColumnId column, std::shared_ptr<const data::Runs> map);
  void count_rows();
  void count_distinct(tabular::ColumnId column);
  void add(star::Measure::Function function, DataType type, Formula formula);

  Formula formula_of(const Term& term);
  /// Null where the column is blank, whatever its type.
  Formula presence_of(const Reach& column);
  Formula stored(tabular::ColumnId column, Form form);

  Result run(std::span<const data::Table::Part> parts, bool with_blank_row, const Job& job);
  /// After `run`: those that pruning left.
  std::uint64_t rows_read() const { return rows_read_; }

 private:
  std::size_t place_of(tabular::ColumnId column, Form form);
  const data::Runs* map_of(const Reach& column);
  Formula looked_up(const Reach& reach, bool presence_only);
  Result list_rows(const Job& job) const;

  const data::Tables& tables_;
  const data::Table& table_;
  std::vector<data::Assembly::Want> wants_;
  std::vector<std::shared_ptr<const data::Runs>> maps_;
  std::deque<Formula> formulas_;
  Pass pass_;
  bool groups_by_row_ = false;
  std::uint64_t rows_read_ = 0;
};

/// From the members of the table's own column to those that are grouped by. Null if they are the same.
std::shared_ptr<const data::Runs> map_for(const data::Tables& tables, const TableRequest::Grouping& grouping);

/// The table's own column from which a reach starts.
inline tabular::ColumnId start_of(const Reach& reach) {
  return reach.path.empty() ? reach.column : reach.path.front().from;
}

}  // namespace ck::scan
