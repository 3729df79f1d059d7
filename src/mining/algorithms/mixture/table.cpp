#include "mining/algorithms/mixture/table.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ck::mining::mixture {
namespace {

/// How many of the cluster's cases have each slot.
std::vector<double> slot_counts(const Table& sums, const Field& field, std::size_t cluster, std::size_t from) {
  std::vector<double> counts(field.width);
  for (std::size_t slot = 1; slot < field.width; ++slot) counts[slot] = sums.at(field.feature(slot, from), cluster);
  if (field.kind == Attribute::Kind::Presence) counts[0] = std::max(0.0, sums.size(cluster) - counts[1]);
  return counts;
}

/// Returns whether there was anything to divide.
bool normalize(std::vector<double>& counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total <= 0) return false;
  for (double& count : counts) count /= total;
  return true;
}

/// Sets the weights of all states. `weigh(field, cluster, from)` gives them by slot.
void weigh_slots(const Layout& layout, Table& weights, const auto& weigh) {
  for (const Field& field : layout.fields) {
    if (field.is_number()) continue;
    for (std::size_t from = 0; from < (field.is_sequence() ? field.width : 1); ++from) {
      for (std::size_t cluster = 0; cluster < weights.clusters; ++cluster) {
        const std::vector<double> by_slot = weigh(field, cluster, from);
        // Absence has no feature, so it is counted for every case and taken back for those that are present.
        const double absent = field.kind == Attribute::Kind::Presence ? by_slot[0] : 0;
        weights.at(0, cluster) += absent;
        weights.at(field.feature(0, from), cluster) = absent;
        for (std::size_t slot = 1; slot < field.width; ++slot) {
          weights.at(field.feature(slot, from), cluster) = by_slot[slot] - absent;
        }
      }
    }
  }
}

void weigh_number(Table& weights, const Field& field, std::size_t cluster, double mean, double variance) {
  weights.at(field.first, cluster) = -mean * mean / (2 * variance);
  weights.at(field.first + 1, cluster) = mean / variance;
  weights.at(field.first + 2, cluster) = -1 / (2 * variance);
}

}  // namespace

void Table::add(const Points& points, std::size_t index, std::span<const double> shares) {
  const std::size_t width = clusters;
  for (std::size_t cluster = 0; cluster < width; ++cluster) {
    const double share = shares[cluster];
    if (share == 0) continue;
    double* const column = cells.data() + cluster;
    column[0] += share;
    for (const Feature mark : points.marks(index)) column[mark * width] += share;
    for (const auto [first, score] : points.numbers(index)) {
      column[first * width] += share;
      column[(first + 1) * width] += share * score;
      column[(first + 2) * width] += share * score * score;
    }
  }
}

Table Table::pooled() const {
  Table all(features(), 1);
  for (std::size_t feature = 0; feature < all.cells.size(); ++feature) {
    for (std::size_t cluster = 0; cluster < clusters; ++cluster) all.cells[feature] += at(feature, cluster);
  }
  return all;
}

Table Table::only(std::span<const std::size_t> chosen) const {
  Table some(features(), chosen.size());
  for (std::size_t feature = 0; feature < features(); ++feature) {
    for (std::size_t i = 0; i < chosen.size(); ++i) some.at(feature, i) = at(feature, chosen[i]);
  }
  return some;
}

double Table::slot_sum(const Field& field, std::size_t cluster, std::size_t from) const {
  double sum = 0;
  for (std::size_t slot = 1; slot < field.width; ++slot) sum += at(field.feature(slot, from), cluster);
  return sum;
}

void Table::score(const Points& points, std::size_t index, std::span<double> scores, const Field* ignored) const {
  const std::size_t width = clusters;
  const std::size_t ignored_first = ignored == nullptr ? 0 : ignored->first;
  const std::size_t ignored_size = ignored == nullptr ? 0 : ignored->size();
  std::copy_n(cells.begin(), width, scores.begin());
  if (ignored != nullptr && !ignored->is_number()) {
    for (std::size_t cluster = 0; cluster < width; ++cluster) scores[cluster] -= at(ignored_first, cluster);
  }
  for (const Feature mark : points.marks(index)) {
    if (mark - ignored_first < ignored_size) continue;
    const double* const row = &cells[mark * width];
    for (std::size_t cluster = 0; cluster < width; ++cluster) scores[cluster] += row[cluster];
  }
  for (const auto [first, score] : points.numbers(index)) {
    if (first == ignored_first) continue;
    const double* const row = &cells[first * width];
    for (std::size_t cluster = 0; cluster < width; ++cluster) {
      scores[cluster] += row[cluster] + score * (row[width + cluster] + score * row[2 * width + cluster]);
    }
  }
}

Moments moments_of(const Table& sums, const Field& field, std::size_t cluster) {
  const double count = sums.at(field.first, cluster);
  if (count <= 0) return {};
  const double mean = sums.at(field.first + 1, cluster) / count;
  return {count, mean, std::max(0.0, sums.at(field.first + 2, cluster) / count - mean * mean)};
}

std::vector<double> slot_chances(const Table& sums, const Table& pooled, const Field& field, std::size_t cluster,
                                 std::size_t from) {
  std::vector<double> usual = slot_counts(pooled, field, 0, from);
  const std::size_t first = field.kind == Attribute::Kind::Presence ? 0 : 1;
  for (std::size_t slot = first; slot < field.width; ++slot) usual[slot] += 1 / static_cast<double>(field.width);
  normalize(usual);
  std::vector<double> chances = slot_counts(sums, field, cluster, from);
  for (std::size_t slot = first; slot < field.width; ++slot) chances[slot] += usual[slot];
  normalize(chances);
  return chances;
}

Table likelihood_weights(const Layout& layout, const Table& sums) {
  const Table pooled = sums.pooled();
  Table weights(layout.size(), sums.clusters);
  for (std::size_t cluster = 0; cluster < sums.clusters; ++cluster) {
    weights.at(0, cluster) = std::log(std::max(sums.size(cluster) / pooled.size(0), 1e-100));
    for (const Field& field : layout.fields) {
      if (!field.is_number()) continue;
      constexpr double kPrior =
          0.1;  // So much of a case, of the variance of all, keeps a small cluster from collapsing.
      const auto [count, mean, variance] = moments_of(sums, field, cluster);
      const double smoothed = std::max((count * variance + kPrior) / (count + kPrior), field.least_variance);
      weigh_number(weights, field, cluster, mean, smoothed);
      weights.at(field.first, cluster) -= std::log(2 * std::numbers::pi * smoothed) / 2 + std::log(field.scale);
    }
  }
  weigh_slots(layout, weights, [&](const Field& field, std::size_t cluster, std::size_t from) {
    std::vector<double> chances = slot_chances(sums, pooled, field, cluster, from);
    for (double& chance : chances) chance = chance > 0 ? std::log(chance) : 0;
    return chances;
  });
  return weights;
}

Table distance_weights(const Layout& layout, const Table& sums, const Table& pooled) {
  Table weights(layout.size(), sums.clusters);
  for (const Field& field : layout.fields) {
    for (std::size_t cluster = 0; field.is_number() && cluster < sums.clusters; ++cluster) {
      weigh_number(weights, field, cluster, moments_of(sums, field, cluster).mean, 1);
    }
  }
  weigh_slots(layout, weights, [&](const Field& field, std::size_t cluster, std::size_t from) {
    std::vector<double> mean = slot_counts(sums, field, cluster, from);
    if (!normalize(mean)) {
      mean = slot_counts(pooled, field, 0, from);
      normalize(mean);
    }
    const double length = std::inner_product(mean.begin(), mean.end(), mean.begin(), 0.0);
    for (double& part : mean) part -= (length + 1) / 2;
    return mean;
  });
  return weights;
}

double share_out(std::span<double> scores, bool is_hard) {
  const auto best = std::ranges::max_element(scores);
  const double peak = *best;
  if (is_hard) {
    std::ranges::fill(scores, 0);
    *best = 1;
    return peak;
  }
  constexpr double kNegligible = -25;
  double total = 0;
  for (double& score : scores) {
    score = score - peak < kNegligible ? 0 : std::exp(score - peak);
    total += score;
  }
  const double factor = 1 / total;
  for (double& score : scores) score *= factor;
  return peak + std::log(total);
}

}  // namespace ck::mining::mixture
