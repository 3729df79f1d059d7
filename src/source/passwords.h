#pragma once

#include <string>
#include <string_view>

namespace ck::source {

/// What stands for a password in anything that is shown.
inline constexpr std::string_view kPasswordMask = "********";

/// A connection string or URL that is fit to show.
std::string without_passwords(std::string_view connection_string);

}  // namespace ck::source
