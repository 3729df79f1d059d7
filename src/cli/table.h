#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/value.h"

namespace ck::engine {
struct Rowset;
}
namespace ck::mdx {
struct CellSet;
}

namespace ck::cli {

enum class Format : std::uint8_t { Table, Csv, Json };

struct Table {
  struct Column {
    std::vector<std::string> title;  ///< Its lines. CSV and JSON join them.
    bool right_aligned = false;
  };
  std::vector<Column> columns;
  std::vector<std::vector<Value>> rows;
};

Table table_of(const engine::Rowset& rowset);
/// A pivot grid: axis 0 across and the other axes down. For people it has formatted values and indented members.
Table pivot_of(const mdx::CellSet& cells, Format format);

void print(const Table& table, Format format);
/// For a table that grows: only the rows, in CSV or as one JSON object to a line.
void print_lines(const Table& table, Format format);

}  // namespace ck::cli
