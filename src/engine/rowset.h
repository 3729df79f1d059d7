#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace ck::engine {

/// A table of results: a schema rowset, a flattened query or a plan.
struct Rowset {
  /// What clients are told that a column holds. The numeric types of XML Schema all take `DataType::Integer`.
  enum class Type : std::uint8_t {
    String,
    Boolean,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    Double,
    Decimal,
    DateTime,
    Uuid,     ///< Text.
    Variant,  ///< Each cell has a type of its own.
    Xml,      ///< Text that is one well-formed element. It is sent as markup.
    List,     ///< An integer, the position of the cell's items in `lists`.
    Table,    ///< Likewise, of rows that have the `nested` columns.
  };
  struct Column {
    std::string name;  ///< Any text.
    Type type = Type::String;
    /// Of a list: the names of each item's text fields. With none, an item is one text and the column repeats.
    std::vector<std::string> fields;
    std::vector<Column> nested;
  };
  using Row = std::vector<Value>;

  std::vector<Column> columns;
  std::vector<Row> rows;  ///< Each has a value per column, which may be null.
  std::vector<std::vector<Row>> lists;

  /// The position of the column with this name. Fails if there is none.
  std::size_t column(std::string_view name) const;
  const Value& at(std::size_t row, std::string_view name) const { return rows.at(row)[column(name)]; }
};

}  // namespace ck::engine
