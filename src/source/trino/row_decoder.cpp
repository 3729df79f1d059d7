#include "source/trino/row_decoder.h"

#include <charconv>

#include "base/date.h"
#include "source/database/values.h"

namespace ck::source::trino {
namespace {

using Kind = sql::Type::Kind;

constexpr std::size_t kBatchRows = 8192;

/// `NaN` and `Infinity` come as strings, in spellings that `from_chars` reads.
template <typename Number>
Number number_in(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) fail_malformed();
  return number;
}

/// Places after the sixth are cut off.
std::int64_t moment_in(std::string_view text, std::string_view name) {
  constexpr std::string_view kFinest = "2024-01-31 17:05:09.123456";
  const std::size_t zone = text.find(' ', kFinest.find(' ') + 2);
  if (zone != std::string_view::npos && text.substr(zone) != " UTC") {
    fail(ErrorKind::Source, "The column '{}' holds {:.80}. Convert it with AT TIME ZONE 'UTC' in the query.", name,
         text);
  }
  const std::optional<DateTime> moment = parse_iso(text.substr(0, std::min(zone, kFinest.size())));
  if (!moment) refuse_date(name);
  return moment->microseconds;
}

}  // namespace

void RowDecoder::open(std::string_view data) {
  json_ = JsonCursor(data);
  if (!data.empty()) json_.expect('[');
  has_rows_ = !data.empty() && !json_.accept(']');
}

void RowDecoder::decode(Batch& batch) {
  batch.columns.resize(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i)
    batch.columns[i].reset(arrival_type(fields_[i].type), fields_[i].type.scale);
  for (batch.rows = 0; has_rows_ && batch.rows < kBatchRows; ++batch.rows) {
    json_.expect('[');
    if (fields_.empty()) json_.skip();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (i > 0) json_.expect(',');
      append(fields_[i], batch.columns[i]);
    }
    while (json_.accept(',')) json_.skip();
    json_.expect(']');
    has_rows_ = json_.accept(',');
    if (!has_rows_) json_.expect(']');
  }
  for (Column& column : batch.columns) finish_column(column);
}

void RowDecoder::append(const sql::Field& field, Column& column) {
  if (json_.accept_null()) return column.append(Value());
  const std::string_view text = json_.text();
  switch (field.type.kind) {
    case Kind::Bit:
      if (text != "true" && text != "false") fail_malformed();
      return column.integers.push_back(text == "true" ? 1 : 0);
    case Kind::Integer: return column.integers.push_back(number_in<std::int64_t>(text));
    case Kind::Money:
    case Kind::Decimal: return append_decimal(column, text, field.name);
    case Kind::Real: return column.doubles.push_back(number_in<float>(text));
    case Kind::Float: return column.doubles.push_back(number_in<double>(text));
    case Kind::Time: return column.integers.push_back(moment_in(format("1899-12-30 {}", text), field.name));
    case Kind::Date:
    case Kind::DateTime:
    case Kind::DateTime2: return column.integers.push_back(moment_in(text, field.name));
    case Kind::Binary: return column.append(Value());
    default: return column.append_text(text);
  }
}

}  // namespace ck::source::trino
