#pragma once

// For the rowsets of operations, in which what is absent is null.

#include <cstdint>
#include <optional>
#include <string>

#include "base/value.h"

namespace ck::engine {

inline Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

inline Value count_or_null(std::optional<std::uint64_t> count) {
  return count ? Value(static_cast<std::int64_t>(*count)) : Value();
}

}  // namespace ck::engine
