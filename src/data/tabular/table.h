#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "data/partition.h"
#include "data/tabular/domain.h"

namespace ck::data {

class Assembly;
class Coding;
class Remote;

/// One column of a stored table.
struct Place {
  const store::Table* table = nullptr;
  std::size_t column = 0;
};
std::optional<Place> place_of(const Piece& piece, std::uint64_t storage);

/// The rows of a tabular table, which are numbered from 1 through its partitions, loads and pieces. It knows nothing of
/// states: a column that is asked for must be in every piece. Immutable, and safe for any number of threads.
class Table : public std::enable_shared_from_this<Table> {
 public:
  using Partitions = std::vector<std::shared_ptr<const Partition>>;
  using Dictionaries = std::map<std::uint64_t, std::shared_ptr<const Domain>>;  ///< By storage.
  struct Part {
    const Piece* piece = nullptr;
    Member first_row = 1;
    std::uint64_t serial = 0;  ///< Of its load. Compaction moves older rows into a newer load.
  };

  /// `previous` is an earlier version of the table, or null.
  Table(std::shared_ptr<const tabular::Model> model, tabular::TableId id, Partitions partitions,
        Dictionaries dictionaries, const Table* previous);
  /// The same table for a query that also reads its source. What needs all of its rows throws `Unread`.
  Table(std::shared_ptr<const Table> stored, std::shared_ptr<const Remote> remote);
  ~Table();

  const tabular::Model& model() const { return *model_; }
  tabular::TableId id() const { return id_; }
  const tabular::Table& definition() const { return model_->tables[id_]; }
  const Partitions& partitions() const { return partitions_; }
  const Dictionaries& dictionaries() const { return dictionaries_; }
  std::span<const Part> parts() const { return parts_; }
  std::uint32_t rows() const { return rows_; }
  /// Of the partitions that are to be stored, how many have no data.
  std::size_t unloaded() const { return unloaded_; }
  /// Whether it has more rows than these, in a source.
  bool is_remote() const { return is_remote_; }
  /// Null unless a query reads those.
  const Remote* remote() const { return remote_.get(); }
  void require_rows() const;
  /// Equal while the table holds the same loads, in whatever partitions and order.
  std::uint64_t stamp() const { return stamp_; }
  std::uint64_t newest_load() const { return newest_load_; }

  /// How many of the parts lack the column.
  std::size_t parts_without(tabular::ColumnId column) const;
  /// Null if the column holds its numbers themselves.
  std::shared_ptr<const Domain> dictionary(tabular::ColumnId column) const;
  /// The dictionary, or else that of the column's `coding`. A row number has none.
  std::shared_ptr<const Domain> domain(tabular::ColumnId column) const;
  /// Without the values that only the source has.
  std::shared_ptr<const Domain> stored_domain(tabular::ColumnId column) const;
  std::uint32_t member_count(tabular::ColumnId column) const;
  /// Of a column that holds numbers.
  const Coding& coding(tabular::ColumnId column) const;

  /// The members that some row has, in order.
  std::span<const Member> live_members(tabular::ColumnId column) const;
  /// By row, from the blank row on. For tables on a one side.
  std::span<const Member> all_members(tabular::ColumnId column) const;
  /// A member of one column whose rows differ in the other. Nothing if the first determines the second.
  std::optional<Member> contradiction(tabular::ColumnId column, tabular::ColumnId other) const;
  // The rows may be in any order, and include the blank row.
  std::vector<Member> members_at(tabular::ColumnId column, std::span<const Member> rows) const;
  Column values_at(tabular::ColumnId column, std::span<const Member> rows) const;

 private:
  /// The column alone, after the blank row.
  const Assembly& assembled(tabular::ColumnId column, bool as_members) const;

  std::shared_ptr<const tabular::Model> model_;
  tabular::TableId id_;
  Partitions partitions_;
  Dictionaries dictionaries_;
  std::vector<Part> parts_;
  std::uint32_t rows_ = 0;
  std::size_t unloaded_ = 0;
  bool is_remote_ = false;
  std::shared_ptr<const Table> stored_;  ///< Set with the next.
  std::shared_ptr<const Remote> remote_;
  std::uint64_t stamp_ = 0;
  std::uint64_t newest_load_ = 0;

  Memo<std::uint64_t, std::size_t> parts_without_;
  Memo<std::uint64_t, std::shared_ptr<const Coding>> codings_;
  mutable std::mutex mutex_;
  /// By storage: this table's, or else those of an earlier version, on which this one's are built.
  mutable std::map<std::uint64_t, std::shared_ptr<const Coding>> latest_codings_;
  Memo<std::pair<tabular::ColumnId, bool>, std::unique_ptr<Assembly>> assemblies_;
  Memo<tabular::ColumnId, std::vector<Member>> live_members_;
  Memo<tabular::ColumnId, std::vector<Member>> all_members_;
};

}  // namespace ck::data
