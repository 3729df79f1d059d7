#include "mining/algorithms/forecasting/forecaster.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace ck::mining::forecasting {
namespace {

constexpr std::size_t kWindow = 4000;

double squared_error(const Path& path, std::span<const double> values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += (path.means[i] - values[i]) * (path.means[i] - values[i]);
  return sum;
}

/// By the inverse squares of the methods' squared errors on the last values, when fitted without those. Where that
/// would cost the smoothing its seasons, their errors of one step serve.
double weigh_smoothing(const Forecaster& whole, std::span<const double> values, std::span<const std::size_t> periods) {
  const std::size_t period = whole.smoothing.seasons.size();
  const std::size_t held =
      std::min({values.size() / 4, std::max<std::size_t>(2 * period, 12), values.size() - 2 * period});
  double smoothing = whole.smoothing.variance;
  double autoregression = whole.autoregression.variance;
  if (held >= 3) {
    const std::span<const double> head = values.first(values.size() - held);
    smoothing = squared_error(Smoothing::fit(head, periods).forecast(held), values.last(held));
    autoregression = squared_error(Autoregression::fit(head, periods).forecast(held), values.last(held));
  }
  const double total = smoothing * smoothing + autoregression * autoregression;
  return total > 0 ? autoregression * autoregression / total : 0.5;
}

}  // namespace

Forecaster Forecaster::fit(std::span<const double> values, const Settings& settings) {
  Forecaster forecaster{.length = values.size()};
  std::size_t window = kWindow;
  for (const std::size_t hint : settings.hints) window = std::max(window, 10 * hint);
  std::vector<double> scaled(std::from_range, values.last(std::min(values.size(), window)));
  const auto [least, most] = std::ranges::minmax(scaled);
  if (const double peak = std::max(-least, most); peak > 0) forecaster.scale = peak;
  for (double& value : scaled) value /= forecaster.scale;

  std::vector<std::size_t> periods = settings.hints;
  for (const std::size_t period : detect_periods(scaled, settings.least_seasonal_share)) {
    if (!std::ranges::contains(periods, period)) periods.push_back(period);
  }
  forecaster.smoothing = Smoothing::fit(scaled, periods);
  forecaster.autoregression = Autoregression::fit(scaled, periods);
  forecaster.smoothing_weight =
      settings.smoothing_weight ? *settings.smoothing_weight : weigh_smoothing(forecaster, scaled, periods);
  return forecaster;
}

Path Forecaster::forecast(std::size_t steps) const {
  Path path = autoregression.forecast(steps);
  const Path smoothed = smoothing.forecast(steps);
  for (std::size_t i = 0; i < steps; ++i) {
    path.means[i] = scale * std::lerp(path.means[i], smoothed.means[i], smoothing_weight);
    // The methods err alike, so their deviations are blended and not their variances.
    const double deviation =
        scale * std::lerp(std::sqrt(path.variances[i]), std::sqrt(smoothed.variances[i]), smoothing_weight);
    path.variances[i] = deviation * deviation;
  }
  return path;
}

void Forecaster::describe(const std::string& attribute, std::size_t number, std::vector<Node>& nodes) const {
  const auto support = static_cast<double>(length);
  const auto add = [&](std::string name, std::size_t parent, int type, const std::string& caption,
                       double weight) -> Node& {
    return nodes.emplace_back(Node{.name = std::move(name),
                                   .parent = parent,
                                   .type = type,
                                   .attribute = attribute,
                                   .caption = caption,
                                   .short_caption = caption,
                                   .description = caption,
                                   .probability = type <= 16 ? 1.0 : 0.0,
                                   .marginal_probability = type <= 16 ? 1.0 : 0.0,
                                   .support = support,
                                   .score = weight});
  };
  if (smoothing_weight < 1) {
    const double intercept = autoregression.intercept * scale;
    std::string formula = ck::format("{} = {:.6g}", attribute, intercept);
    std::vector<Share> shares{
        {attribute + "(y-intercept)", intercept, support, 0, autoregression.variance * scale * scale, 11}};
    for (const auto [lag, coefficient] : autoregression.terms) {
      shares.push_back({.attribute = ck::format("{}(-{})", attribute, lag), .value = coefficient, .value_type = 7});
      formula +=
          ck::format(" {} {:.6g} * {}", coefficient < 0 ? '-' : '+', std::abs(coefficient), shares.back().attribute);
    }
    add(ck::format("TS{:08x}", number), 0, 16, "(All)", 1 - smoothing_weight);
    add(ck::format("TS{:08x}00", number), nodes.size() - 1, 15, formula, 1 - smoothing_weight).distribution =
        std::move(shares);
  }
  if (smoothing_weight > 0) {
    const std::size_t root = nodes.size();
    const auto period = static_cast<std::int64_t>(smoothing.seasons.size());
    add(ck::format("TA{:08x}", number), 0, 27, smoothing.form(), smoothing_weight).distribution = {
        {"Level", smoothing.level * scale, support, 0, smoothing.variance * scale * scale, 11},
        {.attribute = "Slope", .value = smoothing.slope * scale, .value_type = 7},
        {.attribute = "Damping", .value = smoothing.damping, .value_type = 7},
        {.attribute = "Alpha", .value = smoothing.alpha, .value_type = 7},
        {.attribute = "Beta", .value = smoothing.beta, .value_type = 7},
        {.attribute = "Gamma", .value = smoothing.gamma, .value_type = 7},
        {.attribute = "Periodicity", .value = std::max<std::int64_t>(period, 1), .value_type = 12}};
    if (period == 0) return;
    Node& seasons =
        add(ck::format("TA{:08x}00000000", number), root, 28, ck::format("Period {}", period), smoothing_weight);
    seasons.distribution.push_back({.attribute = "Periodicity", .value = period, .value_type = 12});
    for (const double season : smoothing.seasons) {
      seasons.distribution.push_back({.attribute = ck::format("Season(+{})", seasons.distribution.size()),
                                      .value = smoothing.multiplies ? season : season * scale,
                                      .value_type = 7});
    }
  }
}

}  // namespace ck::mining::forecasting
