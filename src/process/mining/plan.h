#pragma once

#include <functional>

#include <set>
#include "process/plan.h"

namespace ck::mining {
struct Structure;
}

namespace ck::process {

/// `make_plan` for a database with mining structures. `plan_cubes` gives the steps on dimensions, partitions and cubes.
/// Each side is added what the other needs: a structure its cube, a mining dimension its model, and a model that
/// changes its dimensions.
Plan plan_with_mining(const data::Snapshot& snapshot, std::span<const Command> commands,
                      const std::function<Plan(std::span<const Command>)>& plan_cubes);

// What a structure reads of its cube. A measure's expression or the script may lead to any measure group.
std::set<star::DimensionId> dimensions_read(const model::Database& database, const mining::Structure& structure);
std::set<star::FactId> facts_read(const model::Database& database, const mining::Structure& structure);

/// Why the model does not suit its algorithm, or "". A command on the whole database passes over such a model.
std::string flaw_of(const mining::Structure& structure, std::size_t model);

/// Whether the step fills a mining dimension or its bridge, and so follows the training.
bool follows_training(const Step& step, const star::Schema& schema);

}  // namespace ck::process
