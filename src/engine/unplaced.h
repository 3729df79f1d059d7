#pragma once

#include "base/error.h"

namespace ck::engine {

/// The error of a JSON command that we wrote on one line for the user, without the place in it, which the user has
/// never seen.
Error without_place(const Error& error);

}  // namespace ck::engine
