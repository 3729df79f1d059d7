#pragma once

#include <memory>

#include "engine/operations.h"

namespace ck::engine {

/// Runs the checks that the database carries on a state that is not committed yet. Fails with `ErrorKind::Refused`,
/// naming each that does not pass and what it found. With no checks it reads nothing.
void require_checks_pass(const std::shared_ptr<const DatabaseState>& candidate, const Operation& operation);

}  // namespace ck::engine
