#pragma once

// Two ways to continue a series, and the periods that they may use. The values are finite, at most 1 in size, and at
// least one.

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace ck::mining::forecasting {

/// For each step after the end.
struct Path {
  std::vector<double> means;
  std::vector<double> variances;
};

/// Exponential smoothing with additive errors, in its state at the end of the series.
struct Smoothing {
  double alpha = 0;    ///< The share of an error that goes to the level,
  double beta = 0;     ///< to the slope,
  double gamma = 0;    ///< and to the season.
  double damping = 0;  ///< Of the slope. 0 if there is no trend.
  bool multiplies = false;
  double level = 0;
  double slope = 0;
  std::vector<double> seasons;  ///< From that of the next step. Empty if there are none.
  double variance = 0;

  /// The form with the least AICc. The series has two whole cycles of any period that it uses.
  static Smoothing fit(std::span<const double> values, std::span<const std::size_t> periods);
  Path forecast(std::size_t steps) const;
  /// `ETS (A,Ad,M)(12)`
  std::string form() const;

  auto members(this auto& self) {
    return std::tie(self.alpha, self.beta, self.gamma, self.damping, self.multiplies, self.level, self.slope,
                    self.seasons, self.variance);
  }
};

struct Autoregression {
  struct Term {
    std::size_t lag = 0;
    double coefficient = 0;

    auto members(this auto& self) { return std::tie(self.lag, self.coefficient); }
  };

  double intercept = 0;
  std::vector<Term> terms;     ///< By lag.
  std::vector<double> recent;  ///< The end of the series, back to the greatest lag.
  double variance = 0;

  /// The stable choice of differences and lags with the least AICc, by least squares.
  static Autoregression fit(std::span<const double> values, std::span<const std::size_t> periods);
  Path forecast(std::size_t steps) const;

  auto members(this auto& self) { return std::tie(self.intercept, self.terms, self.recent, self.variance); }
};

struct Line {
  double start = 0;
  double slope = 0;

  static Line through(std::span<const double> values);
  double at(double position) const { return start + slope * position; }
};

/// Akaike's criterion, corrected for few values. Infinite if they are too few.
double aicc(double squared_errors, std::size_t count, std::size_t parameters);

/// Up to two periods whose means explain at least this share of the variance about the trend, or of that of the
/// changes.
std::vector<std::size_t> detect_periods(std::span<const double> values, double least_share);

}  // namespace ck::mining::forecasting
