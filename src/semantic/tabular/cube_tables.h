#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/events.h"
#include "base/memo.h"
#include "scan/tabular/request.h"
#include "semantic/tabular/cube_shape.h"

namespace ck::data {
class Domain;
}

namespace ck::semantic {

/// The rows and values of a cube's dimensions, in the terms of its shape. A row is a visible member of the key
/// attribute, and the blank row is a hidden unknown member. Each column is built when it is first read, from the
/// visible members alone. Safe for any number of threads.
class CubeTables {
 public:
  using Member = tabular::Member;

  /// Names are in the language `locale`.
  CubeTables(CubeShape shape, int locale);
  ~CubeTables();

  const CubeShape& shape() const { return shape_; }
  const tabular::Model& model() const { return shape_.model; }

  // These fail for a table of measures, which has no rows.
  std::uint32_t row_count(tabular::TableId table) const;
  /// Whether the unknown member is hidden and yet has facts. It never has where a role restricts the dimension.
  bool has_blank_row(tabular::TableId table, const Job& job) const;
  /// Its only aggregates count rows or distinct values.
  std::shared_ptr<const scan::Result> run(const scan::TableRequest& request, const Job& job) const;

  const data::Domain& domain(tabular::ColumnId column) const;
  /// The rows are of the column's table, and may include the blank one.
  std::vector<Member> members_at(tabular::ColumnId column, std::span<const Member> rows) const;
  /// By member of the grain's ordinal column. `kNoNode` for an unknown member that the caller cannot name.
  std::span<const Node> nodes(std::uint32_t grain) const;

 private:
  struct TableRows;
  struct GrainRows;
  struct Coding;
  struct Combinations;

  const Dimension& dimension_of(tabular::TableId table) const;
  const TableRows& rows_of(tabular::TableId table) const;
  const GrainRows& rows_of_grain(std::uint32_t grain) const;
  const Coding& coding(tabular::ColumnId column) const;
  std::shared_ptr<const Combinations> combinations(const scan::TableRequest& request) const;

  CubeShape shape_;
  int locale_;
  Memo<tabular::TableId, TableRows> table_rows_;
  Memo<tabular::TableId, bool> blank_rows_;
  Memo<std::uint32_t, GrainRows> grain_rows_;
  Memo<tabular::ColumnId, Coding> codings_;
  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<const Combinations>> combinations_;  ///< The last used first.
};

}  // namespace ck::semantic
