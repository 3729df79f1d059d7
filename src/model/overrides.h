#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "model/star.h"

namespace ck::star {

/// Out-of-line bindings: where one command reads from, in place of what the model says. They are never stored.
struct Overrides {
  struct Rows {
    SourceId source;
    source::Table rows;  ///< As in `Partition`.
  };

  /// The model's schema with other data sources, tables or source columns. Its dimensions, attributes, roles, facts,
  /// measures and partitions are the model's, in the same order and with the same types. Null if none of that differs.
  std::shared_ptr<const Schema> schema;
  /// Those whose connection string the command gave, and which a deployment's redirection therefore does not replace.
  std::vector<SourceId> given_sources;
  /// By fact and position.
  std::map<std::pair<FactId, std::size_t>, Rows> partitions;
};

}  // namespace ck::star
