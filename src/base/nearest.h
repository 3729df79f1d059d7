#pragma once

#include <span>
#include <string_view>

namespace ck {

/// The name that a misspelt one most likely stands for, ignoring the case of A to Z. Empty if none is close.
std::string_view nearest(std::string_view text, std::span<const std::string_view> names);

}  // namespace ck
