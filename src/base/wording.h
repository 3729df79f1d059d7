#pragma once

// Numbers and lists as messages give them.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ck {

/// `1,234,567`
std::string with_commas(std::int64_t number);
/// "1,234 rows"
std::string count_of(std::uint64_t count, std::string_view noun);
/// The first few, and how many more there are.
std::string some_of(std::span<const std::string> things);

}  // namespace ck
