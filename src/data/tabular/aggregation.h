#pragma once

// An aggregation of a tabular table is a smaller table with some of the same columns, then sums and a count of rows.
// In place of a related column it holds the foreign key, set to one key that stands for all whose related columns are
// the same. So it is filtered and grouped exactly as the rows are, and stays right while those keys stay alike.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "data/runs.h"
#include "data/tabular/entries.h"
#include "model/tabular/graph.h"

namespace ck::data {

class Tables;

struct AggregationShape {
  struct Related {
    tabular::Path path;
    tabular::ColumnId column;
  };
  struct Grain {
    tabular::ColumnId column;
    std::vector<Related> related;  ///< Those that it stands for. With none it has its own values.
  };

  std::string name;
  tabular::TableId table;
  std::uint64_t checksum = 0;
  std::vector<Grain> grains;
  std::vector<tabular::ColumnId> sums;

  /// With no parts. Its one grain holds the checksum, and `key_columns` what `Piece::columns` would.
  Aggregation empty(const tabular::Model& model) const;
  /// What the ledger must say of it. Nothing while a column or relationship that it needs is not ready.
  std::optional<Ledger::Record> record(const Tables& tables) const;
  bool is_current(const Tables& tables) const;
};

std::vector<AggregationShape> shapes_of(const tabular::Model& model, tabular::TableId table);
std::uint64_t checksum_of(const Aggregation& built);
/// Null if the partition lacks it.
const Aggregation* find_built(const Partition& partition, const AggregationShape& shape);

/// For each key of a grain that has related columns, the key that stands for it.
std::shared_ptr<const Runs> stand_ins(const Tables& tables, const AggregationShape& shape, std::size_t grain);
/// For each member of `fine`, the member of `coarse` that all its keys have, as far as both go. Nothing if some have
/// several.
std::optional<std::vector<tabular::Member>> determined(const Runs& fine, const Runs& coarse);

}  // namespace ck::data
