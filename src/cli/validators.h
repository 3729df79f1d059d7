#pragma once

#include <CLI/CLI.hpp>

#include "base/text.h"

namespace ck::cli {

/// An empty argument is usually an unset shell variable, and must not pass for "all" or "the default".
inline const CLI::Validator kNotEmpty([](const std::string& text) { return trim(text).empty() ? "it is empty" : ""; },
                                      "");

}  // namespace ck::cli
