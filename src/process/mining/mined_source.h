#pragma once

#include <memory>

#include "process/plan.h"
#include "source/source.h"

namespace ck::process {

/// A trained model as the source of a step that `follows_training`: the nodes of its dimension, or its bridge.
std::unique_ptr<source::Source> mined_source(const data::Snapshot& snapshot, const Step& step);

}  // namespace ck::process
