#pragma once

// The answers to a query. Plain data, with no pointer into the cube.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace ck::mdx {

struct CellSet {
  /// One that DIMENSION PROPERTIES asked for, beyond the five that every member has.
  struct MemberProperty {
    std::string name;                ///< `PARENT_UNIQUE_NAME` or `Color`, which names the XML element.
    std::string unique_name;         ///< `[Product].[Categories].[PARENT_UNIQUE_NAME]`
    DataType type = DataType::Text;  ///< `Null` if it varies.
  };
  struct Member {
    std::string unique_name;
    std::string caption;
    std::string level_name;  ///< The level's unique name.
    int level_number = 0;
    std::vector<Value> properties;  ///< By `Hierarchy::properties`; null where the member lacks one.
  };
  /// One hierarchy's part of every tuple of an axis.
  struct Hierarchy {
    static constexpr std::uint32_t kDrilledDown = 0x10000;
    static constexpr std::uint32_t kSameParentAsPrevious = 0x20000;

    std::string unique_name;
    std::vector<MemberProperty> properties;
    std::vector<Member> members;              ///< The distinct ones.
    std::vector<std::uint32_t> positions;     ///< By tuple: which of `members`.
    std::vector<std::uint32_t> display_info;  ///< By tuple: the child count in the low 16 bits, and the flags above.

    const Member& at(std::size_t tuple) const { return members[positions[tuple]]; }
  };
  struct Axis {
    std::vector<Hierarchy> hierarchies;
    std::size_t size = 0;  ///< Of tuples.
  };
  /// One property of every cell in `ordinals`. A null value is left out of the XML.
  struct CellProperty {
    std::string name;                      ///< `VALUE`, `FORMATTED_VALUE`... `CELL_ORDINAL` has no values.
    std::vector<Value> values;             ///< By cell; or the distinct ones, if there are `positions`.
    std::vector<std::uint32_t> positions;  ///< By cell: which of `values`.

    const Value& at(std::size_t cell) const { return values[positions.empty() ? cell : positions[cell]]; }
  };

  std::string cube;
  /// Of its database. Clients drop what they have cached when these move.
  std::optional<DateTime> data_updated_at;
  std::optional<DateTime> schema_updated_at;
  std::vector<Axis> axes;
  Axis slicer;  ///< Every hierarchy that is on no axis.
  /// The cells that have a value, an error or a formatted value, ascending. Axis 0 varies fastest.
  std::vector<std::uint64_t> ordinals;
  std::vector<CellProperty> cell_properties;    ///< Those asked for, in that order.
  std::map<std::uint64_t, std::string> errors;  ///< The messages of the cells that failed, by ordinal.

  /// That property of the cell with this ordinal; null if the cell is empty or the property was not asked for.
  Value cell(std::uint64_t ordinal, std::string_view property = "VALUE") const;
};

/// A query's answer as a table: a column for each level on the rows, and one for each tuple on the columns.
struct FlatResult {
  struct Column {
    std::string name;
    DataType type = DataType::Null;  ///< `Null` if each value has a type of its own.
  };
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
};

}  // namespace ck::mdx
