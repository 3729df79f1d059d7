#pragma once

// What Microsoft_Clustering and Microsoft_Sequence_Clustering have in common. Within a cluster, attributes are
// independent and a sequence is a Markov chain.

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "mining/algorithms/mixture/table.h"

namespace ck::mining::mixture {

inline constexpr double kMaxClusters = 256;

struct Settings {
  std::size_t clusters = 0;  ///< 0 chooses by BIC.
  bool is_hard = false;      ///< K-means in place of EM.
  std::uint64_t seed = 0;
  double minimum_support = 1;
  std::size_t restarts = 10;
  double tolerance = 1e-4;      ///< The gain in score for each case below which fitting ends.
  std::size_t sample = 50'000;  ///< The cases that are fitted first.
  bool fits_all = false;        ///< Whether all of them are fitted after that.
  Limits limits;
};

/// The largest cluster comes first.
struct Mixture {
  bool is_hard = false;
  Layout inputs;
  Table fitted;  ///< Sums of the inputs, which decide where a case belongs.
  Layout all;
  Table totals;      ///< Sums of all attributes over all training cases, shared out by `fitted`.
  double score = 0;  ///< The log likelihood for each case, less the penalty of BIC.

  /// Null unless it has one. It is among `all`.
  const Field* sequence() const;

  auto members(this auto& self) {
    return std::tie(self.is_hard, self.inputs, self.fitted, self.all, self.totals, self.score);
  }
};

Mixture fit(const Training& training, const Settings& settings);
/// Those by which a case is assigned.
Table weights_of(const Layout& layout, const Table& sums, bool is_hard);

/// The root, then the clusters in order, then the nodes of the sequence.
std::vector<Node> content_of(const Mixture& mixture, const Subject& subject);
inline std::size_t node_of(std::size_t cluster) { return cluster + 1; }

std::unique_ptr<Learned> learned(Mixture mixture);
std::unique_ptr<Learned> load(Loader& loader);

}  // namespace ck::mining::mixture
