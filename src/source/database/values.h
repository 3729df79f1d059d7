#pragma once

// What the drivers share. Their decoders append to a column's arrays directly, and nulls with `Column::append`.

#include <string_view>

#include "base/column.h"
#include "sql/type.h"

namespace ck::source {

/// Fails with `ErrorKind::Source` and the words on one line. `state` is the SQLSTATE, if there is one.
[[noreturn]] void fail_with_driver_words(std::string_view words, std::string_view state);

/// The type in which such a column arrives.
DataType arrival_type(const sql::Type& type);

/// Appends a number such as `-12.50` to a column of decimals, exactly or not at all.
void append_decimal(Column& column, std::string_view text, std::string_view name);
[[noreturn]] void refuse_date(std::string_view name);
/// After the last row: makes the marks of nulls, if there are any, as long as the column.
void finish_column(Column& column);

}  // namespace ck::source
