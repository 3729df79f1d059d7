#pragma once

// What `cubekiln process` needs for tabular databases.

#include <string_view>
#include <vector>

#include "cli/commands.h"
#include "cli/inventory.h"

namespace ck::cli {

/// The TMSL that refreshes the objects together. `type` is TMSL's.
engine::Statement refresh_command(Client& client, const std::vector<Inventory::Item>& objects,
                                  const ProcessOptions& options, std::string_view type);

/// Gives the partitions of a database of level 1050 to 1103 the paths that ASSL has for them.
void place_in_measure_groups(Client& client, std::vector<Inventory::Item>& objects);

}  // namespace ck::cli
