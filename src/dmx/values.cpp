#include "dmx/values.h"

#include <numeric>

#include "base/arithmetic.h"
#include "base/date_functions.h"
#include "base/polling.h"

namespace ck::dmx {
namespace {

bool is_text(const Value& value) { return value.type() == DataType::Text; }

int compare_numbers(const Value& left, const Value& right) {
  if (left.type() != DataType::DateTime || right.type() != DataType::DateTime) return arithmetic::compare(left, right);
  return arithmetic::compare(Value(left.date_time().microseconds), Value(right.date_time().microseconds));
}

int compare_with_text(const Value& other, const Value& text, const Collation& collation) {
  std::optional<Value> read = coerce(text, other.is_number() ? DataType::Decimal : other.type());
  if (other.type() == DataType::Double || (!read && other.is_number())) read = coerce(text, DataType::Double);
  return read && !read->is_null() ? compare_numbers(other, *read) : collation.compare(to_text(other), text.text());
}

/// Texts are sort keys by now.
int compare_keys(const Value& left, const Value& right) {
  const auto rank = [](const Value& value) { return value.is_null() ? 0 : is_text(value) ? 2 : 1; };
  if (rank(left) != rank(right) || left.is_null()) return rank(left) - rank(right);
  return is_text(left) ? left.text().compare(right.text()) : compare_numbers(left, right);
}

}  // namespace

std::optional<Value> coerce(const Value& value, DataType type) {
  std::optional<Value> converted = try_convert(value, type);
  if (converted || type != DataType::DateTime || !is_text(value)) return converted;
  return vba::parse_date(value.text());
}

std::optional<bool> truth_of(const Value& value) {
  if (value.type() == DataType::Boolean) return value.boolean();
  const Value truth = convert(value, DataType::Boolean);
  return truth.is_null() ? std::nullopt : std::optional(truth.boolean());
}

int compare_values(const Value& left, const Value& right, const Collation& collation) {
  if (is_text(left) && is_text(right)) return collation.compare(left.text(), right.text());
  if (is_text(left)) return -compare_with_text(right, left, collation);
  return is_text(right) ? compare_with_text(left, right, collation) : compare_numbers(left, right);
}

bool equal_values(const Value& left, const Value& right, const Collation& collation) {
  if (is_text(left) && is_text(right)) return collation.equal(left.text(), right.text());
  return compare_values(left, right, collation) == 0;
}

std::string key_of(const Value& value, const Collation& collation) {
  return is_text(value) ? collation.fold(value.text()) : to_text(value);
}

std::vector<std::size_t> sorted_order(std::vector<Value> keys, const std::vector<bool>& descending,
                                      const Collation& collation) {
  for (Value& key : keys) {
    pace();
    if (is_text(key)) key = collation.sort_key(key.text());
  }
  const std::size_t width = descending.size();
  std::vector<std::size_t> order(keys.size() / width);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
    pace();
    for (std::size_t i = 0; i < width; ++i) {
      const int sign = compare_keys(keys[left * width + i], keys[right * width + i]);
      if (sign != 0) return descending[i] ? sign > 0 : sign < 0;
    }
    return false;
  });
  return order;
}

}  // namespace ck::dmx
