#pragma once

#include <string>
#include <string_view>

namespace ck {

/// The text with U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace ck
