// The fingerprint of rows whose source has no way of its own. A batch is hashed a column at a time: each value becomes
// a word, which one multiplication mixes into its row's hash. Stored fingerprints depend on every detail.

#include <xxhash.h>

#include <bit>

#include "base/scramble.h"
#include "source/changes/row_hashes.h"

namespace ck::source {
namespace {

using Word = std::uint64_t;
using Wide = unsigned __int128;

// Digits of pi. They keep apart the values of different types that have the same bits.
constexpr Word kSeed = 0x243F'6A88'85A3'08D3;
constexpr Word kNull = 0x1319'8A2E'0370'7344;
constexpr Word kDouble = 0xA409'3822'299F'31D0;
constexpr Word kDate = 0x082E'FA98'EC4E'6C89;

/// Both halves of the product count, so the highest bit, which is a sign, changes as many others as the lowest.
Word mix(Word word) {
  const Wide product = Wide{word} * 0x9E37'79B9'7F4A'7C15;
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

template <typename WordAt>
void absorb(const ColumnView& column, std::span<Word> rows, WordAt word_at) {
  Word* const hashes = rows.data();
  const std::size_t count = rows.size();
  if (column.nulls.empty()) {
    for (std::size_t row = 0; row < count; ++row) hashes[row] = mix(hashes[row] ^ word_at(row));
    return;
  }
  const std::uint8_t* const nulls = column.nulls.data();
  for (std::size_t row = 0; row < count; ++row)
    hashes[row] = mix(hashes[row] ^ (nulls[row] != 0 ? kNull : word_at(row)));
}

void absorb(const ColumnView& column, std::span<Word> rows) {
  if (column.type == DataType::Text) {
    absorb(column, rows, [column](std::size_t row) {
      const std::string_view text = column.text(row);
      return XXH3_64bits(text.data(), text.size());
    });
  } else if (column.type == DataType::Double) {
    absorb(column, rows,
           [at = column.doubles.data()](std::size_t row) { return std::bit_cast<Word>(at[row]) ^ kDouble; });
  } else if (column.type == DataType::Decimal) {
    Word unit = 1;
    for (int place = 0; place < column.scale; ++place) unit = multiply_modulo(unit, kTenth);
    absorb(column, rows, [at = column.decimals.data(), unit](std::size_t row) { return decimal_word(at[row], unit); });
  } else {
    const Word type = column.type == DataType::DateTime ? kDate : 0;
    absorb(column, rows, [at = column.integers.data(), type](std::size_t row) { return at[row] ^ type; });
  }
}

}  // namespace

std::vector<Word> row_hashes(const Batch& batch) {
  std::vector<Word> rows(batch.rows, kSeed);
  for (const Column& column : batch.columns) absorb(column.view(), rows);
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
