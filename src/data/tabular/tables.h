#pragma once

// The stored form of a tabular model. Partitions, loads and segments are those of a cube's facts. A column holds either
// its numbers or codes into a dictionary that the table's partitions share. Relationships are never stored: they follow
// from the dictionaries when first used, so no change of one table rewrites another.

#include <memory>
#include <optional>
#include <vector>

#include "base/memo.h"
#include "base/value.h"
#include "model/tabular/graph.h"

namespace ck::store {
class Transaction;
class Version;
}  // namespace ck::store

namespace ck::data {

class Dependencies;
class Derived;
class Partition;
class Remote;
class Table;
struct Ledger;
struct Standing;

/// How one column of a table is stored, for the storage rowsets.
struct ColumnStorage {
  struct Segment {
    std::size_t partition = 0;  ///< In `tabular::Table::partitions`.
    std::uint32_t rows = 0;
    int bits = 0;
    std::uint64_t bytes = 0;
  };
  bool is_coded = false;
  std::uint32_t dictionary_values = 0;  ///< The blank and dead values included.
  std::uint64_t dictionary_bytes = 0;
  std::vector<Segment> segments;
};

/// A tabular model's data at one version. Immutable, and safe for any number of threads.
class Tables {
 public:
  /// Tables that have not changed since `previous` are shared with it, along with all that was derived from them.
  Tables(std::shared_ptr<const tabular::Model> model, std::shared_ptr<const store::Version> version,
         const Tables* previous);
  /// The same tables for a query that also reads their sources.
  Tables(std::shared_ptr<const Tables> stored, const std::shared_ptr<const Remote>& remote);
  ~Tables();

  const tabular::Model& model() const { return *model_; }
  const std::shared_ptr<const tabular::Model>& shared_model() const { return model_; }
  const Table& table(tabular::TableId id) const { return *tables_[id]; }
  /// In the order of the model's. Null where one has no data. data/partition.h has their rows, loads and times.
  const std::vector<std::shared_ptr<const Partition>>& partitions(tabular::TableId id) const;
  std::uint64_t rows(tabular::TableId id) const;

  tabular::State state(tabular::TableId id, std::size_t index) const;
  tabular::State state(tabular::ColumnId column) const;
  tabular::State state(tabular::RelationshipId relationship) const;
  tabular::State state(tabular::TableId table, const tabular::Hierarchy& hierarchy) const;
  /// Of the column's attribute hierarchy.
  tabular::State hierarchy_state(tabular::ColumnId column) const;
  /// Why a calculated column, or a column of a calculated table, is in a state of error. Empty if it is not.
  std::string error(tabular::ColumnId column) const;
  /// Whether queries can read it. A row number stands for its table's rows.
  bool is_readable(tabular::ColumnId column) const;
  // These fail unless queries can use the object, and say what to do.
  void require(tabular::ColumnId column) const;
  void require(tabular::RelationshipId id) const;
  /// Whether the partition holds rows from another query or expression than the model now gives.
  bool is_rebound(tabular::TableId id, std::size_t index) const;
  /// When the table's rows, or anything calculated from them, last changed. Nothing if they never did.
  std::optional<DateTime> refreshed_at(tabular::TableId id) const;
  /// The latest of those.
  std::optional<DateTime> refreshed_at() const;

  ColumnStorage storage(tabular::ColumnId column) const;
  /// The rows of the relationship's many side that refer to the blank row. It may read all of their keys.
  std::uint64_t orphans(tabular::RelationshipId id) const;

  const Derived& derived() const { return *derived_; }
  const Dependencies& dependencies() const { return *dependencies_; }
  const Ledger& ledger() const { return *ledger_; }
  /// Of the calculated column or table that gives the column its values. Null if it is imported.
  const Standing* standing(tabular::ColumnId column) const;

 private:
  std::shared_ptr<const tabular::Model> model_;
  std::shared_ptr<const store::Version> version_;
  std::vector<std::shared_ptr<const Table>> tables_;
  std::shared_ptr<Derived> derived_;
  std::shared_ptr<const Dependencies> dependencies_;
  std::shared_ptr<const Ledger> ledger_;
  Memo<int, std::vector<Standing>> standings_;  ///< By column.
  Memo<tabular::RelationshipId, tabular::State> relationship_states_;
  struct Places;
  std::shared_ptr<const Places> places_;
  std::shared_ptr<const Tables> stored_;  ///< If set, it decides the states.
};

/// The last step of making a model, after `dax::analyze`: sets each column's `storage`.
void name_storage(tabular::Model& model);

/// Erases the data that a changed model no longer describes, and only that. `data::drop_outdated` calls it.
void drop_outdated(const tabular::Model& model, store::Transaction& transaction);

}  // namespace ck::data
