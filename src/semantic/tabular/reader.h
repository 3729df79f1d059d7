#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/column.h"
#include "base/events.h"
#include "base/settings.h"
#include "scan/tabular/request.h"
#include "semantic/tabular/context.h"

namespace ck::data {
class Domain;
}

namespace ck::scan {
class TableScanner;
}

namespace ck::semantic {

class CubeTables;
class RowSecurity;

/// A tabular model's data, as one query reads it. Each call costs one scan for all lanes, and one more for each
/// relationship that carries a filter from a many side. Data that needs a refresh is an `Unprocessed` error.
/// For one thread at a time; the scans use all cores.
class Reader {
 public:
  using Member = tabular::Member;

  /// Both outlive the reader. While a column is `calculating`, it and those that are calculated later are no part of
  /// the filter that a row becomes.
  Reader(const scan::TableScanner& scanner, const Job& job, std::optional<tabular::ColumnId> calculating = {});
  /// For the dimensions of a cube, which has no scanner of tables and needs no row security.
  Reader(const CubeTables& cube, const Job& job);

  /// From now on it reads only those rows, and has that model, whose ids are the scanner's. Both outlive it.
  void secure(const tabular::Model& shown, const RowSecurity& rows);

  const tabular::Model& model() const { return *model_; }
  const Settings& settings() const;
  const Job& job() const { return job_; }
  const scan::TableScanner& scanner() const { return *scanner_; }
  std::optional<tabular::ColumnId> calculating() const { return calculating_; }

  /// Each member's value, in the column's type. `kBlank` is null. Members that no row has any more are among them.
  /// A column of numbers gets its members when they are first needed, which reads all of it: `values_at` and
  /// `aggregate` do not need them.
  ColumnView values(tabular::ColumnId column) const;
  /// Null unless row security restricts the column's table. Then the blank and the members that visible rows have, in
  /// order. No expression may be evaluated for the others, since even its failure would tell of them.
  const std::vector<Member>* visible_members(tabular::ColumnId column) const;
  /// The visible member for each value, or `kNoMember`. The values are of the column's type; currency has four places.
  std::vector<Member> find(tabular::ColumnId column, const ColumnView& values) const;
  /// For each member, its place in the order of the values. The blank comes first.
  std::span<const std::uint32_t> ranks(tabular::ColumnId column) const;

  /// Rows are the members from 1 to this number of the table's row number.
  std::uint32_t row_count(tabular::TableId table) const;
  /// For choosing between ways to an answer: that number, or a large one if only a source knows it.
  std::uint32_t expected_rows(tabular::TableId table) const;
  /// Whether some row of another table refers to a key that this one lacks.
  bool has_blank_row(tabular::TableId table) const;
  /// What these rows have in a column of the table, or of one that `graph` leads to, which may be its row number.
  std::vector<Member> members_at(tabular::TableId table, std::span<const Member> rows, tabular::ColumnId column,
                                 const tabular::Graph& graph) const;
  Column values_at(tabular::TableId table, std::span<const Member> rows, tabular::ColumnId column,
                   const tabular::Graph& graph) const;
  /// The filter that context transition makes of one row for each lane: on all columns of its expanded table.
  Filter row_filter(tabular::TableId table, std::vector<Member> rows,
                    std::shared_ptr<const tabular::Graph> graph) const;

  struct Listing {
    tabular::TableId table;
    std::vector<tabular::ColumnId> columns;  ///< Of its expanded table. Its row number alone lists its rows.
    bool with_blank_row = false;
    /// Computed by the same scan and left in the cache, for an `aggregate` that is to follow with a lane for each
    /// tuple.
    std::vector<scan::Aggregate> along;
    /// If not null, and if all lanes are alike, it gets the totals of `along` for each tuple.
    std::vector<scan::Totals>* totals = nullptr;
  };
  /// For each lane, the distinct tuples of the rows that pass its filters. Sets have `ends`, and their tuples are in
  /// the order of their members.
  LaneSets list(const Listing& listing, const Context& context) const;

  /// For each aggregate, a total for each lane. That of no rows is absent, a count's too. A term's columns are of the
  /// expanded table.
  std::vector<scan::Totals> aggregate(tabular::TableId table, std::span<const scan::Aggregate> aggregates,
                                      const Context& context) const;

  /// Of a context's filters, those that can change what a table shows.
  std::vector<Filter> reaching(tabular::TableId table, const Context& context) const;

  /// Every scan goes through here, where row security is added.
  std::shared_ptr<const scan::Result> run(scan::TableRequest request) const;

 private:
  const data::Domain& domain(tabular::ColumnId column) const;
  /// The rows of the column's table that these rows refer to.
  std::vector<Member> rows_for(tabular::TableId table, std::span<const Member> rows, tabular::ColumnId column,
                               const tabular::Graph& graph) const;

  const scan::TableScanner* scanner_ = nullptr;
  const CubeTables* cube_ = nullptr;  ///< Set if the scanner is not.
  const Job& job_;
  std::optional<tabular::ColumnId> calculating_;
  const tabular::Model* model_;
  const RowSecurity* security_ = nullptr;
  mutable std::map<tabular::ColumnId, std::vector<Member>> visible_members_;
};

}  // namespace ck::semantic
