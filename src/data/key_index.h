#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>

#include "base/column.h"
#include "model/star.h"

namespace ck::data {

/// Numbers distinct keys from 0, in the order in which they are first seen. A key is a row of one or more columns,
/// always of the same types; text compares under its item's collation, and null is a value like any other.
class KeyIndex {
 public:
  static constexpr std::uint32_t kMissing = 0xFFFF'FFFF;

  explicit KeyIndex(std::span<const star::Item> items);
  KeyIndex(KeyIndex&&) noexcept;
  KeyIndex& operator=(KeyIndex&&) noexcept;
  ~KeyIndex();

  std::uint32_t size() const;
  /// Writes each row's number, adding the keys that are new.
  void add(std::span<const ColumnView> columns, std::uint32_t* numbers);
  /// Writes each row's number or `kMissing`, and tells whether all were found. Safe for several threads.
  bool find(std::span<const ColumnView> columns, std::uint32_t* numbers) const;

  /// An index of keys that are known to differ, so that each one's number is its row.
  static KeyIndex of(std::span<const star::Item> items, std::span<const ColumnView> columns);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::vector<ColumnView> views_of(std::span<const Column> columns);
/// The listed rows of a column, in that order.
Column gather(const ColumnView& column, std::span<const std::uint32_t> rows);

/// Whether two values of one type are the same to the last bit, whatever a collation would say.
inline bool identical(const ColumnView& left, std::size_t a, const ColumnView& right, std::size_t b) {
  if (left.is_null(a) != right.is_null(b)) return false;
  switch (left.type) {
    case DataType::Text: return left.text(a) == right.text(b);
    case DataType::Decimal: return left.scale == right.scale && left.decimals[a] == right.decimals[b];
    case DataType::Double:
      return std::bit_cast<std::uint64_t>(left.doubles[a]) == std::bit_cast<std::uint64_t>(right.doubles[b]);
    default: return left.integers[a] == right.integers[b];
  }
}

/// A key or value as members and messages show it.
std::string display_text(const Value& value);

}  // namespace ck::data
