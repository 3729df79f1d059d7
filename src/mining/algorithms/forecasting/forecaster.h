#pragma once

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "mining/algorithms/forecasting/methods.h"
#include "mining/content.h"

namespace ck::mining::forecasting {

struct Settings {
  std::vector<std::size_t> hints;  ///< Periods, each at least 2.
  double least_seasonal_share = 0;
  std::optional<double> smoothing_weight;  ///< Unless errors are to decide it.
};

/// Both methods for one series, and their blend.
struct Forecaster {
  std::size_t length = 0;
  double scale = 1;  ///< The methods see the values divided by this.
  double smoothing_weight = 0;
  Smoothing smoothing;
  Autoregression autoregression;

  static Forecaster fit(std::span<const double> values, const Settings& settings);
  Path forecast(std::size_t steps) const;
  /// Adds its nodes beneath the first. `number` makes their names unique.
  void describe(const std::string& attribute, std::size_t number, std::vector<Node>& nodes) const;

  auto members(this auto& self) {
    return std::tie(self.length, self.scale, self.smoothing_weight, self.smoothing, self.autoregression);
  }
};

}  // namespace ck::mining::forecasting
