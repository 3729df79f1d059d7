#include "source/m/table/key_numbers.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "source/m/table/steps.h"

namespace ck::m {
namespace {

/// Numbers are equal whatever their form.
std::optional<std::int64_t> whole_number(const Value& value) {
  if (value.number_form() == DataType::Integer) return value.integer();
  if (!value.is(Kind::Number)) return std::nullopt;
  if (value.number_form() == DataType::Decimal) {
    const Decimal exact = value.scalar().decimal();
    const Int128 whole = exact.units / power_of_ten(exact.scale);
    if (whole * power_of_ten(exact.scale) != exact.units || whole != static_cast<std::int64_t>(whole))
      return std::nullopt;
    return static_cast<std::int64_t>(whole);
  }
  const double real = value.number();
  return std::trunc(real) == real && std::abs(real) < 0x1p63 ? std::optional(static_cast<std::int64_t>(real))
                                                             : std::nullopt;
}

template <typename Map, typename Key>
std::uint32_t number_in(Map& map, const Key& key, std::uint32_t& count) {
  const auto [entry, added] = map.try_emplace(key, count);
  if (added && ++count == UINT32_MAX) fail(ErrorKind::Limit, "A table has more than {} distinct keys.", count - 1);
  return entry->second;
}

/// By distinct value: its place in their order, which those that tie share.
std::vector<std::uint32_t> ranks_of(const Cells& distinct) {
  std::vector<std::uint32_t> ranks(distinct.size());
  const Column* column = distinct.column();
  if (column != nullptr && column->type == DataType::Integer) {
    const ColumnView view = column->view();
    std::vector<std::pair<std::int64_t, std::uint32_t>> order;
    for (std::uint32_t i = 0; i < ranks.size(); ++i) {
      if (!view.is_null(i)) order.emplace_back(view.integers[i], i);
    }
    std::ranges::sort(order);
    for (std::uint32_t rank = 0; const auto& entry : order) ranks[entry.second] = ++rank;
    return ranks;
  }
  std::vector<std::pair<Value, std::uint32_t>> order;
  order.reserve(ranks.size());
  for (std::uint32_t i = 0; i < ranks.size(); ++i) order.emplace_back(distinct.at(i), i);
  std::ranges::stable_sort(order, [](const auto& left, const auto& right) {
    checkpoint();
    return compare(left.first, right.first) < 0;
  });
  for (std::size_t i = 1; i < order.size(); ++i) {
    ranks[order[i].second] = ranks[order[i - 1].second] + (compare(order[i - 1].first, order[i].first) < 0 ? 1 : 0);
  }
  return ranks;
}

}  // namespace

struct KeyNumbers::Level {
  std::uint32_t number_of(const Cells& cells, const ColumnView* view, std::size_t row) {
    if (view != nullptr && !view->is_null(row)) {
      if (view->type == DataType::Integer) return number_in(integers, view->integers[row], values);
      if (view->type == DataType::Text) return number_in(texts, view->text(row), values);
    }
    const Value value = cells.at(row);
    if (value.is(Kind::Text)) return number_in(texts, value.text(), values);
    if (const auto whole = whole_number(value)) return number_in(integers, *whole, values);
    return number_in(others, value, values);
  }

  // The column's own values.
  absl::flat_hash_map<std::int64_t, std::uint32_t> integers;
  absl::flat_hash_map<std::string, std::uint32_t> texts;
  KeyMap<std::uint32_t> others;
  std::uint32_t values = 0;
  // The number by the columns before, and that of the value.
  absl::flat_hash_map<std::uint64_t, std::uint32_t> pairs;
  std::uint32_t rows = 0;
};

KeyNumbers::KeyNumbers() = default;
KeyNumbers::KeyNumbers(const KeyNumbers& other) = default;
KeyNumbers::~KeyNumbers() = default;

std::vector<std::uint32_t> KeyNumbers::add(const Chunk& keys) {
  std::vector<std::uint32_t> numbers(keys.rows);
  if (keys.rows == 0) return numbers;
  levels_.resize(keys.columns.size());
  size_ = 1;
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    Level& level = levels_[i];
    const Cells& cells = keys.columns[i];
    const ColumnView view = cells.column() != nullptr ? cells.column()->view() : ColumnView();
    for (std::size_t row = 0; row < keys.rows; ++row) {
      if (row % kChunkRows == 0) checkpoint();
      const std::uint32_t own = level.number_of(cells, cells.column() != nullptr ? &view : nullptr, row);
      numbers[row] = i == 0 ? own : number_in(level.pairs, std::uint64_t{numbers[row]} << 32 | own, level.rows);
    }
    size_ = i == 0 ? level.values : level.rows;
  }
  return numbers;
}

std::vector<std::size_t> first_rows(std::span<const std::uint32_t> numbers) {
  std::vector<std::size_t> firsts;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (numbers[row] == firsts.size()) firsts.push_back(row);
  }
  return firsts;
}

void sort_rows(std::vector<std::size_t>& rows, const Cells& cells, bool descending) {
  std::vector<std::uint32_t> places = KeyNumbers().add({cells.size(), {cells}});
  const std::vector<std::uint32_t> ranks = ranks_of(cells.pick(first_rows(places)));
  std::vector<std::size_t> starts(ranks.size() + 2);
  for (std::uint32_t& place : places) {
    place = descending ? static_cast<std::uint32_t>(ranks.size()) - ranks[place] : ranks[place];
    ++starts[place + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::size_t> sorted(rows.size());
  for (const std::size_t row : rows) sorted[starts[places[row]]++] = row;
  rows = std::move(sorted);
}

}  // namespace ck::m
