#pragma once

#include <memory>
#include <string>
#include <vector>

#include "source/folder.h"
#include "sql/tree.h"

namespace ck::source {

namespace parquet {
struct Footer;
}

/// Rows of a table, as what stands for them in a `FROM` clause.
struct Part {
  std::string relation;
  std::vector<std::shared_ptr<const parquet::Footer>> files;  ///< That it reads, as they were when it was made.
  bool cut = false;                                           ///< Whether other parts read the rest of its file.
  std::vector<File> origins;   ///< The files that alone decide its rows. Empty if they are not known.
  bool is_as_stored = false;   ///< Whether its files have exactly the table's columns and types.
  std::int64_t first_row = 0;  ///< Of a file that is cut. Both are where row groups begin.
  std::int64_t end_row = INT64_MAX;
};

/// A table of DuckDB that can be read in parallel. Rows outside any of the ranges may be left out.
class DividedTable : public sql::Table {
 public:
  virtual Part whole(std::span<const sql::Range> ranges) const = 0;
  /// The same rows, as one or more disjoint parts.
  virtual std::vector<Part> parts(std::span<const sql::Range> ranges) const = 0;

  std::string scan(std::span<const sql::Range> ranges) const final { return whole(ranges).relation; }
};

/// About how many rows make a part of a large table.
inline constexpr std::int64_t kPartRows = 1'000'000;

/// The conditions for the parts of a table that begin at the given rows, or none if it is not cut. `row_number` is
/// DuckDB's implicit column for them.
std::vector<std::string> row_filters(const sql::Table& table, std::string_view row_number,
                                     std::span<const std::int64_t> firsts);

/// Drops the columns that a file lacks, so that using one is an error that names the file.
void keep_columns_of(const std::string& file, const std::vector<std::string>& names, sql::Table& table);

}  // namespace ck::source
