#include "live/speech.h"

#include <algorithm>
#include <cmath>

#include "base/date.h"
#include "sql/print/printer.h"

namespace ck::live {
namespace {

using Kind = sql::Type::Kind;

Operand cast(const Operand& value, std::string_view name, const sql::Type& type) {
  return {format("CAST({} AS {})", value.sql, name), type};
}

Operand as_double(const Operand& value) {
  return value.type.is(Kind::Float) ? value : cast(value, "DOUBLE PRECISION", sql::kFloat);
}

/// Half away from zero, on every engine.
Operand rounded(const Operand& value, int scale) {
  const sql::Type type = sql::decimal(sql::Type::kMaxPrecision, scale);
  return cast(value.type.is(Kind::Real) ? as_double(value) : value, sql::type_name(type), type);
}

}  // namespace

Speech::Speech(const source::Relation& relation) : engine_(relation.engine) {
  if (engine_ != Engine::Other) return;
  fail(ErrorKind::Unsupported,
       "Live queries run on files, DuckDB, PostgreSQL, SQL Server and Trino, and {} is in another database. Store its "
       "rows instead.",
       relation.subject);
}

Operand Speech::delivered(const Operand& value) const {
  const sql::Type& type = value.type;
  if (type.is(Kind::Null) || type.is(Kind::Binary)) return cast({"NULL"}, "VARCHAR(1)", sql::kText);
  if (type.is(Kind::Text) || type.is(Kind::Other)) {
    const std::string_view form = engine_ == Engine::SqlServer ? "nvarchar(max)) COLLATE Latin1_General_BIN2"
                                  : engine_ == Engine::Trino   ? "VARCHAR)"
                                                               : R"(VARCHAR) COLLATE "C")";
    return {format("CAST({} AS {}", value.sql, form), sql::kText};
  }
  if (type.is_approximate()) return as_double(value);
  if (engine_ == Engine::Trino) return value;
  // The thirds of a millisecond in SQL Server's `datetime` equal no literal.
  if (engine_ == Engine::SqlServer) return type.is(Kind::DateTime) ? cast(value, "datetime2(3)", type) : value;
  if (type.is(Kind::Time)) return {format("(DATE '1899-12-30' + {})", value.sql), sql::kDateTime};
  if (type.is_temporal()) return cast(value, "TIMESTAMP", sql::kDateTime);
  if (type.is(Kind::Money) || type.is(Kind::Decimal))
    return cast(value, engine_ == Engine::PostgreSql ? "DECIMAL" : sql::type_name(type), type);
  return value;
}

Operand Speech::converted(const Operand& value, DataType type) const {
  const sql::Type& from = value.type;
  const bool is_sql_server = engine_ == Engine::SqlServer;
  if (from.is_temporal() ? type != DataType::DateTime : type == DataType::DateTime && !from.is(Kind::Text)) {
    fail(ErrorKind::Source, "A column is of the type {} in the source, but of the type {} in the model.",
         sql::to_string(from), to_string(type));
  }
  if (type == DataType::DateTime) {
    // A cast would keep the source from using an index, and from passing over files.
    if (from.is(Kind::Date) || (!from.is(Kind::Time) && from.is_temporal() && !is_sql_server)) return value;
    return from.is_temporal() ? delivered(value)
                              : cast(value, is_sql_server ? "datetime2" : "TIMESTAMP(6)", sql::kDateTime2);
  }
  if (type == DataType::Boolean) {
    if (from.is(Kind::Bit)) return value;
    if (from.is_number() && !is_sql_server) return {format("({} <> 0)", value.sql), sql::kBit};
    return cast(value, is_sql_server ? "bit" : "BOOLEAN", sql::kBit);
  }
  Operand number = from.is(Kind::Bit)     ? cast(value, "INTEGER", sql::kInt)
                   : from.is(Kind::Money) ? delivered(value)
                                          : value;
  if (type == DataType::Double) return as_double(number);
  if (number.type.is(Kind::Integer)) return number;
  if (type == DataType::Integer) return cast(rounded(number, 0), "BIGINT", sql::kBigInt);
  const bool fits = from.is_exact() && from.size > 0 && from.scale <= Decimal::kCurrencyScale;
  return fits ? number : rounded(number, Decimal::kCurrencyScale);
}

std::string Speech::literal(const Value& value) const {
  const bool is_sql_server = engine_ == Engine::SqlServer;
  std::string text = to_text(value);
  switch (value.type()) {
    case DataType::Boolean: return is_sql_server ? format("{:d}", value.boolean()) : text;
    case DataType::Double: return format("CAST('{}' AS DOUBLE PRECISION)", text);
    case DataType::Text: return (is_sql_server ? "N" : "") + sql::text_literal(text);
    case DataType::DateTime:
      if (is_sql_server) return format("CAST('{}' AS datetime2)", text);
      std::ranges::replace(text, 'T', ' ');
      return format("TIMESTAMP '{}'", text);
    default: return text;
  }
}

bool Speech::can_spell(const Value& value, const sql::Type& type) const {
  if (value.type() == DataType::Double) return std::isfinite(value.real());
  if (value.type() != DataType::Text) return !type.is(Kind::Time);
  // T-SQL takes a backslash before a line's end for a continuation.
  return !value.text().contains('\0') && (engine_ != Engine::SqlServer || !value.text().contains('\\'));
}

Operand Speech::sum(const Operand& value) const {
  const sql::Type wide = sql::decimal(sql::Type::kMaxPrecision, value.type.scale);
  const bool widens = engine_ == Engine::SqlServer && value.type.is_exact();
  Operand total{format("SUM({})", widens ? sql::cast(value.sql, wide) : value.sql), value.type};
  return engine_ == Engine::DuckDb && value.type.is_exact() ? Operand{sql::cast(total.sql, wide), wide} : total;
}

std::string Speech::any(const Operand& value) const {
  if (value.type.is(Kind::Text) || value.type.is(Kind::Other)) return format("MIN({})", delivered(value).sql);
  if (!value.type.is(Kind::Bit)) return format("MIN({})", value.sql);
  if (engine_ == Engine::SqlServer) return format("CAST(MIN(CAST({} AS int)) AS bit)", value.sql);
  return format("BOOL_AND({})", value.sql);
}

std::string_view Speech::count() const { return engine_ == Engine::SqlServer ? "COUNT_BIG" : "COUNT"; }

std::string Speech::folded(const Operand& text, const star::Item& item) const {
  std::string sql = delivered(text).sql;
  if (item.trimming == star::Trimming::Left || item.trimming == star::Trimming::Both) sql = format("LTRIM({})", sql);
  if (item.trimming == star::Trimming::Right || item.trimming == star::Trimming::Both) sql = format("RTRIM({})", sql);
  return item.collation.case_sensitive() ? sql : format("LOWER({})", sql);
}

std::string Speech::is_beyond_ascii(const Operand& text) const {
  const std::string sql = delivered(text).sql;
  switch (engine_) {
    case Engine::DuckDb: return format("regexp_matches({}, '[^ -~]')", sql);
    case Engine::Trino: return format("regexp_like({}, '[^ -~]')", sql);
    case Engine::SqlServer: return format("{} LIKE N'%[^ -~]%'", sql);
    default: return format("{} ~ '[^ -~]'", sql);
  }
}

}  // namespace ck::live
