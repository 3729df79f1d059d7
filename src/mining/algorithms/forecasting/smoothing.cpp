#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "mining/algorithms/forecasting/methods.h"

namespace ck::mining::forecasting {
namespace {

constexpr double kDamped = 0.9;

struct Form {
  std::size_t period = 0;
  bool multiplies = false;
  std::size_t harmonics = 0;  ///< How many waves make up the first seasons. 0 leaves each season free.
  double damping = 1;
};

struct Candidate {
  Form form;
  Smoothing end;
  double criterion = std::numeric_limits<double>::infinity();
};

/// The mean of a cycle and its longest waves.
std::vector<double> longest_waves(std::span<const double> cycle, std::size_t harmonics) {
  const auto period = static_cast<double>(cycle.size());
  std::vector<double> smooth(cycle.size(), std::accumulate(cycle.begin(), cycle.end(), 0.0) / period);
  std::vector<std::complex<double>> turns;
  for (std::size_t i = 0; i < cycle.size(); ++i)
    turns.push_back(std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(i) / period));
  for (std::size_t harmonic = 1; harmonic <= harmonics; ++harmonic) {
    const auto turn = [&](std::size_t i) { return turns[i * harmonic % turns.size()]; };
    std::complex<double> amplitude;
    for (std::size_t i = 0; i < cycle.size(); ++i) amplitude += cycle[i] * std::conj(turn(i));
    for (std::size_t i = 0; i < cycle.size(); ++i) smooth[i] += 2 * (amplitude * turn(i)).real() / period;
  }
  return smooth;
}

/// The mean departure of each season from the moving average of one cycle.
std::vector<double> first_seasons(std::span<const double> values, const Form& form) {
  const std::size_t period = form.period;
  std::vector<double> sums(values.size() + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  const auto window = [&](std::size_t begin) {
    return (sums[begin + period] - sums[begin]) / static_cast<double>(period);
  };
  // Near either end there is no window around a value, so the trend goes on at its mean slope.
  const std::size_t last = values.size() - period;
  const double slope = (window(last) - window(0)) / static_cast<double>(last);
  std::vector<double> seasons(period);
  std::vector<double> weights(period);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double begin = static_cast<double>(i) - static_cast<double>(period - 1) / 2;
    const double inside = std::clamp(begin, 0.0, static_cast<double>(last));
    const double trend = std::midpoint(window(static_cast<std::size_t>(std::floor(inside))),
                                       window(static_cast<std::size_t>(std::ceil(inside)))) +
                         slope * (begin - inside);
    seasons[i % period] += form.multiplies ? values[i] : values[i] - trend;
    weights[i % period] += form.multiplies ? trend : 1;
  }
  for (std::size_t i = 0; i < period; ++i) seasons[i] /= weights[i];
  return form.harmonics == 0 ? seasons : longest_waves(seasons, form.harmonics);
}

/// Moves the state past the values, and returns the sum of its squared errors.
double run(Smoothing& state, std::span<const double> values) {
  std::vector<double>& seasons = state.seasons;
  double level = state.level;
  double slope = state.slope;
  double squares = 0;
  double none = 0;
  std::size_t phase = 0;
  for (const double value : values) {
    double& season = seasons.empty() ? none : seasons[phase];
    slope *= state.damping;
    level += slope;
    double error = value - (state.multiplies ? level * season : level + season);
    squares += error * error;
    if (state.multiplies) {
      if (level <= 0 || season <= 0) return std::numeric_limits<double>::infinity();
      error /= season;
      season += state.gamma * error * season / level;
    } else {
      season += state.gamma * error;
    }
    level += state.alpha * error;
    slope += state.beta * error;
    if (++phase >= seasons.size()) phase = 0;
  }
  state.level = level;
  state.slope = slope;
  std::ranges::rotate(seasons, seasons.begin() + static_cast<std::ptrdiff_t>(phase));
  return squares;
}

/// Two states to start from: the line through all values, and one that begins where they do.
std::array<Smoothing, 2> starts_of(std::span<const double> values, const Form& form) {
  Smoothing start{.damping = form.damping, .multiplies = form.multiplies};
  std::vector<double> adjusted(values.begin(), values.end());
  if (form.period > 0) {
    start.seasons = first_seasons(values, form);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double season = start.seasons[i % form.period];
      adjusted[i] = form.multiplies ? values[i] / season : values[i] - season;
    }
  }
  const Line line = Line::through(adjusted);
  Smoothing local = start;
  start.slope = local.slope = form.damping > 0 ? line.slope : 0;
  start.level = line.at(form.damping > 0 ? -1 : static_cast<double>(values.size() - 1) / 2);
  local.level = adjusted.front() - local.slope;
  return {start, local};
}

/// Searches a grid, one weight at a time.
Candidate fit_form(std::span<const double> values, const Form& form) {
  const std::array<Smoothing, 2> starts = starts_of(values, form);
  Candidate best{form, starts[1]};
  std::array<double, 3> chosen{};
  Smoothing state;
  const std::size_t levels = form.harmonics > 0 ? 2 * form.harmonics + 1 : std::max<std::size_t>(form.period, 1);
  const auto attempt = [&](std::array<double, 3> weights) {
    const auto [alpha, beta, gamma] = weights;
    state = starts[alpha < 0.2 ? 0 : 1];
    state.alpha = alpha;
    state.beta = alpha * beta;
    state.gamma = (1 - alpha) * gamma;
    const double squares = run(state, values);
    const std::size_t parameters =
        levels + (form.damping > 0 ? 1 : 0) + std::ranges::count_if(weights, [](double weight) { return weight > 0; });
    const double criterion = aicc(squares, values.size(), parameters);
    if (criterion >= best.criterion) return;
    state.variance = squares / static_cast<double>(values.size() - parameters);
    best = {form, state, criterion};
    chosen = weights;
  };
  const auto vary = [&](std::size_t which, std::initializer_list<double> grid) {
    std::array<double, 3> weights = chosen;
    for (const double weight : grid) {
      weights[which] = weight;
      attempt(weights);
    }
  };
  const auto vary_alpha = [&] { vary(0, {0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1}); };
  vary_alpha();
  if (form.damping > 0 && chosen[0] > 0) vary(1, {0.02, 0.1, 0.3});
  if (form.period > 0) vary(2, {0.1, 0.25, 0.5});
  if (chosen[1] > 0 || chosen[2] > 0) vary_alpha();
  return best;
}

}  // namespace

Smoothing Smoothing::fit(std::span<const double> values, std::span<const std::size_t> periods) {
  const double change = values.back() - values.front();
  Candidate best{.end = {.alpha = 1, .level = values.back(), .variance = change * change}};
  const auto attempt = [&](const Form& form) {
    if (Candidate candidate = fit_form(values, form); candidate.criterion < best.criterion) best = std::move(candidate);
  };
  attempt({});
  for (const std::size_t period : periods) {
    if (values.size() < 2 * period) continue;
    for (const std::size_t harmonics : {0, 1, 4}) {
      if (3 * harmonics >= period) continue;
      attempt({period, false, harmonics});
      if (std::ranges::min(values) > 0) attempt({period, true, harmonics});
    }
  }
  const Form seasonal = best.form;
  for (const double damping : {0.0, kDamped})
    attempt({seasonal.period, seasonal.multiplies, seasonal.harmonics, damping});
  return best.end;
}

Path Smoothing::forecast(std::size_t steps) const {
  Path path;
  double reach = 0;  // How many times the slope has been added.
  double spread = 1;
  for (std::size_t step = 0; step < steps; ++step) {
    reach = damping * (reach + 1);
    const double trend = level + reach * slope;
    const double season = seasons.empty() ? 0 : seasons[step % seasons.size()];
    path.means.push_back(multiplies ? trend * season : trend + season);
    path.variances.push_back(variance * spread);
    const double echo = alpha + beta * reach + (!seasons.empty() && (step + 1) % seasons.size() == 0 ? gamma : 0);
    spread += echo * echo;
  }
  return path;
}

std::string Smoothing::form() const {
  const std::string_view trend = damping == 0 ? "N" : damping == 1 ? "A" : "Ad";
  if (seasons.empty()) return ck::format("ETS (A,{},N)", trend);
  return ck::format("ETS (A,{},{})({})", trend, multiplies ? 'M' : 'A', seasons.size());
}

}  // namespace ck::mining::forecasting
