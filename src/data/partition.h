#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/entries.h"
#include "data/snapshot.h"
#include "store/table.h"

namespace ck::store {
struct Entry;
}

namespace ck::data {

/// An attribute, as the fact table reaches it.
struct Grain {
  std::size_t link = 0;  ///< In `star::Fact::links`.
  star::AttributeId attribute;
  auto operator<=>(const Grain&) const = default;
};

/// In order, so that aggregations with the same attributes have the same grains.
std::vector<Grain> grains_of(const star::Fact& fact, const star::Aggregation& aggregation);

/// A built aggregation. Its columns are the member ids of each grain, then the codes of each key column, then one for
/// each measure of the fact table, in which a count is a number to be summed and a distinct count is constant.
/// data/tabular/aggregation.h has the form that a tabular table gives it.
struct Aggregation {
  /// An append adds a part, so a group may have a row in each.
  struct Part {
    store::Table table;
    std::uint64_t rows = 0;
  };

  std::string name;
  std::vector<Grain> grains;
  std::vector<std::size_t> key_columns;  ///< Those of the distinct counts that it can answer.
  std::vector<Part> parts;

  std::uint64_t rows() const;
};

/// A bitmap index of one piece.
struct Index {
  Grain grain;
  std::shared_ptr<const store::File> file;
  std::size_t block = 0;
};

/// A calculated column of one piece, cut into the same segments.
struct Calculated {
  std::uint64_t column = 0;  ///< As in `Piece::columns`.
  store::Table table;
};

/// Fact rows, in the columns of the fact table's `Layout`; or rows of a tabular table.
struct Piece {
  store::Table table;
  std::uint64_t rows = 0;
  std::vector<Index> indexes;  ///< Of `Partition::indexed`, those that rule out enough rows to be worth their space.
  std::vector<std::uint64_t> columns;  ///< In a tabular table: the `tabular::Column::storage` of each in `table`.
  std::vector<Calculated> calculated;
};

/// One reading of the source whose rows are in a partition.
struct Load {
  /// Where its rows came from. Only `Own` rows are sure to come back when the partition is reloaded.
  enum class Origin : std::uint8_t { Own, Overridden, Merged };
  /// Why loading the same source rows now would end otherwise: the error configuration judged them by other members.
  enum class Doubt : std::uint8_t { None, MemberDeleted, RowsDiscarded };

  std::string query;  ///< Or the table's name.
  Report report;
  /// Of its rows. While it is absent, `pieces` holds exactly those rows; compaction sets it before it moves any.
  std::optional<std::uint64_t> hash;
  std::vector<Piece> pieces;
  std::uint64_t serial = 0;  ///< In a tabular model: higher than that of any earlier load.
  Origin origin = Origin::Own;
  Doubt doubt = Doubt::None;
  std::string bookmark;  ///< What a refresh policy noted of the source: a watermark, or a polled value.
};

std::vector<store::Segment> segments_of(std::span<const Load> loads);

class Partition {
 public:
  Partition() = default;
  explicit Partition(const store::Entry& entry, bool tabular = false);
  store::Entry to_entry() const;

  /// Of all loads together.
  Report report() const;
  std::uint64_t rows() const;
  /// Null if it is not built.
  const Aggregation* aggregation(std::span<const Grain> grains) const;

  bool is_tabular = false;
  Signature signature;
  DateTime processed_at;
  std::vector<Load> loads;
  std::vector<Aggregation> aggregations;
  std::vector<Grain> indexed;  ///< The attributes whose bitmap indexes are built, in order.
};

}  // namespace ck::data
