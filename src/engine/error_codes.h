#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace ck::engine {

/// The number by which clients know such an error.
std::uint32_t error_code(ErrorKind kind);
/// An unknown number stands for an internal error.
ErrorKind error_kind(std::string_view decimal_code);

}  // namespace ck::engine
