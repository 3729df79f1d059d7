#pragma once

#include <map>
#include <set>

#include "mining/fixture.h"

namespace ck::mining {

inline std::size_t count_nodes(const Trained& trained, int type) {
  return std::ranges::count(trained.content(), type, &Node::type);
}

/// The share of the cases that are with the majority of their planted group, or 0 if two groups share a cluster.
inline double recovery(const Trained& trained, const Fixture& fixture, const std::vector<int>& groups) {
  const auto predictor = trained.predictor(fixture.cases(), Fixture::job());
  std::map<int, std::map<std::size_t, double>> counts;
  for (std::size_t i = 0; i < groups.size(); ++i) ++counts[groups[i]][predictor->clusters(i).front().node];
  std::set<std::size_t> taken;
  double together = 0;
  for (const auto& [group, by_node] : counts) {
    const auto best = std::ranges::max_element(by_node, {}, [](const auto& entry) { return entry.second; });
    if (!taken.insert(best->first).second) return 0;
    together += best->second;
  }
  return together / static_cast<double>(groups.size());
}

}  // namespace ck::mining
