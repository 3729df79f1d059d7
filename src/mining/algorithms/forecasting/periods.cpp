#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "mining/algorithms/forecasting/methods.h"

namespace ck::mining::forecasting {
namespace {

constexpr std::size_t kLongestPeriod = 400;

/// Folds the values at each period. 0 if none is better than no period.
std::size_t best_period(std::vector<double> values, double least_share) {
  const std::size_t count = values.size();
  const Line line = Line::through(values);
  for (std::size_t i = 0; i < count; ++i) values[i] -= line.at(static_cast<double>(i));
  const double total = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  // Many periods are tried, so each mean costs half as much again as in AICc.
  const auto criterion = [&](double squares, std::size_t period) {
    return aicc(squares, count, period) + static_cast<double>(period);
  };
  std::size_t best = 0;
  double best_criterion = criterion(total, 1);
  std::vector<double> sums;
  for (std::size_t period = 2; period <= std::min((count + 1) / 2, kLongestPeriod); ++period) {
    sums.assign(period, 0);
    for (std::size_t begin = 0; begin < count; begin += period) {
      for (std::size_t i = begin; i < std::min(begin + period, count); ++i) sums[i - begin] += values[i];
    }
    double explained = 0;
    for (std::size_t i = 0; i < period; ++i) {
      const std::size_t cycles = (count - i + period - 1) / period;
      explained += sums[i] * sums[i] / static_cast<double>(cycles);
    }
    const double score = criterion(total - explained, period);
    if (explained < least_share * total || score >= best_criterion) continue;
    best = period;
    best_criterion = score;
  }
  return best;
}

}  // namespace

Line Line::through(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double middle = (count - 1) / 2;
  double sum = 0;
  double moment = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i];
    moment += (static_cast<double>(i) - middle) * values[i];
  }
  const double slope = values.size() < 2 ? 0 : 12 * moment / (count * (count * count - 1));
  return {sum / count - slope * middle, slope};
}

double aicc(double squared_errors, std::size_t count, std::size_t parameters) {
  if (count <= parameters + 1 || !std::isfinite(squared_errors)) return std::numeric_limits<double>::infinity();
  constexpr double kRounding = 1e-14;  // Fits that are exact but for rounding are equally good.
  const auto values = static_cast<double>(count);
  const auto free = static_cast<double>(parameters);
  return values * (std::log(std::max(squared_errors / values, kRounding)) + 2 * free / (values - free - 1));
}

std::vector<std::size_t> detect_periods(std::span<const double> values, double least_share) {
  if (values.size() < 6) return {};
  std::vector<double> changes(values.size());
  std::adjacent_difference(values.begin(), values.end(), changes.begin());
  std::vector<std::size_t> periods{best_period({values.begin(), values.end()}, least_share),
                                   best_period({changes.begin() + 1, changes.end()}, least_share)};
  std::erase(periods, 0);
  return periods;
}

}  // namespace ck::mining::forecasting
