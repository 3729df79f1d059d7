#include "process/cleaning.h"

#include <algorithm>

#include "base/date.h"
#include "base/error.h"
#include "data/key_index.h"
#include "model/trimming.h"

namespace ck::process {
namespace {

using star::Item;

bool blanks_nulls(const Item& item) { return item.nulls == star::NullProcessing::ZeroOrBlank; }

bool is_invalid_in_xml(char c) { return c >= 0 && c < 0x20 && c != '\t' && c != '\n' && c != '\r'; }

void append_clean_text(std::string_view text, const Item& item, Column& out) {
  if (item.invalid_xml == star::InvalidXml::Preserve) return out.append_text(star::trimmed(text, item.trimming));
  std::string valid(text);
  if (item.invalid_xml == star::InvalidXml::Remove) std::erase_if(valid, is_invalid_in_xml);
  std::ranges::replace_if(valid, is_invalid_in_xml, '?');
  out.append_text(star::trimmed(valid, item.trimming));
}

bool is_clean(const ColumnView& raw, const Item& item) {
  if (raw.type != item.type) return false;
  switch (raw.type) {
    case DataType::Decimal: return raw.scale == Decimal::kCurrencyScale;
    case DataType::DateTime: return raw.nulls.empty() || !blanks_nulls(item);
    case DataType::Text:
      for (std::size_t row = 0; row < raw.size; ++row) {
        if (star::trimmed(raw.text(row), item.trimming).size() != raw.text(row).size()) return false;
      }
      return item.invalid_xml == star::InvalidXml::Preserve;
    default: return true;
  }
}

/// A null's slot already holds zero or "".
ColumnView with_nulls_processed(ColumnView column, const Item& item) {
  if (blanks_nulls(item)) column.nulls = {};
  return column;
}

Value converted(const Value& value, const Item& item) {
  // A date would convert to its day number, but a column that has become one is a mistake.
  const bool is_stray_date = value.type() == DataType::DateTime && item.type != DataType::DateTime;
  const auto result = is_stray_date ? std::nullopt : try_convert(value, item.type);
  if (!result) {
    fail(ErrorKind::Source, "The value '{:.200}' of column '{}' is not of the type that the model declares, {}.",
         to_text(value), item.column, to_string(item.type));
  }
  if (result->type() == DataType::Decimal) return result->decimal().rescaled(Decimal::kCurrencyScale);
  return *result;
}

}  // namespace

Column column_for(const Item& item) {
  return {item.type, item.type == DataType::Decimal ? Decimal::kCurrencyScale : 0};
}

ColumnView clean(const ColumnView& raw, const Item& item, Column& scratch) {
  if (is_clean(raw, item)) return with_nulls_processed(raw, item);
  scratch.reset(item.type, column_for(item).scale);
  for (std::size_t row = 0; row < raw.size; ++row) {
    if (raw.is_null(row)) {
      scratch.append(item.type == DataType::DateTime && blanks_nulls(item) ? Value(from_serial(0)) : Value());
    } else if (item.type != DataType::Text) {
      scratch.append(converted(raw.value(row), item));
    } else if (raw.type == DataType::Text) {
      append_clean_text(raw.text(row), item, scratch);
    } else {
      scratch.append_text(data::display_text(raw.value(row)));
    }
  }
  return with_nulls_processed(scratch.view(), item);
}

ColumnView clean_measure(const ColumnView& raw, const Item& item, Column& scratch) {
  const bool exact = raw.type == DataType::Integer || raw.type == DataType::Decimal;
  const bool fits =
      item.type == DataType::Double || (item.type == DataType::Decimal && raw.scale <= Decimal::kCurrencyScale);
  return exact && fits ? with_nulls_processed(raw, item) : clean(raw, item, scratch);
}

}  // namespace ck::process
