#pragma once

// The forms in which a refresh gives its steps.

#include <span>
#include <vector>

#include "engine/refresh/loader.h"
#include "engine/rowset.h"

namespace ck::engine {

/// For a part that is not kept.
refresh::Step step_of(const refresh::Verdict& verdict);
/// In the order in which they run. The parts of a table that are kept for one reason share a step.
std::vector<refresh::Step> steps_of(Agenda& agenda, std::vector<refresh::Step> layout);
Rowset rowset_of(std::span<const refresh::Step> steps);
/// The XMLA or TMSL that does the same, in one row. It has none if there is nothing to do.
Rowset script_of(const Agenda& agenda, std::span<const refresh::Step> layout, bool is_tmsl);

}  // namespace ck::engine
