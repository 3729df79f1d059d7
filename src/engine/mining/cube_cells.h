#pragma once

#include "process/run.h"

namespace ck::engine {

/// For `process::Environment::read_cells`: evaluates the cells as an administrator's MDX would, script and all.
std::vector<Value> read_cube_cells(const Settings& settings, const decltype(process::Environment::remote)& remote,
                                   const std::shared_ptr<const data::Snapshot>& snapshot,
                                   std::pair<star::FactId, star::MeasureId> measure, const process::CubeCells& cells,
                                   const Job& job);

}  // namespace ck::engine
