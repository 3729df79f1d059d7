#pragma once

#include <map>
#include <string>

#include "model/cube/path.h"
#include "model/model.h"
#include "process/plan.h"

namespace ck::engine {

/// Whether objects of this kind hold data, themselves or in their parts.
bool holds_data(assl::Kind kind);

/// Finds what the paths in commands stand for in one model, which outlives this.
class Objects {
 public:
  explicit Objects(const model::Database& model);

  /// A command for the dimensions and partitions of an object that `holds_data`. Nothing if there is no such object.
  std::optional<process::Command> find(const assl::Path& path) const;

  assl::Path path(star::DimensionId dimension) const;
  assl::Path path(process::PartitionRef partition) const;

 private:
  const model::Database& model_;
  std::vector<std::map<std::string, std::size_t>> partitions_;  ///< By fact, then by ID in lower case.
};

}  // namespace ck::engine
