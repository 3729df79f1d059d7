#include "dax/functions/table/matching.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace ck::dax {
namespace {

bool has_values(const Vector& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values.is_blank(i)) return true;
  }
  return false;
}

}  // namespace

void check_comparable(const Vector& values, DataType type) {
  if (values.type() == DataType::Null || (values.type() == DataType::Text) == (type == DataType::Text)) return;
  if (!has_values(values)) return;
  fail(ErrorKind::Invalid, "Values of the types {} and {} cannot be compared. Convert one with VALUE or FORMAT.",
       to_string(type), to_string(values.type()));
}

Vector comparable(const Vector& left, const Vector& right, int locale) {
  const DataType one = left.type(), other = right.type();
  if (one == other || one == DataType::Null || other == DataType::Null || !has_values(left) || !has_values(right))
    return concatenate(std::array{left, right});
  check_comparable(right, one);
  return concatenate(std::array{converted(left, DataType::Double, locale), converted(right, DataType::Double, locale)});
}

RowNumbers number_rows(std::span<const Vector> left, std::span<const Vector> right, const semantic::Reader& reader) {
  std::vector<Vector> both;
  for (std::size_t i = 0; i < left.size(); ++i) both.push_back(comparable(left[i], right[i], reader.model().locale));
  Indices numbers = group(both, both[0].size(), reader).class_of;
  RowNumbers result{.right = Indices(numbers.begin() + left[0].size(), numbers.end())};
  numbers.resize(left[0].size());
  result.left = std::move(numbers);
  return result;
}

Buckets by_class(const Indices& class_of, std::size_t classes) {
  Buckets result{Indices(class_of.size()), Indices(classes)};
  for (const std::uint32_t number : class_of) ++result.ends[number];
  // Each entry starts as its class's beginning, and is moved to its end by the filling.
  std::uint32_t total = 0;
  for (std::uint32_t& end : result.ends) total += std::exchange(end, total);
  for (std::uint32_t place = 0; place < class_of.size(); ++place) result.places[result.ends[class_of[place]]++] = place;
  return result;
}

RowIndex::RowIndex(const Tables& tables, const Indices& numbers) : ends_(tables.ends) {
  Buckets buckets = by_class(numbers, numbers.empty() ? 0 : std::ranges::max(numbers) + std::size_t{1});
  rows_ = std::move(buckets.places);
  starts_ = std::move(buckets.ends);
  starts_.insert(starts_.begin(), 0);
}

std::span<const std::uint32_t> RowIndex::find(std::uint32_t set, std::uint32_t number) const {
  if (number >= starts_.size() - 1) return {};
  const auto end = rows_.begin() + starts_[number + 1];
  const auto first = std::lower_bound(rows_.begin() + starts_[number], end, set == 0 ? 0 : ends_[set - 1]);
  return {first, std::lower_bound(first, end, ends_[set])};
}

SharedIndices sets_by_row(const Tables& tables) {
  if (tables.sets() == 1) return nullptr;
  Indices sets;
  for (std::uint32_t set = 0; set < tables.sets(); ++set) sets.resize(tables.end(set), set);
  return share(std::move(sets));
}

semantic::LaneClasses group_in_sets(const Tables& tables, std::span<const Vector> columns,
                                    const semantic::Reader& reader) {
  semantic::LaneClasses by_values = group(columns, tables.rows(), reader);
  if (tables.sets() == 1) return by_values;
  return group(std::array{sets_by_row(tables), share(std::move(by_values.class_of))}, tables.rows());
}

}  // namespace ck::dax
