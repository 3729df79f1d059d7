#pragma once

#include <span>
#include <string_view>

namespace ck::source::parquet {

/// So many bytes may be read past the input, and written past the output.
inline constexpr std::size_t kSnappySlack = 64;

/// Snappy's raw format. False unless the input is sound and fills the output exactly.
bool decompress_snappy(std::string_view input, std::span<char> output);

}  // namespace ck::source::parquet
