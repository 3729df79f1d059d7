#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/tabular/aggregation.h"
#include "data/tabular/assembly.h"
#include "process/moved_rows.h"
#include "process/workshop.h"

namespace ck::process {

/// Keys that have parted from the others of their group, as when customers move to another city.
struct Move {
  /// Of one grain. Its groups are numbered in the order of their stand-ins.
  struct Groups {
    std::vector<tabular::Member> stand_ins;
    std::vector<std::uint32_t> after;   ///< By key.
    std::vector<std::uint32_t> before;  ///< By key: where most of its old group are now. Empty if none has moved.
  };

  /// `regrouped` lists the grains in which keys have moved.
  Move(const data::Tables& before, const data::Tables& now, const data::AggregationShape& aggregation,
       std::span<const std::size_t> regrouped);

  const data::AggregationShape* shape;
  std::vector<Groups> groups;                       ///< By grain. Empty for one that has its own values.
  std::vector<std::vector<tabular::Member>> moved;  ///< By grain.
};

/// Brings aggregations up to date from the rows of the keys that moved. Safe for any number of threads.
class TableAmender {
 public:
  TableAmender(const Workshop& workshop, const data::Tables& tables, std::vector<const Move*> moves);

  /// Drops those of the partition's aggregations that it cannot amend, because too many rows have moved, or a sum is
  /// rounded or has blanks.
  void amend(data::Partition& partition, std::span<const data::Table::Part> rows) const;

 private:
  std::size_t place_of(tabular::ColumnId column, data::Assembly::Form form) const;
  std::optional<SumTable> amended(const Move& move, const data::Aggregation& built,
                                  std::span<const store::Segment> segments, const MovedRows& moved) const;

  const Workshop& workshop_;
  const data::Tables& tables_;
  std::vector<const Move*> moves_;
  std::vector<data::Assembly::Want> wants_;  ///< The columns of the rows that any of the aggregations has.
  std::vector<CodeFilter> filters_;
};

}  // namespace ck::process
