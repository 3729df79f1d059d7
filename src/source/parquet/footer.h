#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "source/folder.h"
#include "sql/tree.h"

namespace ck::source::parquet {

/// A column that holds values, as opposed to other columns.
struct Leaf {
  enum class Physical : std::uint8_t { Boolean, Int32, Int64, Int96, Float, Double, Bytes, FixedBytes };
  enum class Meaning : std::uint8_t { None, Ordered, Decimal, Text, Other };

  Physical physical = Physical::Boolean;
  Meaning meaning = Meaning::None;  ///< `Other` for one inside another column.
  bool is_optional = false;
  bool is_unsigned = false;
  std::int64_t length = 0;          ///< Of fixed bytes.
  std::int64_t nanoseconds = 1000;  ///< In one unit of a date or timestamp. Whole numbers count as microseconds.
};

/// The pages of one leaf in one row group.
struct Chunk {
  std::int64_t codec = -1;  ///< Negative if they are in another file.
  std::int64_t offset = 0;
  std::int64_t size = 0;
};

/// Where a file's values lie.
struct Contents {
  std::vector<Leaf> leaves;
  std::vector<std::size_t> first_leaves;  ///< Of each column of the table.
  std::vector<Chunk> chunks;              ///< For each row group, of each leaf.
};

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
/// Of the file that is open. Throws `Thrift::Damaged` for a damaged one.
Footer read_footer(const Descriptor& in, const std::string& path, Contents& contents);

/// The footer of each file. One that this process has read before is kept while the file's stamp stays the same.
std::vector<std::shared_ptr<const Footer>> footers(std::span<const File> files, const Job& job);

}  // namespace ck::source::parquet
