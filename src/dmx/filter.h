#pragma once

#include <vector>

#include "base/events.h"
#include "mining/cases.h"
#include "model/mining.h"

namespace ck::dmx {

/// For each case, whether it passes the model's filter.
std::vector<bool> passing_cases(const mining::Structure& structure, const mining::Model& model,
                                const mining::Cases& cases, const Job& job);
/// As `training_cases`, and with the test cases that pass.
mining::Cases filtered_cases(const mining::Structure& structure, const mining::Model& model, const mining::Cases& cases,
                             const Job& job);

}  // namespace ck::dmx
