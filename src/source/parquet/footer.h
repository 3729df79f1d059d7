#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "source/folder.h"
#include "sql/tree.h"

namespace ck::source::parquet {

/// What a Parquet file says about itself, as far as choosing files and dividing work needs it. DuckDB can tell the
/// same, but takes longer over that than over the rows of a small file.
struct Footer {
  /// Limits, both included, in the units of `sql::Range`.
  struct Extent {
    std::int64_t low = INT64_MIN;
    std::int64_t high = INT64_MAX;
    bool may_have_nulls = true;
  };

  /// Whether the statistics allow a row of the group to be within the range of that column.
  bool allows(std::size_t group, std::string_view column, const sql::Range& range) const;

  File file;
  std::string layout;  ///< Files with the same bytes here have the same columns.
  std::size_t columns = 0;
  std::vector<std::int64_t> group_rows;
  std::vector<std::string> ordered;  ///< The columns of whole numbers, dates and timestamps.
  std::vector<Extent> extents;       ///< For each row group, of each ordered column.
};

/// Fails, naming the file, if it is gone, cut short or damaged.
std::shared_ptr<const Footer> read_footer(const std::string& path);

/// The footer of each file. One that this process has read before is kept while the file's stamp stays the same.
std::vector<std::shared_ptr<const Footer>> footers(std::span<const File> files, const Job& job);

}  // namespace ck::source::parquet
