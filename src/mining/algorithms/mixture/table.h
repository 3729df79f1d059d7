#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "mining/algorithms/mixture/layout.h"

namespace ck::mining::mixture {

/// A number for each feature and cluster: either sums over the clusters' cases, or weights.
struct Table {
  std::size_t clusters = 0;
  std::vector<double> cells;

  Table() = default;
  Table(std::size_t features, std::size_t cluster_count) : clusters(cluster_count), cells(features * cluster_count) {}

  std::size_t features() const { return cells.size() / clusters; }
  double& at(std::size_t feature, std::size_t cluster) { return cells[feature * clusters + cluster]; }
  double at(std::size_t feature, std::size_t cluster) const { return cells[feature * clusters + cluster]; }

  // Of sums.
  double size(std::size_t cluster) const { return at(0, cluster); }
  /// Gives each cluster its share of a case.
  void add(const Points& points, std::size_t index, std::span<const double> shares);
  /// All clusters as one.
  Table pooled() const;
  Table only(std::span<const std::size_t> chosen) const;
  /// The sum over a field's slots from 1 on.
  double slot_sum(const Field& field, std::size_t cluster, std::size_t from = 0) const;

  /// Of weights: the case's score in each cluster, without the field `ignored` unless that is null.
  void score(const Points& points, std::size_t index, std::span<double> scores, const Field* ignored = nullptr) const;

  auto members(this auto& self) { return std::tie(self.clusters, self.cells); }
};

/// Of standard scores.
struct Moments {
  double count = 0;
  double mean = 0;
  double variance = 0;
};
Moments moments_of(const Table& sums, const Field& field, std::size_t cluster);

/// The probabilities of a field's slots in a cluster, which counts one more case that is like the whole of `pooled`.
/// Slot 0 has that of absence for a presence, and otherwise none.
std::vector<double> slot_chances(const Table& sums, const Table& pooled, const Field& field, std::size_t cluster,
                                 std::size_t from = 0);

/// Weights whose score is the log of the joint density of cluster and case. A missing value is no evidence, but an
/// absent nested row is.
Table likelihood_weights(const Layout& layout, const Table& sums);
/// Weights whose score is minus half the squared distance from the cluster's mean, with an axis for each state.
/// Where a cluster has no values, it lies at the mean of `pooled`.
Table distance_weights(const Layout& layout, const Table& sums, const Table& pooled);

/// Turns scores into shares that add up to 1, and returns the log of the sum of their exponentials.
/// If `is_hard`, the greatest takes all and is returned.
double share_out(std::span<double> scores, bool is_hard);

}  // namespace ck::mining::mixture
