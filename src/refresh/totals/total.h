#pragma once

#include "base/column.h"
#include "model/star.h"

namespace ck::refresh {

/// Two sums of doubles agree if they differ by no more than this part of the sum of their terms' sizes.
inline constexpr double kTolerance = 1e-9;

/// A date if that is the type, an integer if it is whole and fits one, and else a decimal.
Value exact_value(Int128 units, int scale, DataType type);

/// A sum, minimum or maximum of values in memory. It shares no code with the scanner, whose answers it judges.
class Total {
 public:
  using Function = star::Measure::Function;

  explicit Total(Function function) : function_(function) {}

  void add(const ColumnView& values);
  void add(const Value& value);
  void add(const Total& other);

  /// Null until a value that is not null is added.
  const Value& value() const { return value_; }
  /// Exactly, unless doubles were summed.
  bool agrees_with(const Value& other) const;

 private:
  void add_extreme(const ColumnView& values);
  void add_sum(const ColumnView& values);

  Function function_;
  Value value_;
  double magnitude_ = 0;  ///< The sum of the sizes of the terms that were doubles.
};

/// Whether two totals are the same number, or both null.
bool is_same_total(const Value& left, const Value& right);

/// `-1,234.5`, with all of its digits; `empty` for null.
std::string total_text(const Value& total);

}  // namespace ck::refresh
