#include "source/postgres/copy_decoder.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/date.h"
#include "source/database/values.h"

namespace ck::source {
namespace {

// The OIDs of built-in types never change.
constexpr std::uint32_t kBool = 16, kBytea = 17, kName = 19, kInt8 = 20, kInt2 = 21, kInt4 = 23, kText = 25;
constexpr std::uint32_t kFloat4 = 700, kFloat8 = 701, kMoney = 790, kChar = 1042, kVarchar = 1043, kDate = 1082;
constexpr std::uint32_t kTime = 1083, kTimestamp = 1114, kTimestampWithZone = 1184, kNumeric = 1700;

// PostgreSQL counts from 1 January 2000. These are days from then.
constexpr std::int64_t kUnixEpoch = -10'957, kYear1 = -730'119, kYear10000 = 2'921'940;

constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

[[noreturn]] void malformed() {
  fail(ErrorKind::Source, "The server sent a row that is not in the binary COPY format.");
}

[[gnu::always_inline]] inline std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) malformed();
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

/// A big-endian integer that fills the bytes.
template <typename T>
T whole(std::string_view bytes) {
  if (bytes.size() != sizeof(T)) malformed();
  T number;
  std::memcpy(&number, bytes.data(), bytes.size());
  return std::endian::native == std::endian::big ? number : std::byteswap(number);
}

template <typename T>
T take(std::string_view& bytes) {
  return whole<T>(take_bytes(bytes, sizeof(T)));
}

/// A `numeric` is digits of base 10,000, of which the first stands for 10,000 to the power of `weight`.
struct Numeric {
  static constexpr std::uint16_t kNegative = 0x4000, kNaN = 0xC000, kInfinity = 0xD000;

  explicit Numeric(std::string_view bytes)
      : count(take<std::uint16_t>(bytes)),
        weight(take<std::int16_t>(bytes)),
        sign(take<std::uint16_t>(bytes)),
        scale(take<std::uint16_t>(bytes)),
        digits(take_bytes(bytes, 2 * count)) {}

  int digit(int index) const {
    return index >= 0 && index < count ? whole<std::uint16_t>({digits.data() + 2 * index, 2}) : 0;
  }

  std::string text() const {
    if (sign > kNegative) return sign == kNaN ? "NaN" : sign == kInfinity ? "Infinity" : "-Infinity";
    std::string text = ck::format("{}{}", sign == kNegative ? "-" : "", weight >= 0 ? digit(0) : 0);
    for (int index = 1; index <= weight; ++index) text += ck::format("{:04}", digit(index));
    if (scale == 0) return text;
    text += '.';
    const std::size_t length = text.size() + scale;
    for (int index = weight + 1; text.size() < length; ++index) text += ck::format("{:04}", digit(index));
    text.resize(length);
    return text;
  }

  int count;
  int weight;
  std::uint16_t sign;
  int scale;
  std::string_view digits;
};

void append_numeric(const Numeric& number, Column& column, std::string_view name) {
  // The power of ten that the last digit stands for, in the column's units. Below 0, that digit ends in zeros.
  const int shift = 4 * (number.weight + 1 - number.count) + column.scale;
  if (number.sign > Numeric::kNegative || number.scale > column.scale || number.count > 8 || shift < -3 || shift > 18 ||
      4 * number.count + shift > Decimal::kMaxScale) [[unlikely]] {
    return append_decimal(column, number.text(), name);
  }
  Int128 units = 0;
  for (int index = 0; index + 1 < number.count; ++index) units = units * 10'000 + number.digit(index);
  const int last = number.digit(number.count - 1);
  units = shift >= 0 ? (units * 10'000 + last) * kPowersOfTen[shift]
                     : units * kPowersOfTen[4 + shift] + last / static_cast<int>(kPowersOfTen[-shift]);
  column.decimals.push_back(number.sign == Numeric::kNegative ? -units : units);
}

/// `kPerDay` is how many of the count make a day.
template <std::int64_t kPerDay>
void append_moment(std::int64_t count, Column& column, std::string_view name) {
  if (count < kYear1 * kPerDay || count >= kYear10000 * kPerDay) refuse_date(name);
  column.integers.push_back((count - kUnixEpoch * kPerDay) * (kMicrosecondsPerDay / kPerDay));
}

void append_value(const CopyDecoder::Field& field, std::string_view bytes, Column& column) {
  switch (field.oid) {
    case kInt4: return column.integers.push_back(whole<std::int32_t>(bytes));
    case kInt8: return column.integers.push_back(whole<std::int64_t>(bytes));
    case kInt2: return column.integers.push_back(whole<std::int16_t>(bytes));
    case kBool: return column.integers.push_back(whole<std::uint8_t>(bytes) != 0 ? 1 : 0);
    case kFloat4: return column.doubles.push_back(std::bit_cast<float>(whole<std::uint32_t>(bytes)));
    case kFloat8: return column.doubles.push_back(std::bit_cast<double>(whole<std::uint64_t>(bytes)));
    case kNumeric: return append_numeric(Numeric(bytes), column, field.name);
    case kDate: return append_moment<1>(whole<std::int32_t>(bytes), column, field.name);
    case kTimestamp:
    case kTimestampWithZone: return append_moment<kMicrosecondsPerDay>(whole<std::int64_t>(bytes), column, field.name);
    default: return column.append_text(bytes);
  }
}

void skip_header(std::string_view& message) {
  constexpr std::string_view kSignature("PGCOPY\n\377\r\n\0", 11);
  if (take_bytes(message, kSignature.size()) != kSignature || take<std::uint32_t>(message) >> 16 != 0) malformed();
  take_bytes(message, take<std::uint32_t>(message));
}

}  // namespace

sql::Type postgres_type(std::uint32_t oid) {
  switch (oid) {
    case kBool: return sql::kBit;
    case kInt2: return sql::kSmallInt;
    case kInt4: return sql::kInt;
    case kInt8: return sql::kBigInt;
    case kMoney: return sql::kMoney;
    case kNumeric: return {sql::Type::Kind::Decimal};
    case kFloat4: return sql::kReal;
    case kFloat8: return sql::kFloat;
    case kDate: return sql::kDate;
    case kTime: return sql::kTime;
    case kTimestamp:
    case kTimestampWithZone: return sql::kDateTime;
    case kBytea: return sql::kBinary;
    case kName:
    case kChar:
    case kVarchar:
    case kText: return sql::kText;
    default: return {sql::Type::Kind::Other};
  }
}

CopyDecoder::CopyDecoder(std::vector<Field> fields) : fields_(std::move(fields)) {
  for (const Field& field : fields_) {
    const bool known = !postgres_type(field.oid).is(sql::Type::Kind::Other);
    if (known && field.oid != kMoney && field.oid != kTime && field.oid != kBytea) continue;
    fail(ErrorKind::Source,
         "The column '{}' arrives in PostgreSQL's type number {}, which is not read. Cast it to text.", field.name,
         field.oid);
  }
}

void CopyDecoder::reset(Batch& batch) const {
  batch.rows = 0;
  batch.columns.resize(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) batch.columns[i].reset(arrival_type(postgres_type(fields_[i].oid)));
}

void CopyDecoder::decode(std::string_view message, Batch& batch) {
  if (!past_header_) skip_header(message);
  past_header_ = true;
  if (message.empty()) return;
  const int count = take<std::int16_t>(message);
  if (count == -1) return;
  if (std::cmp_less(count, fields_.size())) malformed();
  Column* column = batch.columns.data();
  for (const Field& field : fields_) {
    if (const std::int32_t length = take<std::int32_t>(message); length == -1) {
      column->append(Value());
    } else {
      append_value(field, take_bytes(message, length), *column);
    }
    ++column;
  }
  ++batch.rows;
}

}  // namespace ck::source
