#include "mining/buckets.h"

#include <algorithm>
#include <limits>
#include <span>

namespace ck::mining {
namespace {

/// Positions among the sorted numbers, from 0 to their count. None parts equal numbers.
using Cuts = std::vector<std::size_t>;

Cuts between_distinct(std::span<const double> sorted) {
  Cuts cuts{0};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] != sorted[i - 1]) cuts.push_back(i);
  }
  cuts.push_back(sorted.size());
  return cuts;
}

/// Each bucket takes its share of what is left, so a number that fills more than one does not cost a bucket.
Cuts equal_areas(const Cuts& possible, std::size_t buckets) {
  if (possible.size() <= buckets + 1) return possible;
  Cuts cuts{0};
  auto last = possible.begin();
  for (std::size_t left = buckets; left > 1; --left) {
    const std::size_t goal = *last + (possible.back() - *last) / left;
    auto next = std::lower_bound(last + 1, possible.end() - static_cast<std::ptrdiff_t>(left), goal);
    if (next > last + 1 && *next > goal && goal - next[-1] < *next - goal) --next;
    cuts.push_back(*next);
    last = next;
  }
  cuts.push_back(possible.back());
  return cuts;
}

/// The cuts that leave the least sum of squares within buckets, chosen from a grid of quantiles and of equal widths.
Cuts clusters(std::span<const double> sorted, const Cuts& possible, std::size_t buckets) {
  constexpr std::size_t kGrid = 256;
  if (possible.size() <= buckets + 1) return possible;
  const double scale = std::max(-sorted.front(), sorted.back());
  const auto shifted = [&](double number) { return number / scale - sorted.front() / scale; };
  Cuts grid = equal_areas(possible, std::max(buckets, kGrid));
  for (std::size_t i = 1; i < kGrid; ++i) {
    const double bound = shifted(sorted.back()) * static_cast<double>(i) / kGrid;
    grid.push_back(std::ranges::lower_bound(sorted, bound, {}, shifted) - sorted.begin());
  }
  std::ranges::sort(grid);
  grid.erase(std::ranges::unique(grid).begin(), grid.end());

  std::vector<double> sums(grid.size());
  for (std::size_t cell = 1; cell < grid.size(); ++cell) {
    sums[cell] = sums[cell - 1];
    for (std::size_t i = grid[cell - 1]; i < grid[cell]; ++i) sums[cell] += shifted(sorted[i]);
  }
  // The squares within buckets are least where those of the buckets' means are greatest.
  constexpr double kNever = -std::numeric_limits<double>::infinity();
  std::vector<double> best(grid.size(), kNever);
  best[0] = 0;
  std::vector<Cuts> begins(buckets, Cuts(grid.size()));
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    std::vector<double> next(grid.size(), kNever);
    for (std::size_t end = bucket + 1; end < grid.size(); ++end) {
      for (std::size_t begin = bucket; begin < end; ++begin) {
        const double sum = sums[end] - sums[begin];
        const double gain = best[begin] + sum * sum / static_cast<double>(grid[end] - grid[begin]);
        if (gain <= next[end]) continue;
        next[end] = gain;
        begins[bucket][end] = begin;
      }
    }
    best = std::move(next);
  }
  Cuts cuts(buckets + 1);
  for (std::size_t end = grid.size() - 1; buckets > 0; --buckets) {
    cuts[buckets] = grid[end];
    end = begins[buckets - 1][end];
  }
  return cuts;
}

}  // namespace

std::vector<double> bucket_edges(std::vector<double> numbers, Discretization method, int buckets) {
  if (numbers.empty()) return {};
  std::ranges::sort(numbers);
  const std::size_t count = buckets > 0 ? buckets : 5;
  const Cuts possible = between_distinct(numbers);
  const Cuts cuts =
      method == Discretization::Clusters ? clusters(numbers, possible, count) : equal_areas(possible, count);
  std::vector<double> edges;
  for (const std::size_t cut : cuts) edges.push_back(numbers[std::min(cut, numbers.size() - 1)]);
  return edges;
}

}  // namespace ck::mining
