#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ck::source {

std::string to_base64(std::string_view bytes);
/// Nothing if the text is not padded Base64, once the characters in `ignored` are left out.
std::optional<std::string> from_base64(std::string_view text, const char* ignored = nullptr);

}  // namespace ck::source
