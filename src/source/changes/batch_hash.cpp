// The fingerprint of rows whose source has no way of its own. Each value becomes a word. One pass over a batch takes
// four columns, and mixes them into the rows' hashes with one multiplication for every two. Stored fingerprints depend
// on every detail.

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/scramble.h"
#include "source/changes/row_hashes.h"

namespace ck::source {
namespace {

using Word = std::uint64_t;
using Wide = unsigned __int128;

// Digits of pi. They keep apart types that have the same bits, and keep factors far from zero.
constexpr Word kSeed = 0x243F'6A88'85A3'08D3;
constexpr Word kNull = 0x1319'8A2E'0370'7344;
constexpr Word kDouble = 0xA409'3822'299F'31D0;
constexpr Word kDate = 0x082E'FA98'EC4E'6C89;
constexpr std::array<Word, 3> kFactors = {0x4528'21E6'38D0'1377, 0xBE54'66CF'34E9'0C6C, 0xC0AC'29B7'C97C'50DD};

/// Both halves of the product count, so the highest bit, which is a sign, changes as many others as the lowest.
Word mix(Word left, Word right) {
  const Wide product = Wide{left} * right;
  return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

/// A decimal's word is its value modulo this prime, where dividing by ten is multiplying, so its scale drops out.
constexpr Word kPrime = (Word{1} << 61) - 1;
constexpr Word kTenth = (9 * Wide{kPrime} + 1) / 10;
static_assert(Wide{kTenth} * 10 % kPrime == 1);

/// Of two factors that are at most the prime.
Word multiply_modulo(Word left, Word right) {
  const Wide product = Wide{left} * right;
  const Word folded = (static_cast<Word>(product) & kPrime) + static_cast<Word>(product >> 61);
  return folded >= kPrime ? folded - kPrime : folded;
}

/// A whole decimal has the word of the same integer.
Word decimal_word(Int128 units, Word unit) {
  const Wide size = units < 0 ? -static_cast<Wide>(units) : units;
  const Word word = multiply_modulo(size < kPrime ? size : size % kPrime, unit);
  return units < 0 ? -word : word;
}

/// Whole numbers are their own words. Others are written to `words`.
const Word* words_of(const ColumnView& column, std::vector<Word>& words) {
  const bool is_whole = column.type == DataType::Integer || column.type == DataType::Boolean;
  const auto* const integers = reinterpret_cast<const Word*>(column.integers.data());
  if (is_whole && column.nulls.empty()) return integers;
  words.resize(column.size);
  if (is_whole) {
    std::copy_n(integers, column.size, words.data());
  } else if (column.type == DataType::Text) {
    for (std::size_t row = 0; Word& word : words) {
      const std::string_view text = column.text(row++);
      word = XXH3_64bits(text.data(), text.size());
    }
  } else if (column.type == DataType::Double) {
    std::ranges::transform(column.doubles, words.data(),
                           [](double value) { return std::bit_cast<Word>(value) ^ kDouble; });
  } else if (column.type == DataType::Decimal) {
    Word unit = 1;
    for (int place = 0; place < column.scale; ++place) unit = multiply_modulo(unit, kTenth);
    std::ranges::transform(column.decimals, words.data(), [unit](Int128 units) { return decimal_word(units, unit); });
  } else {
    std::ranges::transform(column.integers, words.data(), [](Word moment) { return moment ^ kDate; });
  }
  const std::string_view nulls(reinterpret_cast<const char*>(column.nulls.data()), column.nulls.size());
  for (std::size_t row = nulls.find('\1'); row != std::string_view::npos; row = nulls.find('\1', row + 1))
    words[row] = kNull;
  return words.data();
}

}  // namespace

std::vector<Word> row_hashes(const Batch& batch) {
  const std::size_t count = batch.rows;
  std::vector<Word> rows(count, kSeed);
  Word* const hashes = rows.data();
  std::array<std::vector<Word>, 4> scratch;
  const auto words_at = [&](std::size_t column) { return words_of(batch.columns[column].view(), scratch[column % 4]); };
  std::size_t next = 0;
  for (; next + 4 <= batch.columns.size(); next += 4) {
    const Word *a = words_at(next), *b = words_at(next + 1), *c = words_at(next + 2), *d = words_at(next + 3);
    for (std::size_t row = 0; row < count; ++row)
      hashes[row] = mix(hashes[row] ^ a[row], b[row] ^ kFactors[0]) ^ mix(c[row] ^ kFactors[1], d[row] ^ kFactors[2]);
  }
  for (; next < batch.columns.size(); ++next) {
    const Word* const words = words_at(next);
    for (std::size_t row = 0; row < count; ++row) hashes[row] = mix(hashes[row] ^ words[row], kFactors[1]);
  }
  for (Word& hash : rows) hash = scramble(hash);
  return rows;
}

bool Stream::next_into(Batch& batch, Fingerprint& fingerprint) {
  if (!next(batch)) return false;
  Word sum = 0;
  for (const Word hash : row_hashes(batch)) sum += hash;
  fingerprint += {batch.rows, sum};
  return true;
}

}  // namespace ck::source
