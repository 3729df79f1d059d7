#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/client.h"

namespace ck::cli {

struct DesignOptions {
  std::string database;
  std::string group;
  std::string design;  ///< The ID of one to add to. Empty for the one that the group's partitions use, or a new one.
  std::optional<std::int64_t> storage;
  std::optional<double> optimization;
  bool from_queries = false;
  bool plan = false;
};
/// Designs aggregations for a measure group, and prints the design.
void design(Client& client, const DesignOptions& options);

}  // namespace ck::cli
