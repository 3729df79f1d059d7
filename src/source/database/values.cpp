#include "source/database/values.h"

#include "base/error.h"
#include "base/text.h"

namespace ck::source {

void fail_with_driver_words(std::string_view words, std::string_view state) {
  std::string line;
  for (const char c : trim(words)) {
    const bool space = c == ' ' || c == '\n' || c == '\r' || c == '\t';
    if (!space || !line.ends_with(' ')) line += space ? ' ' : c;
  }
  if (line.empty()) line = "The driver failed and gave no reason";
  if (!state.empty()) fail(ErrorKind::Source, "{:.2000} (SQLSTATE {}).", line, state);
  fail(ErrorKind::Source, "{:.2000}{}", line, line.ends_with('.') || line.ends_with('?') ? "" : ".");
}

DataType arrival_type(const sql::Type& type) {
  if (type.is(sql::Type::Kind::Bit)) return DataType::Boolean;
  if (type.is(sql::Type::Kind::Integer)) return DataType::Integer;
  if (type.is_exact()) return DataType::Decimal;
  if (type.is_approximate()) return DataType::Double;
  return type.is_temporal() ? DataType::DateTime : DataType::Text;
}

void append_decimal(Column& column, std::string_view text, std::string_view name) {
  std::optional<Decimal> number = Decimal::parse(text);
  if (!number && text.contains('.')) number = Decimal::parse(text.substr(0, text.find_last_not_of('0') + 1));
  if (!number) {
    fail(ErrorKind::Source,
         "The column '{}' holds {:.60}, which is not a number of at most 38 digits. Round it, or cast it to a "
         "floating-point type, in the query.",
         name, text);
  }
  if (number->scale == column.scale) return column.decimals.push_back(number->units);
  try {
    column.append(*number);
  } catch (const Error& error) {
    fail(ErrorKind::Source, "{} Round the column '{}', or cast it to a floating-point type, in the query.",
         error.what(), name);
  }
}

void refuse_date(std::string_view name) {
  fail(ErrorKind::Source, "The column '{}' holds a date outside the years 1 to 9999.", name);
}

void finish_column(Column& column) {
  if (!column.nulls.empty()) column.nulls.resize(column.size());
}

}  // namespace ck::source
