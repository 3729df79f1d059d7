#include "data/key_index.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "data/string_table.h"

namespace ck::data {
namespace {

static_assert(KeyIndex::kMissing == StringTable::kMissing);

constexpr std::uint32_t kMaxKeys = 0xF000'0000;
/// Hash tables outgrow the cache, so their memory is asked for this many rows early.
constexpr std::uint32_t kAhead = 32;

/// A key that fits in one word: a single column that is neither text nor decimal.
bool is_word(std::span<const ColumnView> columns) {
  return columns.size() == 1 && columns[0].type != DataType::Text && columns[0].type != DataType::Decimal;
}

std::int64_t word_at(const ColumnView& column, std::size_t row) {
  if (column.type != DataType::Double) return column.integers[row];
  const double number = column.doubles[row];
  return std::bit_cast<std::int64_t>(std::isnan(number) ? NAN : number + 0.0);  // Adding 0 turns -0 into 0.
}

template <typename T>
void append_bytes(const T& object, std::string& out) {
  out.append(reinterpret_cast<const char*>(&object), sizeof(T));
}

}  // namespace

/// Whole numbers that lie close together, as warehouse keys usually do, index an array. Other single
/// words go to one hash table, and longer keys, as bytes, to another.
struct KeyIndex::State {
  std::vector<Collation> collations;
  std::uint32_t size = 0;
  std::uint32_t null_number = kMissing;
  std::int64_t low = INT64_MAX;  ///< Of all whole numbers so far.
  std::int64_t high = INT64_MIN;
  std::uint64_t direct_base = 0;
  std::vector<std::uint32_t> direct;
  absl::flat_hash_map<std::int64_t, std::uint32_t> words;
  StringTable strings;

  /// Before the column is added, makes the array hold all whole numbers, unless they are too far apart.
  void size_direct(const ColumnView& column) {
    if (column.type == DataType::Double) return;
    for (std::size_t row = 0; row < column.size; ++row) {
      if (column.is_null(row)) continue;
      low = std::min(low, column.integers[row]);
      high = std::max(high, column.integers[row]);
    }
    const std::uint64_t spread = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    if (low > high || spread > std::max<std::uint64_t>(1 << 19, 8 * (size + column.size))) return;
    if (low - direct_base < direct.size() && high - direct_base < direct.size()) return;
    const std::uint64_t room = direct.empty() ? 0 : spread / 4;
    const std::uint64_t base = low - room;
    std::vector<std::uint32_t> wider(spread + 1 + 2 * room, kMissing);
    for (std::size_t place = 0; place < direct.size(); ++place) {
      if (direct[place] != kMissing) wider[direct_base + place - base] = direct[place];
    }
    for (const auto [word, number] : words) wider[word - base] = number;
    words = {};
    direct = std::move(wider);
    direct_base = base;
  }

  std::uint32_t& word_slot(const ColumnView& column, std::size_t row) {
    if (column.is_null(row)) return null_number;
    const std::int64_t word = word_at(column, row);
    const std::uint64_t place = word - direct_base;
    return place < direct.size() ? direct[place] : words.try_emplace(word, kMissing).first->second;
  }

  std::uint32_t find_word(const ColumnView& column, std::size_t row) const {
    if (column.is_null(row)) return null_number;
    const std::int64_t word = word_at(column, row);
    if (word - direct_base < direct.size()) return direct[word - direct_base];
    const auto found = words.find(word);
    return found == words.end() ? kMissing : found->second;
  }

  /// The path of nearly every fact row.
  void find_direct(std::span<const std::int64_t> keys, std::uint32_t* __restrict numbers) const {
    const std::uint32_t* table = direct.data();
    const std::uint64_t count = direct.size();
    const std::uint64_t base = direct_base;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::uint64_t place = keys[i] - base;
      numbers[i] = place < count ? table[place] : kMissing;
    }
  }

  /// Calls `number_of` with each row's key as bytes, and its hash. Folding text is slow, and most text columns repeat a
  /// few values, so a row that is spelt like a recent one takes that row's number, for as long as that pays.
  template <typename NumberOf>
  void for_each_string(std::span<const ColumnView> columns, std::uint32_t* numbers, NumberOf number_of) const {
    constexpr std::uint32_t kTrial = 256;
    const ColumnView& first = columns.front();
    const bool is_text = columns.size() == 1 && first.type == DataType::Text && first.nulls.empty();
    std::vector<std::uint32_t> recent(is_text && first.size > kTrial ? 1 << 12 : 0);
    std::uint32_t repeats = 0;
    std::array<std::string, kAhead> keys;
    std::array<std::uint32_t, kAhead> hashes{};
    std::array<std::uint32_t, kAhead> twins{};
    for (std::uint32_t start = 0; start < first.size; start += kAhead) {
      const std::uint32_t count = std::min<std::size_t>(kAhead, first.size - start);
      const bool remembers = !recent.empty() && start <= kTrial + 64 * std::size_t{repeats};
      for (std::uint32_t i = 0, row = start; i < count; ++i, ++row) {
        twins[i] = remembers ? std::exchange(recent[absl::HashOf(first.text(row)) & (recent.size() - 1)], row) : row;
        if (twins[i] < row && first.text(twins[i]) == first.text(row)) {
          ++repeats;
          continue;
        }
        twins[i] = row;
        encode(columns, row, keys[i]);
      }
      for (std::uint32_t i = 0; i < count; ++i) {
        if (twins[i] == start + i) strings.prefetch(hashes[i] = static_cast<std::uint32_t>(absl::HashOf(keys[i])));
      }
      for (std::uint32_t i = 0, row = start; i < count; ++i, ++row) {
        numbers[row] = twins[i] < row ? numbers[twins[i]] : number_of(keys[i], hashes[i]);
      }
    }
  }

  void encode(std::span<const ColumnView> columns, std::size_t row, std::string& out) const {
    out.clear();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const ColumnView& column = columns[i];
      if (column.is_null(row)) {
        out += '\xFE';
      } else if (column.type == DataType::Text) {
        collations[i].fold(column.text(row), out);
      } else if (column.type == DataType::Decimal) {
        append_bytes(column.decimals[row], out += '=');
      } else {
        append_bytes(word_at(column, row), out += '=');
      }
      out += '\xFF';  // Neither this byte nor the one for null occurs in UTF-8.
    }
  }
};

KeyIndex::KeyIndex(std::span<const star::Item> items) : state_(std::make_unique<State>()) {
  for (const star::Item& item : items) state_->collations.push_back(item.collation);
}

KeyIndex::KeyIndex(KeyIndex&&) noexcept = default;
KeyIndex& KeyIndex::operator=(KeyIndex&&) noexcept = default;
KeyIndex::~KeyIndex() = default;

std::uint32_t KeyIndex::size() const { return state_->size; }

void KeyIndex::add(std::span<const ColumnView> columns, std::uint32_t* numbers) {
  State& state = *state_;
  const std::size_t rows = columns.front().size;
  if (rows > kMaxKeys - state.size) fail(ErrorKind::Limit, "An attribute or key has over {} values.", kMaxKeys);
  const auto number_of = [&](std::uint32_t& slot) { return slot == kMissing ? slot = state.size++ : slot; };
  if (is_word(columns)) {
    state.size_direct(columns[0]);
    for (std::size_t row = 0; row < rows; ++row) numbers[row] = number_of(state.word_slot(columns[0], row));
    return;
  }
  state.for_each_string(columns, numbers, [&](std::string_view key, std::uint32_t hash) {
    const std::uint32_t number = state.strings.add(key, hash);
    state.size = state.strings.size();
    return number;
  });
}

bool KeyIndex::find(std::span<const ColumnView> columns, std::uint32_t* numbers) const {
  const State& state = *state_;
  const ColumnView& first = columns.front();
  if (!is_word(columns)) {
    state.for_each_string(columns, numbers,
                          [&](std::string_view key, std::uint32_t hash) { return state.strings.find(key, hash); });
  } else if (first.type != DataType::Double && first.nulls.empty() && state.words.empty()) {
    state.find_direct(first.integers, numbers);
  } else {
    for (std::size_t row = 0; row < first.size; ++row) {
      if (!state.words.empty() && row + kAhead < first.size) state.words.prefetch(word_at(first, row + kAhead));
      numbers[row] = state.find_word(first, row);
    }
  }
  std::uint32_t missing = 0;
  for (std::size_t row = 0; row < first.size; ++row) missing |= numbers[row] == kMissing ? 1 : 0;
  return missing == 0;
}

KeyIndex KeyIndex::of(std::span<const star::Item> items, std::span<const ColumnView> columns) {
  KeyIndex index(items);
  std::vector<std::uint32_t> numbers(columns.front().size);
  if (!is_word(columns)) index.state_->strings.reserve(numbers.size());
  index.add(columns, numbers.data());
  check(index.size() == numbers.size(), "stored keys differ from each other");
  return index;
}

std::vector<ColumnView> views_of(std::span<const Column> columns) {
  std::vector<ColumnView> views;
  views.reserve(columns.size());
  for (const Column& column : columns) views.push_back(column.view());
  return views;
}

Column gather(const ColumnView& column, std::span<const std::uint32_t> rows) {
  Column out{column.type, column.scale};
  const auto pick = [&](const auto& from, auto& to) {
    if (from.empty()) return;
    to.resize(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) to[i] = from[rows[i]];
  };
  if (column.type == DataType::Text) {
    // Neighbouring rows are copied together.
    out.integers.resize(rows.size());
    if (rows.size() == column.size) out.bytes.reserve(column.bytes.size());
    const auto start_of = [&](std::size_t row) { return row == 0 ? 0 : column.integers[row - 1]; };
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      const std::int64_t start = start_of(rows[first]);
      const std::int64_t shift = static_cast<std::int64_t>(out.bytes.size()) - start;
      for (; end < rows.size() && rows[end] == rows[first] + (end - first); ++end) {
        out.integers[end] = column.integers[rows[end]] + shift;
      }
      out.bytes += column.bytes.substr(start, column.integers[rows[end - 1]] - start);
    }
  } else {
    pick(column.integers, out.integers);
    pick(column.doubles, out.doubles);
    pick(column.decimals, out.decimals);
  }
  pick(column.nulls, out.nulls);
  return out;
}

std::string display_text(const Value& value) {
  if (value.type() == DataType::Boolean) return value.boolean() ? "True" : "False";
  std::string text = to_text(value);
  if (value.type() == DataType::DateTime) {
    const std::size_t time = text.find('T');
    if (text.ends_with("T00:00:00")) return text.substr(0, time);
    text[time] = ' ';
  }
  return text;
}

}  // namespace ck::data
