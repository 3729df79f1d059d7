#pragma once

// What a model has learnt, as a tree: the rows of `SELECT * FROM model.CONTENT`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace ck::mining {

/// A row of `NODE_DISTRIBUTION`.
struct Share {
  std::string attribute;
  Value value;
  double support = 0;
  double probability = 0;
  double variance = 0;
  int value_type = 0;  ///< Microsoft's number: 1 missing, 2 existing, 3 continuous, 4 discrete, 5 discretized...
};

struct Node {
  std::string name;                   ///< Unique in the model.
  std::optional<std::size_t> parent;  ///< It comes earlier. Only the first node has none.
  int type = 1;                       ///< Microsoft's number: 1 model, 2 tree, 3 interior, 4 leaf, 5 cluster...
  std::string attribute;
  std::string caption;
  std::string short_caption;
  std::string description;
  std::string rule;           ///< XML, or empty.
  std::string marginal_rule;  ///< Likewise.
  double probability = 0;
  double marginal_probability = 0;
  double support = 0;
  double score = 0;
  std::vector<Share> distribution;
  bool is_member = false;  ///< Of a mining dimension. So is its parent, unless that is the first node.
};

}  // namespace ck::mining
