// A row's hash is the first 8 bytes of the SHA-256 of its values. Each value is a byte that says whether it is null,
// and else also a fixed number of bytes, or digits with an end mark, so no two rows are spelled alike.

#include <openssl/evp.h>

#include <array>
#include <bit>
#include <cstring>

#include "source/changes/server_hash.h"
#include "source/compose.h"
#include "source/database/values.h"
#include "source/odbc/handle.h"

namespace ck::source {
namespace {

using Kind = sql::Type::Kind;

/// More may pass the 8,000 bytes at which SQL Server cuts a plain `varbinary`.
constexpr std::size_t kMostShortColumns = 180;

/// Empty for a type that the driver may spell in a way of its own.
std::string bytes_sql(const sql::Type& type, const std::string& column) {
  if (type.is(Kind::Binary)) return "CAST(NULL AS binary(1))";
  if (type.is(Kind::Other) && type.size == 0) return "";
  switch (arrival_type(type)) {
    case DataType::Boolean:
    case DataType::Integer: return format("CAST(CAST({} AS bigint) AS binary(8))", column);
    case DataType::Double: return format("CAST(CAST({} AS float) AS binary(8))", column);
    case DataType::Decimal:
      // Always with a point, and no zeros at the end. Style 2 keeps all four places of `money`.
      return format(
          "CAST(REPLACE(RTRIM(REPLACE({0} + IIF({0} LIKE '%.%', '', '.'), '0', ' ')), ' ', '0') + ';' AS "
          "varbinary(42))",
          format("CONVERT(varchar(41), {}, 2) COLLATE Latin1_General_BIN", column));
    case DataType::DateTime:
      // As text, a `datetime` has the milliseconds that the driver gives. Alone, a time falls on 1 January 1900.
      return format(
          "CAST(DATEDIFF_BIG(microsecond, CAST('1970-01-0{}' AS datetimeoffset), "
          "CAST(CONVERT(varchar(34), {}, 121) AS datetimeoffset)) AS binary(8))",
          type.is(Kind::Time) ? 3 : 1, column);
    default: return format("CAST(HASHBYTES('SHA2_256', CAST({} AS nvarchar(max))) AS binary(32))", column);
  }
}

class Sha256 {
 public:
  std::string_view operator()(const void* bytes, std::size_t length) {
    static const EVP_MD* const kAlgorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    check(EVP_DigestInit_ex2(context_.get(), kAlgorithm, nullptr) == 1 &&
              EVP_DigestUpdate(context_.get(), bytes, length) == 1 &&
              EVP_DigestFinal_ex(context_.get(), digest_.data(), nullptr) == 1,
          "OpenSSL computes SHA-256");
    return {reinterpret_cast<const char*>(digest_.data()), digest_.size()};
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::array<unsigned char, 32> digest_{};
};

void append_word(std::uint64_t word, std::string& bytes) {
  bytes.append(std::bit_cast<std::array<char, 8>>(std::byteswap(word)).data(), sizeof word);
}

void append_value(const ColumnView& column, std::size_t row, Sha256& sha256, std::string& bytes) {
  bytes += column.is_null(row) ? '\0' : '\1';
  if (column.is_null(row)) return;
  if (column.type == DataType::Text) {
    const std::u16string text = odbc::to_utf16(column.text(row));
    bytes += sha256(text.data(), text.size() * sizeof(char16_t));
  } else if (column.type == DataType::Decimal) {
    const std::string digits = Decimal{column.decimals[row], column.scale}.to_string();
    bytes.append(digits).append(digits.contains('.') ? ";" : ".;");
  } else {
    append_word(
        column.type == DataType::Double ? std::bit_cast<std::int64_t>(column.doubles[row]) : column.integers[row],
        bytes);
  }
}

class SqlServerHash final : public ServerHash {
  std::string sum_sql(std::span<const sql::Field> fields) const override {
    std::string row = fields.size() > kMostShortColumns ? "CAST(0x AS varbinary(max))" : "0x";
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::string bytes = bytes_sql(fields[i].type, column_alias(i));
      if (bytes.empty()) return "";
      row += format(" + ISNULL(CAST(0x01 + {} AS varbinary(43)), 0x00)", bytes);
    }
    return format("SUM(CAST(CAST(CAST(HASHBYTES('SHA2_256', {}) AS binary(8)) AS bigint) AS decimal(38, 0)))", row);
  }

  std::string_view count_sql() const override { return "COUNT_BIG(*)"; }

  std::uint64_t sum(const Batch& batch) const override {
    std::vector<ColumnView> columns;
    for (const Column& column : batch.columns) columns.push_back(column.view());
    Sha256 sha256;
    std::string bytes;
    std::uint64_t total = 0;
    for (std::size_t row = 0; row < batch.rows; ++row, bytes.clear()) {
      for (const ColumnView& column : columns) append_value(column, row, sha256, bytes);
      std::uint64_t first = 0;
      std::memcpy(&first, sha256(bytes.data(), bytes.size()).data(), sizeof first);
      total += std::byteswap(first);
    }
    return total;
  }

  std::vector<Sample> samples() const override {
    return {{"CAST(1 AS bit)", sql::kBit, true},
            {"-7", sql::kInt, -7},
            {"CAST(0.1 AS float)", sql::kFloat, 0.1},
            {"CAST(-0.1230 AS money)", sql::kMoney, Decimal{-123, 3}},
            {"CAST(0.5 AS decimal(9, 2))", sql::kMoney, Decimal{5, 1}},
            {"CAST(100 AS decimal(9, 0))", sql::kMoney, Decimal{100, 0}},
            {"CAST('2001-09-09T01:46:40.003' AS datetime)", sql::kDateTime, DateTime{1'000'000'000'003'000}},
            {"CAST('2001-09-09 03:46:40.0000019 +02:00' AS datetimeoffset)", sql::kDateTime,
             DateTime{1'000'000'000'000'001}},
            {"CAST('00:00:01' AS time)", sql::kTime, DateTime{-2'209'161'599'000'000}},
            {"N'Crème '", sql::kText, "Crème "},
            {"N''", sql::kText, ""},
            {"CAST(NULL AS nvarchar(1))", sql::kText, Value()}};
  }
};

}  // namespace

const ServerHash& sql_server_hash() {
  static const SqlServerHash hash;
  return hash;
}

}  // namespace ck::source
