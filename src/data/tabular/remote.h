#pragma once

#include <memory>

#include "model/tabular/graph.h"

namespace ck::data {

class Domain;
class Table;
class Tables;

/// What one query learns from their sources of tables with DirectQuery partitions. Safe for any number of threads.
class Remote {
 public:
  virtual ~Remote() = default;

  /// The stored domain, then the other values that the source has.
  virtual std::shared_ptr<const Domain> domain(const Table& table, tabular::ColumnId column) const = 0;
  /// Whether the hop leads a row of the source to the blank row.
  virtual bool has_orphans(const Tables& tables, const tabular::Hop& hop) const = 0;
};

}  // namespace ck::data
