#pragma once

// Most loads take some columns of Parquet files as they are, within limits. Decoding those here spares DuckDB's
// planning of a small load, and its copies of a large one. DuckDB takes over at anything else, so it alone reports
// damage.

#include "source/tables.h"

namespace ck::source::parquet {

/// Columns of one table, and the rows of it in which some lie within ranges.
struct Selection {
  /// Null unless that is all that the bound query asks with its first `count` items.
  static std::shared_ptr<const Selection> of(const sql::Query& query, std::size_t count);

  std::shared_ptr<const sql::Table> table;
  std::vector<std::size_t> columns;
  std::vector<sql::Range> ranges;
};

/// The same rows in the same order as `by_sql`, which runs `sql` on the part.
std::unique_ptr<Stream> read_directly(std::shared_ptr<const Selection> selection, const Part& part, std::string sql,
                                      std::unique_ptr<Stream> by_sql, const Job& job);

}  // namespace ck::source::parquet
