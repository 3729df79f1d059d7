#include "source/parquet/values.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/date.h"
#include "base/utf8.h"
#include "source/database/values.h"

namespace ck::source::parquet {
namespace {

using Physical = Leaf::Physical;
using Meaning = Leaf::Meaning;

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Fails for a column whose values DuckDB would change, or might.
std::size_t bits_of(const Leaf& leaf, const sql::Type& type) {
  using enum sql::Type::Kind;
  const bool is_decimal = leaf.meaning == Meaning::Decimal && (type.is(Money) || type.is(Decimal));
  const bool is_whole = type.is(Integer) && leaf.nanoseconds == 1000 && !leaf.is_unsigned;
  const bool is_moment = (type.is(Date) || type.is(DateTime)) && leaf.nanoseconds >= 1000;
  const bool is_bare = leaf.meaning == Meaning::None;
  switch (leaf.physical) {
    case Physical::Boolean: return require_usual(is_bare && type.is(Bit)), 1;
    case Physical::Int32:
    case Physical::Int64:
      require_usual(is_decimal || (leaf.meaning == Meaning::Ordered && (is_whole || is_moment)));
      return leaf.physical == Physical::Int32 ? 32 : 64;
    case Physical::Float: return require_usual(is_bare && type.is(Real)), 32;
    case Physical::Double: return require_usual(is_bare && type.is(Float)), 64;
    case Physical::Bytes: return require_usual(leaf.meaning == Meaning::Text && type.is(Text)), 0;
    case Physical::FixedBytes:
      require_usual(is_decimal && leaf.length > 0 && leaf.length <= 16);
      return 8 * leaf.length;
    default: throw Declined();
  }
}

template <typename To, typename Read>
void append_each(std::vector<To>& slots, std::size_t count, Read read) {
  slots.resize(slots.size() + count);
  To* __restrict out = slots.data() + slots.size() - count;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) out[i] = read(i);
}

template <typename From, typename To, typename Places>
void append_numbers(const char* bytes, Places places, std::size_t count, std::vector<To>& slots) {
  append_each(slots, count, [=](std::size_t i) { return load<From>(bytes + sizeof(From) * places[i]); });
}

Int128 big_endian(std::string_view bytes) {
  Int128 units = bytes.front() < 0 ? -1 : 0;
  for (const char byte : bytes) units = units << 8 | static_cast<std::uint8_t>(byte);
  return units;
}

void to_microseconds(std::span<std::int64_t> moments, std::int64_t unit) {
  static const std::int64_t first = from_civil({1, 1, 1})->microseconds;
  static const std::int64_t end = from_civil({9999, 12, 31})->microseconds + kMicrosecondsPerDay;
  for (std::int64_t& moment : moments)
    require_usual(!__builtin_mul_overflow(moment, unit, &moment) && moment >= first && moment < end);
}

bool is_ascii(std::string_view text) {
  std::uint8_t all = 0;
  for (const char byte : text) all |= static_cast<std::uint8_t>(byte);
  return all < 0x80;
}

/// Moves the values from `first` on to the rows that are present.
template <typename T>
void spread(std::vector<T>& slots, std::size_t first, std::span<const std::uint32_t> present, bool are_ends) {
  std::size_t next = slots.size();
  slots.resize(first + present.size());
  for (std::size_t row = present.size(); row-- > 0;) {
    slots[first + row] = next > 0 && (are_ends || present[row] != 0) ? slots[next - 1] : T{};
    next -= present[row];
  }
}

void add_nulls(std::size_t first, std::span<const std::uint32_t> present, Column& column) {
  if (column.type == DataType::Double) {
    spread(column.doubles, first, present, false);
  } else if (column.type == DataType::Decimal) {
    spread(column.decimals, first, present, false);
  } else {
    spread(column.integers, first, present, column.type == DataType::Text);
  }
  column.nulls.resize(first);
  append_each(column.nulls, present.size(), [=](std::size_t row) { return present[row] ^ 1; });
}

}  // namespace

Runs::Runs(std::string_view bytes, std::size_t width) : rest_(bytes), width_(width) { require_usual(width <= 32); }

void Runs::begin_run() {
  std::uint64_t head = 0;
  for (int shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    require_usual(!rest_.empty() && shift < 35);
    byte = static_cast<std::uint8_t>(rest_.front());
    head |= std::uint64_t{byte & 0x7FU} << shift;
    rest_.remove_prefix(1);
  }
  const bool is_packed = head % 2 == 1;
  const std::size_t size = is_packed ? head / 2 * width_ : (width_ + 7) / 8;
  require_usual(size <= rest_.size());
  left_ = is_packed ? head / 2 * 8 : head / 2;
  packed_ = is_packed ? rest_.data() : nullptr;
  bit_ = 0;
  repeated_ = 0;
  if (!is_packed) std::memcpy(&repeated_, rest_.data(), size);
  require_usual(std::uint64_t{repeated_} >> width_ == 0);
  rest_.remove_prefix(size);
}

void Runs::read(std::size_t count, std::uint32_t* __restrict out) {
  const std::size_t width = width_;
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
  for (std::size_t taken = 0; count > 0; count -= taken, out += taken, left_ -= taken) {
    while (left_ == 0) begin_run();
    taken = std::min(count, left_);
    if (packed_ == nullptr) {
      std::fill_n(out, taken, repeated_);
      continue;
    }
    const auto word_at = [packed = packed_](std::size_t bit) {
      return load<std::uint64_t>(packed + bit / 8) >> bit % 8;
    };
    std::size_t bit = bit_;
    std::size_t i = 0;
    for (; width <= 14 && i + 4 <= taken; i += 4, bit += 4 * width) {
      std::uint64_t word = word_at(bit);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k, word >>= width) out[i + k] = word & mask;
    }
    for (; i < taken; ++i, bit += width) out[i] = word_at(bit) & mask;
    bit_ = bit;
  }
}

bool Runs::skip(std::size_t count, std::uint32_t number) {
  while (left_ == 0) begin_run();
  if (packed_ != nullptr || repeated_ != number || left_ < count) return false;
  left_ -= count;
  return true;
}

Values::Values(const Leaf& leaf, const sql::Type& type, Buffer& scratch)
    : leaf_(leaf),
      type_(arrival_type(type)),
      scale_(type_ == DataType::Decimal ? type.scale : 0),
      bits_(bits_of(leaf, type)),
      scratch_(&scratch),
      places_(kBatchRows),
      present_(kBatchRows) {}

void Values::begin(const Descriptor& file, const Chunk& chunk) {
  pages_.emplace(file, leaf_, chunk);
  page_.count = 0;
  dictionary_.size = 0;
}

void Values::fill(Pool& pool, std::string_view bytes, std::size_t most) const {
  pool.bytes = bytes.data();
  if (bits_ > 0) {
    pool.size = std::min(most, 8 * bytes.size() / bits_);
    return;
  }
  pool.texts.clear();
  const bool is_plain = is_ascii(bytes);
  while (pool.texts.size() < most && bytes.size() >= sizeof(std::uint32_t)) {
    const std::size_t length = load<std::uint32_t>(&bytes.front());
    bytes.remove_prefix(sizeof(std::uint32_t));
    require_usual(length <= bytes.size());
    const std::string_view text = pool.texts.emplace_back(bytes.data(), length);
    require_usual(is_plain || is_ascii(text) || valid_utf8(text) == text);
    bytes.remove_prefix(length);
  }
  pool.size = pool.texts.size();
}

void Values::turn_page() {
  page_ = pages_.value().next(dictionary_bytes_, page_bytes_, *scratch_);
  if (page_.is_dictionary) {
    require_usual(page_.encoding == Page::Encoding::Plain);
    return fill(dictionary_, page_.values, std::exchange(page_.count, 0));
  }
  levels_ = {page_.levels, 1};
  if (page_.encoding == Page::Encoding::Plain) {
    next_plain_ = 0;
    fill(plain_, page_.values, page_.count);
  } else if (page_.encoding == Page::Encoding::Dictionary) {
    require_usual(!page_.values.empty());
    indexes_ = {page_.values.substr(1), static_cast<std::uint8_t>(page_.values.front())};
  } else {
    // Booleans are their own places among the bits of a 2.
    require_usual(leaf_.physical == Physical::Boolean && page_.values.size() >= sizeof(std::uint32_t));
    indexes_ = {page_.values.substr(sizeof(std::uint32_t)), 1};
    fill(plain_, "\2", 2);
  }
}

template <typename Places>
void Values::append(const Pool& pool, Places places, std::size_t count, Column& out) const {
  const char* bytes = pool.bytes;
  if (type_ == DataType::Text) {
    std::size_t end = out.bytes.size();
    std::size_t at = end;
    append_each(out.integers, count, [&](std::size_t i) { return end += pool.texts[places[i]].size(); });
    constexpr std::size_t kShort = 32;
    out.bytes.resize(end + kShort);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view text = pool.texts[places[i]];
      char* to = out.bytes.data() + std::exchange(at, at + text.size());
      const char* from = std::to_address(text.begin());
      text.size() <= kShort ? std::memcpy(to, from, kShort) : std::memcpy(to, from, text.size());
    }
    out.bytes.resize(end);
  } else if (type_ == DataType::Boolean) {
    append_each(out.integers, count, [=](std::size_t i) { return bytes[places[i] / 8] >> places[i] % 8 & 1; });
  } else if (leaf_.physical == Physical::FixedBytes) {
    const std::size_t size = bits_ / 8;
    append_each(out.decimals, count, [=](std::size_t i) { return big_endian({bytes + size * places[i], size}); });
  } else if (type_ == DataType::Double) {
    bits_ == 32 ? append_numbers<float>(bytes, places, count, out.doubles)
                : append_numbers<double>(bytes, places, count, out.doubles);
  } else if (type_ == DataType::Decimal) {
    bits_ == 32 ? append_numbers<std::int32_t>(bytes, places, count, out.decimals)
                : append_numbers<std::int64_t>(bytes, places, count, out.decimals);
  } else {
    bits_ == 32 ? append_numbers<std::int32_t>(bytes, places, count, out.integers)
                : append_numbers<std::int64_t>(bytes, places, count, out.integers);
    if (type_ == DataType::DateTime) to_microseconds(std::span(out.integers).last(count), leaf_.nanoseconds / 1000);
  }
}

void Values::read(std::size_t count, const std::vector<std::uint32_t>* listed, Column& out) {
  out.reset(type_, scale_);
  std::span<const std::uint32_t> wanted = listed != nullptr ? *listed : std::span<const std::uint32_t>();
  for (std::size_t done = 0, rows = 0; done < count; done += rows, page_.count -= rows) {
    while (page_.count == 0) turn_page();
    rows = std::min(count - done, page_.count);
    std::size_t values = rows;
    if (leaf_.is_optional && !levels_.skip(rows, 1)) {
      levels_.read(rows, present_.data());
      values = std::reduce(present_.data(), present_.data() + rows);
    }
    const bool has_nulls = values < rows;
    const Pool& pool = page_.encoding == Page::Encoding::Dictionary ? dictionary_ : plain_;
    const std::size_t first = out.size();
    if (page_.encoding == Page::Encoding::Plain) {
      const std::size_t next = std::exchange(next_plain_, next_plain_ + values);
      require_usual(next_plain_ <= pool.size);
      if (listed == nullptr) append(pool, std::views::iota(next), values, out);
      if (listed != nullptr) std::iota(places_.data(), places_.data() + values, next);
    } else {
      indexes_.read(values, places_.data());
      std::uint32_t highest = 0;
      for (const std::uint32_t place : std::span(places_).first(values)) highest = std::max(highest, place);
      require_usual(values == 0 || highest < pool.size);
      if (listed == nullptr) append(pool, places_.data(), values, out);
    }
    std::span<const std::uint32_t> present(present_.data(), rows);
    if (listed != nullptr) {
      const std::span here(wanted.begin(), std::ranges::lower_bound(wanted, done + rows));
      wanted = wanted.subspan(here.size());
      append(pool, places_.data(), narrow(here, done, has_nulls), out);
      present = present.first(here.size());
    }
    if (has_nulls) add_nulls(first, present, out);
  }
  if (!std::ranges::contains(out.nulls, 1)) return out.nulls.clear();
  out.nulls.resize(out.size());
}

std::size_t Values::narrow(std::span<const std::uint32_t> rows, std::size_t first, bool has_nulls) {
  if (!has_nulls) {
    for (std::size_t i = 0; i < rows.size(); ++i) places_[i] = places_[rows[i] - first];
    return rows.size();
  }
  std::size_t kept = 0;
  for (std::size_t i = 0, row = 0, value = 0; i < rows.size(); value += present_[row++]) {
    if (rows[i] != first + row) continue;
    places_[kept] = places_[value];
    kept += present_[i++] = present_[row];
  }
  return kept;
}

}  // namespace ck::source::parquet
