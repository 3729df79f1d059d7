#pragma once

// A `mining::Feed` as JSON, which is how it travels in a `Process` command and stays with a structure.

#include <string>
#include <string_view>

#include "model/mining.h"

namespace ck::assl {

/// The annotation in which a structure without bindings keeps the source of its last `INSERT INTO`.
inline constexpr std::string_view kFeed = "Cubekiln.Feed";

mining::Feed read_feed(std::string_view text);
std::string write_feed(const mining::Feed& feed);

}  // namespace ck::assl
