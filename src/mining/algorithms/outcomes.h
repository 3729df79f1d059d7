#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "mining/algorithms/supervised/description.h"

namespace ck::mining {

/// `usual` is the probability among all training cases.
inline double adjust_probability(double probability, double usual) { return probability * (1 - usual); }

inline void sort_by_probability(std::vector<Outcome>& outcomes) {
  std::ranges::stable_sort(outcomes, std::greater(), &Outcome::probability);
}

/// A row of a distribution, for a state that so many of `total` cases have.
inline Share state_share(const Attribute& attribute, State state, double support, double total) {
  Share share = supervised::share_of(attribute, state);
  share.support = support;
  share.probability = total > 0 ? support / total : 0;
  return share;
}

}  // namespace ck::mining
