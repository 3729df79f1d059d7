#include "refresh/totals/total.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"

namespace ck::refresh {
namespace {

bool is_less(const ColumnView& values, std::size_t left, std::size_t right) {
  if (values.type == DataType::Double) return arithmetic::compare(values.doubles[left], values.doubles[right]) < 0;
  if (values.type == DataType::Decimal) return values.decimals[left] < values.decimals[right];
  return values.integers[left] < values.integers[right];
}

}  // namespace

Value exact_value(Int128 units, int scale, DataType type) {
  const auto narrow = static_cast<std::int64_t>(units);
  if (type == DataType::DateTime) return DateTime{narrow};
  return scale == 0 && narrow == units ? Value(narrow) : Value(Decimal{units, scale});
}

void Total::add(const ColumnView& values) {
  if (static_cast<std::size_t>(std::ranges::count(values.nulls, 1)) == values.size) return;
  if (function_ == Function::Sum) {
    add_sum(values);
  } else {
    add_extreme(values);
  }
}

void Total::add_extreme(const ColumnView& values) {
  std::size_t best = 0;
  while (values.is_null(best)) ++best;
  for (std::size_t row = best + 1; row < values.size; ++row) {
    const bool is_better = function_ == Function::Min ? is_less(values, row, best) : is_less(values, best, row);
    if (is_better && !values.is_null(row)) best = row;
  }
  add(values.type == DataType::Boolean ? Value(values.integers[best]) : values.value(best));
}

// The slot of a null holds zero.
void Total::add_sum(const ColumnView& values) {
  if (values.type == DataType::Double) {
    double sum = 0;
    for (const double term : values.doubles.first(values.size)) {
      sum += term;
      magnitude_ += std::abs(term);
    }
    return add(Value(sum));
  }
  Int128 sum = 0;
  if (values.type != DataType::Decimal) {
    for (const std::int64_t term : values.integers.first(values.size)) sum += term;
    return add(exact_value(sum, 0, DataType::Integer));
  }
  for (const Int128 term : values.decimals.first(values.size)) {
    Int128 next = 0;
    const bool overflows = __builtin_add_overflow(sum, term, &next);
    if (overflows) add(Value(Decimal{sum, values.scale}));
    sum = overflows ? term : next;
  }
  add(exact_value(sum, values.scale, DataType::Decimal));
}

void Total::add(const Value& value) {
  if (value.is_null()) return;
  if (function_ == Function::Sum) {
    value_ = arithmetic::add(value_, value);
    return;
  }
  const int order = arithmetic::compare(value, value_);
  if (value_.is_null() || (function_ == Function::Min ? order < 0 : order > 0)) value_ = value;
}

void Total::add(const Total& other) {
  add(other.value_);
  magnitude_ += other.magnitude_;
}

bool Total::agrees_with(const Value& other) const {
  if (is_same_total(value_, other)) return true;
  if (function_ != Function::Sum || value_.is_null() || other.is_null()) return false;
  if (value_.type() != DataType::Double && other.type() != DataType::Double) return false;
  const double own = arithmetic::to_double(value_);
  const double difference = std::abs(own - arithmetic::to_double(other));
  return std::isfinite(difference) && difference <= kTolerance * std::max(magnitude_, std::abs(own));
}

bool is_same_total(const Value& left, const Value& right) {
  return left.is_null() == right.is_null() && arithmetic::compare(left, right) == 0;
}

std::string total_text(const Value& total) {
  if (total.is_null()) return "empty";
  std::string text = to_text(total);
  if (!total.is_number()) return text;
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  for (auto end = std::min(text.find_first_not_of("0123456789", first), text.size()); end > first + 3;)
    text.insert(end -= 3, ",");
  return text;
}

}  // namespace ck::refresh
