#include "source/odbc/cursor.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/date.h"
#include "source/database/values.h"

namespace ck::source::odbc {
namespace {

using Kind = sql::Type::Kind;

constexpr std::size_t kBatchRows = 4096;
constexpr std::size_t kBatchBytes = std::size_t{8} << 20;
constexpr SQLULEN kMaxBoundText = 8000;
/// For a number or a moment that is fetched as text.
constexpr std::size_t kSpelledBytes = 128;
// Types of SQL Server's own.
constexpr SQLSMALLINT kUserDefined = -151, kTime2 = -154, kTimestampOffset = -155;

sql::Type type_of(SQLSMALLINT code, SQLULEN size, bool is_unsigned) {
  switch (code) {
    case SQL_BIT: return sql::kBit;
    case SQL_TINYINT: return sql::kTinyInt;
    case SQL_SMALLINT: return sql::kSmallInt;
    case SQL_INTEGER: return sql::kInt;
    case SQL_BIGINT: return is_unsigned ? sql::decimal(20, 0) : sql::kBigInt;
    case SQL_NUMERIC:
    case SQL_DECIMAL: return {Kind::Decimal};
    case SQL_REAL: return sql::kReal;
    case SQL_FLOAT:
    case SQL_DOUBLE: return sql::kFloat;
    case SQL_TYPE_DATE: return sql::kDate;
    case SQL_TYPE_TIME:
    case kTime2: return sql::kTime;
    case SQL_TYPE_TIMESTAMP:
    case kTimestampOffset: return sql::kDateTime;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
    case kUserDefined: return sql::kBinary;
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR: return {Kind::Text, size <= kMaxBoundText ? static_cast<int>(size) : 0};
    case SQL_LONGVARCHAR:
    case SQL_WLONGVARCHAR: return sql::kText;
    case SQL_GUID: return {Kind::Other, 38};
    default: return {Kind::Other};
  }
}

/// psqlODBC's codes hide some types, depending on how it is set up.
sql::Type postgres_type(std::string_view name, const sql::Type& reported) {
  if (name == "bool") return sql::kBit;
  if (name == "int8") return sql::kBigInt;
  if (name == "money") return sql::kMoney;
  if (name == "numeric") return {Kind::Decimal};
  if (name == "text") return sql::kText;
  return reported.is(Kind::Text) && name != "varchar" && name != "char" ? sql::Type{Kind::Other} : reported;
}

/// `2024-01-31`, `2024-01-31 17:05:09.5`, or that with ` +02:00`, in UTC.
std::optional<DateTime> parse_moment(std::string_view text) {
  constexpr std::size_t kOffset = std::string_view(" +02:00").size();
  if (const auto plain = parse_iso(text); plain || text.size() < kOffset) return plain;
  const char sign = text[text.size() - kOffset + 1];
  const auto local = parse_iso(text.substr(0, text.size() - kOffset));
  const auto offset = parse_iso(ck::format("1970-01-01 {}", text.substr(text.size() - kOffset + 2)));
  if (!local || !offset || (sign != '+' && sign != '-')) return {};
  return DateTime{local->microseconds + (sign == '+' ? -1 : 1) * offset->microseconds};
}

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

std::vector<Description> describe_result(const Handle& statement, bool postgres) {
  SQLSMALLINT count = 0;
  statement.require(SQLNumResultCols(statement.get(), &count));
  std::vector<Description> columns;
  for (SQLSMALLINT number = 1; number <= count; ++number) {
    std::array<char16_t, 512> name{};
    SQLSMALLINT length = 0, code = 0, scale = 0, nullable = 0;
    SQLULEN size = 0;
    SQLLEN is_unsigned = SQL_FALSE;
    statement.require(SQLDescribeColW(statement.get(), number, wide(name.data()), name.size() - 1, &length, &code,
                                      &size, &scale, &nullable));
    SQLColAttributeW(statement.get(), number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
    sql::Field field{to_utf8(name.data()), type_of(code, size, is_unsigned == SQL_TRUE)};
    if (postgres) {
      statement.require(
          SQLColAttributeW(statement.get(), number, SQL_DESC_TYPE_NAME, name.data(), name.size(), &length, nullptr));
      field.type = postgres_type(to_utf8(name.data()), field.type);
    }
    columns.push_back({std::move(field), code == kTimestampOffset});
  }
  return columns;
}

/// Where the driver puts one column's values.
struct Cursor::Slot {
  Slot(const Description& description, std::string column_name)
      : name(std::move(column_name)), type(description.field.type), spelled(description.spelled) {
    const auto use = [&](SQLSMALLINT wanted, std::size_t bytes) { c_type = wanted, width = bytes; };
    switch (arrival_type(type)) {
      case DataType::Boolean: use(SQL_C_BIT, 1); break;
      case DataType::Integer: use(SQL_C_SBIGINT, sizeof(std::int64_t)); break;
      case DataType::Double: type.is(Kind::Real) ? use(SQL_C_FLOAT, 4) : use(SQL_C_DOUBLE, 8); break;
      // As text a decimal is exact with every driver, which SQL_C_NUMERIC is not.
      case DataType::Decimal: use(SQL_C_CHAR, kSpelledBytes); break;
      case DataType::DateTime:
        spelled ? use(SQL_C_CHAR, kSpelledBytes) : use(SQL_C_TYPE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT));
        break;
      // A character may take two units.
      default: use(SQL_C_WCHAR, (2 * type.size + 1) * sizeof(char16_t));
    }
  }

  bool is_read() const { return !type.is(Kind::Binary); }
  bool is_long() const { return is_read() && c_type == SQL_C_WCHAR && type.size == 0; }

  /// Fails rather than cut a value.
  std::string_view text_at(std::size_t row, std::size_t terminator) const {
    if (lengths[row] < 0 || lengths[row] + terminator > width) {
      fail(ErrorKind::Source,
           "The column '{}' holds a value that is longer than its type says. Cast it to another type in the query.",
           name);
    }
    return {&values[row * width], static_cast<std::size_t>(lengths[row])};
  }

  void append_moment(std::optional<DateTime> moment, Column& column) const {
    if (!moment) refuse_date(name);
    column.integers.push_back(moment->microseconds);
  }

  void append(std::size_t row, Column& column) const {
    if (!is_read() || lengths[row] == SQL_NULL_DATA) return column.append(Value());
    const char* bytes = &values[row * width];
    switch (c_type) {
      case SQL_C_SBIGINT: return column.integers.push_back(load<std::int64_t>(bytes));
      case SQL_C_BIT: return column.integers.push_back(*bytes != 0 ? 1 : 0);
      case SQL_C_FLOAT: return column.doubles.push_back(load<float>(bytes));
      case SQL_C_DOUBLE: return column.doubles.push_back(load<double>(bytes));
      case SQL_C_CHAR:
        return spelled ? append_moment(parse_moment(text_at(row, 1)), column)
                       : append_decimal(column, text_at(row, 1), name);
      case SQL_C_TYPE_TIMESTAMP: {
        auto at = load<SQL_TIMESTAMP_STRUCT>(bytes);
        if (type.is(Kind::Time)) at.year = 1899, at.month = 12, at.day = 30;
        const auto microsecond = static_cast<int>(at.fraction / 1000);
        return append_moment(from_civil({at.year, at.month, at.day, at.hour, at.minute, at.second, microsecond}),
                             column);
      }
      default:
        append_utf8(
            {reinterpret_cast<const char16_t*>(bytes), text_at(row, sizeof(char16_t)).size() / sizeof(char16_t)},
            column.bytes);
        column.integers.push_back(static_cast<std::int64_t>(column.bytes.size()));
    }
  }

  std::string name;
  sql::Type type;
  bool spelled;
  SQLSMALLINT c_type = 0;
  std::size_t width = 0;
  std::vector<char> values;
  std::vector<SQLLEN> lengths;
};

Cursor::Cursor(const Handle& statement, const std::vector<Description>& columns, const std::vector<std::string>& names)
    : statement_(statement) {
  check(names.size() <= columns.size(), "a query has the columns that were asked for");
  std::size_t row_bytes = 1;
  for (const std::string& name : names) row_bytes += slots_.emplace_back(columns[slots_.size()], name).width;
  // Not every driver gives a value on request if a later column is bound.
  bound_ = std::ranges::find_if(slots_, &Slot::is_long) - slots_.begin();
  const std::size_t rows = bound_ < slots_.size() ? 1 : std::clamp<std::size_t>(kBatchBytes / row_bytes, 1, kBatchRows);
  row_states_.resize(rows);
  statement.require(SQLSetStmtAttrW(statement.get(), SQL_ATTR_ROW_ARRAY_SIZE, attribute(rows), 0));
  statement.require(SQLSetStmtAttrW(statement.get(), SQL_ATTR_ROWS_FETCHED_PTR, &fetched_, 0));
  statement.require(SQLSetStmtAttrW(statement.get(), SQL_ATTR_ROW_STATUS_PTR, row_states_.data(), 0));
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    slot.values.resize(rows * slot.width);
    slot.lengths.resize(rows);
    if (i >= bound_ || !slot.is_read()) continue;
    statement.require(
        SQLBindCol(statement.get(), i + 1, slot.c_type, slot.values.data(), slot.width, slot.lengths.data()));
  }
}

Cursor::~Cursor() {
  SQLFreeStmt(statement_.get(), SQL_CLOSE);
  SQLFreeStmt(statement_.get(), SQL_UNBIND);
  SQLSetStmtAttrW(statement_.get(), SQL_ATTR_ROWS_FETCHED_PTR, nullptr, 0);
  SQLSetStmtAttrW(statement_.get(), SQL_ATTR_ROW_STATUS_PTR, nullptr, 0);
}

void Cursor::fetch(Batch& batch) {
  batch.rows = 0;
  batch.columns.resize(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) batch.columns[i].reset(arrival_type(slots_[i].type));
  const auto has_room = [&] {
    return batch.rows < kBatchRows &&
           std::ranges::all_of(batch.columns, [](const Column& column) { return column.bytes.size() < kBatchBytes; });
  };
  while (has_room() && fetch_block(batch)) batch.rows += fetched_;
  for (Column& column : batch.columns) finish_column(column);
}

bool Cursor::fetch_block(Batch& batch) {
  const SQLRETURN status = SQLFetch(statement_.get());
  if (status == SQL_NO_DATA) return false;
  statement_.require(status);
  // An error in one row of a block counts only as a warning for the block.
  if (std::ranges::contains(std::span(row_states_).first(fetched_), SQL_ROW_ERROR)) statement_.fail_with_diagnostics();
  for (std::size_t i = 0; i < bound_; ++i) {
    for (std::size_t row = 0; row < fetched_; ++row) slots_[i].append(row, batch.columns[i]);
  }
  for (std::size_t i = bound_; i < slots_.size(); ++i) read_unbound(slots_[i], i + 1, batch.columns[i]);
  return true;
}

void Cursor::read_unbound(Slot& slot, SQLUSMALLINT number, Column& column) {
  SQLLEN& length = slot.lengths.front();
  if (!slot.is_long()) {
    if (slot.is_read()) {
      statement_.require(SQLGetData(statement_.get(), number, slot.c_type, slot.values.data(), slot.width, &length));
    }
    return slot.append(0, column);
  }
  long_text_.resize(std::max<std::size_t>(long_text_.size(), 256));
  for (std::size_t filled = 0;; long_text_.resize(2 * long_text_.size())) {
    const std::size_t room = long_text_.size() - filled - 1;
    statement_.require(
        SQLGetData(statement_.get(), number, SQL_C_WCHAR, &long_text_[filled], (room + 1) * sizeof(char16_t), &length));
    if (length == SQL_NULL_DATA) return column.append(Value());
    // The length is of all that was left, and the driver has filled the room with its start.
    if (length != SQL_NO_TOTAL && length / sizeof(char16_t) <= room) {
      append_utf8({long_text_.data(), filled + length / sizeof(char16_t)}, column.bytes);
      return column.integers.push_back(static_cast<std::int64_t>(column.bytes.size()));
    }
    // It may stop one unit short, so as not to split a surrogate pair.
    filled += long_text_[filled + room - 1] == u'\0' ? room - 1 : room;
  }
}

}  // namespace ck::source::odbc
