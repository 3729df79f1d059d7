#pragma once

// The ranges to which a condition limits columns, by which sources skip files.

#include <optional>
#include <vector>

#include "sql/tree.h"

namespace ck::sql {

/// What a condition asks of one column.
struct Limits {
  const Expression* subject = nullptr;
  Range range;
};

/// Of a comparison with literals, or of several on one column that must all hold.
std::optional<Limits> limits_of(const Expression& condition);
/// What lies between the alternatives of an `OR`, if they all limit one column or ask whether it is null.
std::vector<Limits> holes_in(const Expression& condition);
/// A derived table that only filters and computes its rows passes a limit on to the table that the column is from.
void note_range(Source& source, Range range);

}  // namespace ck::sql
