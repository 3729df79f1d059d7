#pragma once

// Finding the rows of one table that equal those of another.

#include "dax/tables.h"

namespace ck::dax {

/// Text beside another type is an error.
void check_comparable(const Vector& values, DataType type);
/// One after the other, in a type in which equal values are the same. They are checked likewise.
Vector comparable(const Vector& left, const Vector& right, int locale);

/// Rows have the same number exactly if they have the same values, as `==` sees them.
struct RowNumbers {
  Indices left;
  Indices right;
};
/// There is at least one column.
RowNumbers number_rows(std::span<const Vector> left, std::span<const Vector> right, const semantic::Reader& reader);

/// The rows of each set of a table, by their numbers.
class RowIndex {
 public:
  RowIndex(const Tables& tables, const Indices& numbers);

  /// In their order in the table.
  std::span<const std::uint32_t> find(std::uint32_t set, std::uint32_t number) const;

 private:
  Indices starts_;  ///< By number: where its rows begin in `rows_`. One more gives the end.
  Indices rows_;
  Indices ends_;  ///< Those of the sets.
};

/// Places in the order of their classes, and where each class ends among them.
struct Buckets {
  Indices places;
  Indices ends;
};
Buckets by_class(const Indices& class_of, std::size_t classes);

/// The set that each row is in. Null if there is only one.
SharedIndices sets_by_row(const Tables& tables);
/// Numbers the rows that are in the same set and have the same values. The classes of one set are consecutive.
semantic::LaneClasses group_in_sets(const Tables& tables, std::span<const Vector> columns,
                                    const semantic::Reader& reader);

}  // namespace ck::dax
