#pragma once

// Which objects of a model an expression or a query uses itself, leaving aside what those use.

#include <optional>
#include <string_view>
#include <vector>

#include "dax/query.h"

namespace ck::dax {

struct Usage {
  enum class Kind : std::uint8_t { Table, Column, Measure, Relationship };
  Kind kind = Kind::Table;
  std::size_t id = 0;     ///< In the model's list of that kind.
  bool is_named = false;  ///< Otherwise the text reads it without its name, as `RELATED` does a key.
};

/// Where an expression stands.
struct Site {
  std::optional<tabular::TableId> table;
  bool has_row = false;  ///< It is evaluated for each row of that table.
};

/// An expression that is wrong uses what its names stand for, and one that does not parse uses nothing.
std::vector<Usage> usage_in_model(const Program& program, std::string_view expression, Site site);
/// A query or a lone expression, which must be right. Its parameters need no values.
std::vector<Usage> usage_in_query(const Program& program, std::string_view text);

}  // namespace ck::dax
