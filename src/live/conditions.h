#pragma once

// Tests, as SQL. Each function gives nothing where that would be too long, or where a value has no literal.

#include "live/question.h"
#include "live/speech.h"

namespace ck::live {

inline constexpr std::string_view kNever = "1 = 0";

/// For a test with a list. `raw` is the key's column.
std::optional<std::string> condition_by_list(const Test& test, const Operand& raw, const Speech& speech);

/// For any test. `columns` are the key's, delivered, and `spellings` all distinct rows of them.
std::optional<std::string> condition_by_spellings(const Test& test, std::span<const Operand> columns,
                                                  std::span<const source::Batch> spellings, const Speech& speech);

/// The code of a row whose columns are all null.
Code code_of_null(const Key& key);

}  // namespace ck::live
