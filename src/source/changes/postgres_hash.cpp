// Rows are hashed with the functions that PostgreSQL has for hash partitioning, whose results it must keep the same
// from version 11 on. They are Bob Jenkins's lookup3 with a seed. Each column has a seed of its own, the columns' words
// are XORed, and that is hashed again so that sums do not cancel.
//
// Those functions may give one hash to values that differ, and each such gap is closed here: they fold a `bigint` or a
// timestamp to 32 bits, and leave out the sign of a `numeric`. `hash_record_extended` has all these gaps, and is
// slower.

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/scramble.h"
#include "source/changes/server_hash.h"
#include "source/compose.h"
#include "source/database/values.h"

namespace ck::source {
namespace {

using Word = std::uint64_t;

class Lookup3 {
 public:
  Lookup3(std::size_t length, Word seed) : a_(0x9E37'79B9 + length + 3'923'095), b_(a_), c_(a_) {
    if (seed != 0) absorb(seed >> 32, seed, 0);
  }

  void absorb(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    a_ += a, b_ += b, c_ += c;
    mix(a_, c_, b_, 4), mix(b_, a_, c_, 6), mix(c_, b_, a_, 8);
    mix(a_, c_, b_, 16), mix(b_, a_, c_, 19), mix(c_, b_, a_, 4);
  }

  Word finish(std::uint32_t a, std::uint32_t b = 0, std::uint32_t c = 0) const {
    a += a_, b += b_, c += c_;
    stir(c, b, 14), stir(a, c, 11), stir(b, a, 25), stir(c, b, 16), stir(a, c, 4), stir(b, a, 14), stir(c, b, 24);
    return Word{b} << 32 | c;
  }

 private:
  static void mix(std::uint32_t& target, std::uint32_t& from, std::uint32_t third, int bits) {
    target = (target - from) ^ std::rotl(from, bits);
    from += third;
  }
  static void stir(std::uint32_t& target, std::uint32_t from, int bits) {
    target = (target ^ from) - std::rotl(from, bits);
  }

  std::uint32_t a_, b_, c_;
};

/// `hashint4extended`
Word hash_int4(std::uint32_t value, Word seed) { return Lookup3(sizeof value, seed).finish(value); }

/// `hashtextextended`
Word hash_bytes(const void* bytes, std::size_t length, Word seed) {
  Lookup3 state(length, seed);
  std::array<std::uint32_t, 3> block{};
  const char* next = static_cast<const char*>(bytes);
  for (; length >= sizeof block; length -= sizeof block, next += sizeof block) {
    std::memcpy(block.data(), next, sizeof block);
    state.absorb(block[0], block[1], block[2]);
  }
  block = {};
  if (length > 0) std::memcpy(block.data(), next, length);
  return state.finish(block[0], block[1], block[2] << 8);
}

/// `hashfloat8extended`
Word hash_double(double value, Word seed) {
  if (value == 0) return seed;
  if (std::isnan(value)) value = NAN;
  return hash_bytes(&value, sizeof value, seed);
}

/// `hash_numeric_extended`: of the digits in base 10,000 from the first to the last that is not zero, and their weight.
template <typename Unsigned>
Word hash_numeric(Unsigned units, int scale, Word seed) {
  if (units == 0) return seed - 1;
  constexpr std::array<unsigned, 4> kPowers = {1, 10, 100, 1000};
  std::array<std::uint16_t, 12> digits{};
  std::uint16_t* end = digits.data() + digits.size();
  std::uint16_t* first = end;
  if (const int odd = scale % 4; odd != 0) {
    *--first = units % kPowers[odd] * kPowers[4 - odd];
    units /= kPowers[odd];
  }
  for (; units != 0; units /= 10'000) *--first = units % 10'000;
  const std::int64_t weight = end - first - (scale + 3) / 4 - 1;
  while (end[-1] == 0) --end;
  return hash_bytes(first, (end - first) * sizeof *first, seed) ^ weight;
}

Word seed_of(std::size_t column) { return scramble(2 * column + 1) >> 1; }
Word null_of(std::size_t column) { return scramble(2 * column + 2) >> 1; }

/// The word of a value that is not null. `hash_column` does the same.
std::string word_sql(const sql::Type& type, const std::string& column, Word seed) {
  switch (arrival_type(type)) {
    case DataType::Boolean: return format("hashint4extended({}::int4, {})", column, seed);
    case DataType::Integer:
      // The seed takes the high bits. A small value has the same word in either width.
      return type == sql::kBigInt ? format("hashint8extended({0}, ({0} >> 31) # ({0} >> 63) # {1})", column, seed)
                                  : format("hashint4extended({}, {})", column, seed);
    case DataType::Double: return format("hashfloat8extended({}, {})", column, seed);
    case DataType::Decimal:
      return format("hashint4extended(({0} < 0)::int4, hash_numeric_extended({0}, {1}))", column, seed);
    case DataType::DateTime: return format("hashfloat8extended(date_part('epoch', {}), {})", column, seed);
    default: return format(R"(hashtextextended({} COLLATE "C", {}))", column, seed);
  }
}

void hash_column(const ColumnView& column, std::size_t position, std::span<Word> rows) {
  const Word seed = seed_of(position);
  const auto add = [&, null = null_of(position)](auto word_at) {
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] ^= column.is_null(row) ? null : word_at(row);
  };
  switch (column.type) {
    case DataType::Boolean:
    case DataType::Integer:
      return add([&, seeded = Lookup3(4, seed)](std::size_t row) {
        const std::int64_t value = column.integers[row];
        const Word high = (value >> 31) ^ (value >> 63);
        return high == 0 ? seeded.finish(value) : hash_int4(value ^ (high >> 1), high ^ seed);
      });
    case DataType::Double: return add([&](std::size_t row) { return hash_double(column.doubles[row], seed); });
    case DataType::Decimal:
      return add([&](std::size_t row) {
        const Int128 units = column.decimals[row];
        const Int128 size = units < 0 ? -units : units;
        return hash_int4(units < 0 ? 1 : 0, size >> 64 == 0 ? hash_numeric<Word>(size, column.scale, seed)
                                                            : hash_numeric(size, column.scale, seed));
      });
    case DataType::DateTime:
      return add([&](std::size_t row) { return hash_double(static_cast<double>(column.integers[row]) / 1e6, seed); });
    default:
      return add([&](std::size_t row) { return hash_bytes(column.text(row).data(), column.text(row).size(), seed); });
  }
}

class PostgresHash final : public ServerHash {
  std::string sum_sql(std::span<const sql::Field> fields) const override {
    std::string words;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      words += format("{}COALESCE({}, {})", i == 0 ? "" : " # ", word_sql(fields[i].type, column_alias(i), seed_of(i)),
                      null_of(i));
    }
    return format("sum(hashint4extended(0, {}))", words.empty() ? "0" : words);
  }

  std::string_view count_sql() const override { return "count(*)"; }

  Word sum(const Batch& batch) const override {
    std::vector<Word> rows(batch.rows);
    for (std::size_t i = 0; i < batch.columns.size(); ++i) hash_column(batch.columns[i].view(), i, rows);
    Word total = 0;
    for (const Word words : rows) total += hash_int4(0, words);
    return total;
  }

  std::vector<Sample> samples() const override {
    return {{"true", sql::kBit, true},
            {"-7", sql::kInt, -7},
            {"-5000000000", sql::kBigInt, std::int64_t{-5'000'000'000}},
            {"0.1::float8", sql::kFloat, 0.1},
            {"-12345.670", sql::kMoney, Decimal{-1'234'567, 2}},
            {"timestamp '2001-09-09 01:46:40.000001'", sql::kDateTime, DateTime{1'000'000'000'000'001}},
            {"'Crème brûlée for two'::text", sql::kText, "Crème brûlée for two"},
            {"NULL::text", sql::kText, Value()}};
  }
};

}  // namespace

const ServerHash& postgres_hash() {
  static const PostgresHash hash;
  return hash;
}

}  // namespace ck::source
