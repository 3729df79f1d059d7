#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "mining/attributes.h"

namespace ck::mining {

/// One thing that may come true.
struct Outcome {
  std::size_t attribute = 0;
  State state = kMissing;
  double number = 0;  ///< In place of a state, for a continuous attribute. NaN for its being missing.
  double probability = 0;
  double adjusted_probability = 0;  ///< Lowered for what is common anyway.
  double support = 0;               ///< In training cases.
  double variance = 0;
  std::optional<std::size_t> node;  ///< In the content: where it comes from.
};

struct Membership {
  std::size_t node = 0;  ///< The cluster's, in the content.
  double probability = 0;
  double support = 0;
};

/// A model's answers for some cases, which are named by their position. For one thread.
/// What an algorithm cannot answer fails with an error that says so.
class Predictor {
 public:
  virtual ~Predictor() = default;

  /// Of a predicted attribute, whose own value in the case is disregarded. It has each state, the missing one too, or
  /// else the expected number and its being missing. The likeliest comes first.
  virtual std::vector<Outcome> histogram(std::size_t index, std::size_t attribute);
  /// For each row that a predicted nested table may have, its presence, the likeliest first. Those that the case has
  /// are among them. `table` is in `Model::columns`.
  virtual std::vector<Outcome> rows(std::size_t index, std::size_t table);
  /// All clusters, the likeliest first.
  virtual std::vector<Membership> clusters(std::size_t index);
  /// From 0 to 1, how typical the case is of the clusters; or else its plain density.
  virtual double likelihood(std::size_t index, bool normalized);
  /// For each of the next steps of the case's sequence, a histogram, given that the earlier ones are the likeliest.
  virtual std::vector<std::vector<Outcome>> continuation(std::size_t index, std::size_t steps);
  /// The lowest nodes that the case falls in: its cluster, its leaf of each tree, the itemsets and rules that it has.
  virtual std::vector<std::size_t> nodes(std::size_t index);
};

/// One column of a time series model for one value of its series key.
struct Series {
  Value key;               ///< Null if the model has only a time key.
  std::size_t column = 0;  ///< In `Model::columns`.

  auto members(this auto& self) { return std::tie(self.key, self.column); }
};

struct Forecast {
  Value time;
  double value = 0;
  double variance = 0;
};

}  // namespace ck::mining
