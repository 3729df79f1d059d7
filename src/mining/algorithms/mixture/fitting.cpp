#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "base/parallel.h"
#include "base/wording.h"
#include "mining/algorithms/mixture/mixture.h"

namespace ck::mining::mixture {
namespace {

constexpr std::size_t kMaxCells = 2'000'000;
constexpr std::size_t kMostByBic = 30;
constexpr std::size_t kTrialCases = 4000;

struct Fit {
  Table sums;
  double score = -std::numeric_limits<double>::infinity();  ///< Of the cases, in the clusters that gave these sums.
};

double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

Points sample_of(const Points& points, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < points.count() && chosen.size() < count; ++index) {
    const auto left = static_cast<double>(points.count() - index);
    if (uniform(random) * left < static_cast<double>(count - chosen.size())) chosen.push_back(index);
  }
  return {points, chosen};
}

/// The clusters by size, the largest first.
std::vector<std::size_t> by_size(const Table& sums) {
  std::vector<std::size_t> order(sums.clusters);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t cluster) { return sums.size(cluster); });
  return order;
}

class Fitter {
 public:
  Fitter(const Layout& layout, const Settings& settings, const Job& job)
      : layout_(layout), settings_(settings), job_(job) {}

  /// Shares out each case by its `points`, and adds up its `described`. The lanes do not depend on the number of cores.
  Fit sweep(const Table& weights, bool is_hard, const Points& points, const Points& described,
            std::size_t features) const {
    const std::size_t count = points.count();
    std::vector<Fit> lanes(std::clamp<std::size_t>(count / kTrialCases, 1, 8));
    parallel_for(lanes.size(), [&](std::size_t, std::size_t lane) {
      Fit fit{Table(features, weights.clusters), 0};
      std::vector<double> shares(weights.clusters);
      const std::size_t begin = count * lane / lanes.size();
      const std::size_t end = count * (lane + 1) / lanes.size();
      for (std::size_t index = begin; index < end; ++index) {
        if ((index - begin) % 4096 == 0) job_.cancellation.poll();
        weights.score(points, index, shares);
        fit.score += share_out(shares, is_hard);
        fit.sums.add(described, index, shares);
      }
      lanes[lane] = std::move(fit);
    });
    Fit& total = lanes.front();
    for (const Fit& lane : std::span(lanes).subspan(1)) {
      total.score += lane.score;
      std::ranges::transform(total.sums.cells, lane.sums.cells, total.sums.cells.begin(), std::plus());
    }
    return std::move(total);
  }

  Fit refine(Table sums, const Points& points, bool is_hard, int rounds) const {
    Fit fit{std::move(sums)};
    for (; rounds > 0; --rounds) {
      const double before = fit.score;
      fit = sweep(weights_of(layout_, fit.sums, is_hard), is_hard, points, points, layout_.size());
      if (fit.score - before <= settings_.tolerance * static_cast<double>(points.count())) break;
    }
    return fit;
  }

  Fit best_of(std::size_t restarts, const Points& points, std::size_t clusters, bool is_hard) const {
    const Table pooled = sweep(Table(layout_.size(), 1), true, points, points, layout_.size()).sums;
    std::vector<Fit> fits(clusters == 1 ? 1 : restarts);
    parallel_for(fits.size(), [&](std::size_t, std::size_t restart) {
      std::mt19937_64 random((settings_.seed << 16) + restart + 1);
      const Table seeds = spread_seeds(points, pooled, clusters, random);
      Fit fit = sweep(distance_weights(layout_, seeds, pooled), true, points, points, layout_.size());
      if (!is_hard) fit = refine(std::move(fit.sums), points, true, 3);
      fits[restart] = refine(std::move(fit.sums), points, is_hard, 25);
    });
    return std::move(*std::ranges::max_element(fits, {}, &Fit::score));
  }

  /// Tries ever more clusters, until three counts in a row are no better.
  std::size_t count_by_bic(const Points& points) const {
    std::size_t best = 1;
    double best_score = -std::numeric_limits<double>::infinity();
    for (std::size_t clusters = 1; clusters <= std::min(best + 3, kMostByBic); ++clusters) {
      const Fit fit = best_of(std::min<std::size_t>(settings_.restarts, 4), points, clusters, false);
      if (const double score = fit.score - penalty(fit.sums); score > best_score) {
        best = clusters;
        best_score = score;
      }
    }
    return best;
  }

  /// That of BIC. States and transitions that no case has cost nothing.
  double penalty(const Table& sums) const {
    const Table pooled = sums.pooled();
    std::size_t free = 1;
    for (const Field& field : layout_.fields) {
      if (field.is_number()) free += 2;
      for (std::size_t from = 0; from < (field.is_sequence() ? field.width : 1); ++from) {
        std::size_t seen = field.kind == Attribute::Kind::Presence ? 1 : 0;
        for (std::size_t slot = 1; slot < field.width; ++slot)
          seen += pooled.at(field.feature(slot, from), 0) > 0 ? 1 : 0;
        free += std::max<std::size_t>(seen, 1) - 1;
      }
    }
    return static_cast<double>(free * sums.clusters - 1) * std::log(pooled.size(0)) / 2;
  }

 private:
  /// Greedy k-means++: cases are drawn by their squared distance from the seeds so far, and the best of a few is taken.
  Table spread_seeds(const Points& points, const Table& pooled, std::size_t clusters, std::mt19937_64& random) const {
    constexpr std::size_t kDraws = 4;
    const auto sums_of = [&](std::span<const std::size_t> cases) {
      Table sums(layout_.size(), cases.size());
      for (std::size_t i = 0; i < cases.size(); ++i) {
        std::vector<double> shares(cases.size());
        shares[i] = 1;
        sums.add(points, cases[i], shares);
      }
      return sums;
    };
    std::vector<std::size_t> seeds;
    std::vector<double> nearest(points.count(), 1e12);
    std::vector<double> running(points.count());
    while (seeds.size() < clusters) {
      job_.cancellation.poll();
      std::partial_sum(nearest.begin(), nearest.end(), running.begin());
      if (running.back() < 1e-7) break;
      std::vector<std::size_t> drawn(seeds.empty() ? 1 : kDraws);
      for (std::size_t& index : drawn) {
        index =
            std::upper_bound(running.begin(), running.end() - 1, uniform(random) * running.back()) - running.begin();
      }
      const Table weights = distance_weights(layout_, sums_of(drawn), pooled);
      Table distances(points.count(), drawn.size());
      std::vector<double> scores(drawn.size());
      std::vector<double> totals(drawn.size());
      for (std::size_t index = 0; index < points.count(); ++index) {
        weights.score(points, index, scores);
        for (std::size_t i = 0; i < drawn.size(); ++i) {
          totals[i] += distances.at(index, i) = std::clamp(-scores[i], 0.0, nearest[index]);
        }
      }
      const std::size_t best = std::ranges::min_element(totals) - totals.begin();
      for (std::size_t index = 0; index < points.count(); ++index) nearest[index] = distances.at(index, best);
      seeds.push_back(drawn[best]);
      nearest[drawn[best]] = 0;
    }
    return sums_of(seeds);
  }

  const Layout& layout_;
  const Settings& settings_;
  const Job& job_;
};

void check_size(const Training& training, const Layout& layout, std::size_t clusters) {
  if (layout.size() * clusters <= kMaxCells) return;
  fail(ErrorKind::Limit,
       "The mining model '{}' would keep {} states and transitions for each of {} clusters, and the limit is {} in "
       "all. Lower "
       "CLUSTER_COUNT, or give it fewer states.",
       training.model.name, with_commas(static_cast<std::int64_t>(layout.size())), clusters, with_commas(kMaxCells));
}

}  // namespace

Table weights_of(const Layout& layout, const Table& sums, bool is_hard) {
  return is_hard ? distance_weights(layout, sums, sums.pooled()) : likelihood_weights(layout, sums);
}

Mixture fit(const Training& training, const Settings& settings) {
  const bool is_hard = settings.is_hard;
  Mixture mixture{.is_hard = is_hard,
                  .inputs = lay_out(training, true, settings.limits),
                  .all = lay_out(training, false, {.sequence_states = settings.limits.sequence_states})};
  check_size(training, mixture.all, settings.clusters == 0 ? kMostByBic : settings.clusters);
  const Fitter fitter(mixture.inputs, settings, training.job);
  const Points points(mixture.inputs, training.data);
  const Points sample = sample_of(points, settings.sample, settings.seed);
  const Points trial = sample_of(sample, std::max(kTrialCases, 40 * settings.clusters), settings.seed + 1);
  const std::size_t clusters = settings.clusters == 0 ? fitter.count_by_bic(trial) : settings.clusters;
  mixture.fitted =
      fitter.refine(fitter.best_of(settings.restarts, trial, clusters, is_hard).sums, sample, is_hard, 100).sums;

  const Points described(mixture.all, training.data);
  while (true) {
    if (settings.fits_all && sample.count() < points.count()) {
      mixture.fitted = fitter.refine(std::move(mixture.fitted), points, is_hard, 20).sums;
    }
    const Table weights = weights_of(mixture.inputs, mixture.fitted, is_hard);
    const Table totals = fitter.sweep(weights, is_hard, points, described, mixture.all.size()).sums;
    std::vector<std::size_t> order = by_size(totals);
    const auto small = std::ranges::count_if(order, [&](std::size_t cluster) {
      return std::round(totals.size(cluster)) < std::max(settings.minimum_support, 1.0);
    });
    if (small == 0 || order.size() == 1) {
      mixture.fitted = mixture.fitted.only(order);
      mixture.totals = totals.only(order);
      break;
    }
    // Only half of them go, since their cases may fill the others.
    order.resize(order.size() - (small + 1) / 2);
    mixture.fitted = fitter.refine(mixture.fitted.only(order), sample, is_hard, 10).sums;
  }
  const Fit last = fitter.refine(mixture.fitted, sample, false, 1);
  mixture.score = (last.score - fitter.penalty(last.sums)) / static_cast<double>(sample.count());
  return mixture;
}

}  // namespace ck::mining::mixture
