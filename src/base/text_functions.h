#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/collation.h"

/// The text and date functions of VBA, which MDX and DAX share. Lengths count characters, and positions count them
/// from 1. An argument out of range is an `Invalid` error that names the function.
namespace ck::vba {

/// No function makes a longer text.
inline constexpr std::size_t kMaxTextBytes = std::size_t{1} << 28;

std::int64_t len(std::string_view text);
// These views are parts of `text`.
std::string_view left(std::string_view text, std::int64_t length);
std::string_view right(std::string_view text, std::int64_t length);
std::string_view mid(std::string_view text, std::int64_t start, std::int64_t length = INT64_MAX);
/// The trims remove spaces only.
std::string_view trim(std::string_view text);
std::string_view ltrim(std::string_view text);
std::string_view rtrim(std::string_view text);

/// Excel's `TRIM`: runs of spaces inside the text also become one.
std::string squeeze(std::string_view text);

std::string ucase(std::string_view text);
std::string lcase(std::string_view text);

/// The first position of `sought` at or after `start`, or 0. With no collation, characters must be identical.
std::int64_t instr(std::string_view text, std::string_view sought, std::int64_t start = 1,
                   const Collation* collation = nullptr);
/// The text from `start` on, with the first `count` occurrences replaced; -1 means all.
std::string replace(std::string_view text, std::string_view sought, std::string_view replacement,
                    std::int64_t start = 1, std::int64_t count = -1, const Collation* collation = nullptr);

/// The number that the text begins with, white space aside, or 0. `&H` and `&O` begin hexadecimal and octal.
double val(std::string_view text);

}  // namespace ck::vba
