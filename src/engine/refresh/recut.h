#pragma once

// Carries out the plans of policies, by the commands that anyone could send.

#include <span>
#include <vector>

#include "engine/draft.h"
#include "refresh/policy/layout.h"
#include "refresh/verdict.h"

namespace ck::engine {

struct Recut {
  const refresh::Table* table = nullptr;
  refresh::policy::Plan plan;
};

/// What `recut` would do, without the commands.
std::vector<refresh::Step> steps_of(const Recut& recut);
/// The tables are of the draft as it is now, which ends settled. Each step has its command.
std::vector<refresh::Step> recut(Draft& draft, std::span<const Recut> recuts, const Job& job);

}  // namespace ck::engine
