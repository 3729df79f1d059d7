// Each value becomes a word of eight bytes, and a row's words are hashed together by XXH64, which Trino has built in.
// Arithmetic could not combine them, since Trino's never wraps around.

#include <xxhash.h>

#include <bit>
#include <cmath>

#include "base/text.h"
#include "source/changes/server_hash.h"
#include "source/compose.h"
#include "source/trino/tables.h"

namespace ck::source {
namespace {

using Word = std::uint64_t;
using Kind = sql::Type::Kind;

constexpr Word kNull = 0x9E37'79B9'7F4A'7C15;
constexpr std::size_t kMaxArguments = 100;  // Trino's functions take no more than 127.

/// The word of a value, as `varbinary`. Empty if its text is not of our making. `word_of` does the same.
std::string word_sql(const sql::Type& type, const std::string& column) {
  const auto whole = [](const std::string& number) { return format("to_big_endian_64(CAST({} AS BIGINT))", number); };
  const auto hashed = [](const std::string& text) { return format("xxhash64(to_utf8({}))", text); };
  switch (type.kind) {
    case Kind::Bit:
    case Kind::Integer: return whole(column);
    case Kind::Real:
    case Kind::Float: return format("to_ieee754_64(CAST({} AS DOUBLE))", column);
    case Kind::Money:
    case Kind::Decimal: {
      const std::string text = format("CAST({} AS VARCHAR)", column);
      return hashed(type.scale == 0 ? text : format("rtrim(rtrim({}, '0'), '.')", text));
    }
    case Kind::Date: return whole(format("date_diff('day', DATE '1970-01-01', {}) * 86400000000", column));
    case Kind::DateTime: return whole(sql::elapsed("TIMESTAMP '1970-01-01 00:00:00'", column, trino::engine()));
    case Kind::Text: return hashed(column);
    default: return "";
  }
}

Word word_of(const ColumnView& column, std::size_t row) {
  const auto hashed = [](std::string_view text) { return XXH64(text.data(), text.size(), 0); };
  if (column.is_null(row)) return kNull;
  switch (column.type) {
    case DataType::Double: return std::bit_cast<Word>(std::isnan(column.doubles[row]) ? NAN : column.doubles[row]);
    case DataType::Decimal: return hashed(Decimal{column.decimals[row], column.scale}.to_string());
    case DataType::Text: return hashed(column.text(row));
    default: return column.integers[row];
  }
}

std::string concatenated(std::span<const std::string> parts) {
  if (parts.size() < 2) return parts.empty() ? "X''" : parts.front();
  if (parts.size() <= kMaxArguments) return format("concat({})", join(parts, ", "));
  return format("concat({}, {})", concatenated(parts.first(kMaxArguments)), concatenated(parts.subspan(kMaxArguments)));
}

class TrinoHash final : public ServerHash {
  std::string sum_sql(std::span<const sql::Field> fields) const override {
    std::vector<std::string> words;
    for (const sql::Field& field : fields) {
      const std::string word = word_sql(field.type, column_alias(words.size()));
      if (word.empty()) return "";
      words.push_back(format("coalesce({}, X'{:016X}')", word, kNull));
    }
    return format("sum(CAST(from_big_endian_64(xxhash64({})) AS DECIMAL(38,0)))", concatenated(words));
  }

  std::string_view count_sql() const override { return "count(*)"; }

  Word sum(const Batch& batch) const override {
    const std::size_t width = batch.columns.size();
    std::vector<Word> words(batch.rows * width);
    for (std::size_t i = 0; i < width; ++i) {
      const ColumnView column = batch.columns[i].view();
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const Word word = word_of(column, row);
        words[row * width + i] = std::endian::native == std::endian::big ? word : std::byteswap(word);
      }
    }
    Word total = 0;
    for (std::size_t row = 0; row < batch.rows; ++row)
      total += XXH64(words.data() + row * width, width * sizeof(Word), 0);
    return total;
  }

  std::vector<Sample> samples() const override {
    return {{"true", sql::kBit, true},
            {"-5000000000", sql::kBigInt, std::int64_t{-5'000'000'000}},
            {"1e-1", sql::kFloat, 0.1},
            {"DECIMAL '-0.6700'", sql::kMoney, Decimal{-67, 2}},
            {"DATE '1969-12-31'", sql::kDate, DateTime{-86'400'000'000}},
            {"TIMESTAMP '2001-09-09 01:46:40.000001'", sql::kDateTime, DateTime{1'000'000'000'000'001}},
            {"'Crème brûlée for two'", sql::kText, "Crème brûlée for two"},
            {"CAST(NULL AS VARCHAR)", sql::kText, Value()}};
  }
};

}  // namespace

const ServerHash& trino_hash() {
  static const TrinoHash hash;
  return hash;
}

}  // namespace ck::source
