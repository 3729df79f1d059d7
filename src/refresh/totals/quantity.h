#pragma once

// The totals of a partition, beside its number of rows.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/events.h"
#include "refresh/subject.h"

namespace ck::refresh {

/// A measure of a cube that is stored in a column, or the sum of a tabular table's numeric source column.
struct Quantity {
  using Function = star::Measure::Function;

  std::string id;  ///< The same in every version.
  std::string name;
  Function function = Function::Sum;  ///< Never `Count`: a count of values is the sum of a column of ones.
  DataType type = DataType::Integer;
  std::size_t column = 0;  ///< In the `data::Layout`, or a `tabular::ColumnId`.
};

/// Keys are left out: nobody adds them up.
std::vector<Quantity> quantities_of(const Subject& subject, const Table& table);

/// Counted in the segments, not taken from what the loads reported.
std::uint64_t stored_rows(const Part& part);
/// From the rows of a processed partition, never from an aggregation. It is exact unless they hold doubles, and null if
/// they hold no value or lack the column.
Value stored_total(const Subject& subject, const Part& part, const Quantity& quantity, const Job& job);

}  // namespace ck::refresh
