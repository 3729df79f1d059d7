#pragma once

// What the tests of the supervised algorithms share.

#include "mining/fixture.h"

namespace ck::mining {

/// The outcomes of an attribute for one case, the likeliest first.
inline std::vector<Outcome> outcomes_for(const Trained& trained, const Fixture& fixture, const Fixture::Row& row,
                                         std::string_view attribute) {
  return trained.predictor(fixture.blank().add(row).cases(), Fixture::job())
      ->histogram(0, attribute_named(trained, attribute));
}

inline double probability_of(const Trained& trained, const std::vector<Outcome>& outcomes, const Value& value) {
  const auto found =
      std::ranges::find(outcomes, value, [&](const Outcome& outcome) { return trained.value_of(outcome); });
  check(found != outcomes.end(), "the value is among the outcomes");
  return found->probability;
}

inline std::vector<Node> nodes_of_type(const Trained& trained, int type) {
  std::vector<Node> nodes = trained.content();
  std::erase_if(nodes, [&](const Node& node) { return node.type != type; });
  return nodes;
}

inline std::vector<std::string> captions_of_type(const Trained& trained, int type) {
  std::vector<std::string> captions;
  for (const Node& node : nodes_of_type(trained, type)) captions.push_back(node.caption);
  return captions;
}

inline const Share& share_in(const Node& node, std::string_view attribute, int value_type) {
  const auto found = std::ranges::find_if(node.distribution, [&](const Share& share) {
    return share.attribute == attribute && share.value_type == value_type;
  });
  check(found != node.distribution.end(), "the node has the row");
  return *found;
}

}  // namespace ck::mining
