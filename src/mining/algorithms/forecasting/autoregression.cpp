#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "mining/algorithms/forecasting/methods.h"

namespace ck::mining::forecasting {
namespace {

using Term = Autoregression::Term;

constexpr std::size_t kMostShortLags = 3;
constexpr int kMostRegressors = kMostShortLags + 3;
using Matrix = Eigen::Matrix<double, kMostRegressors, kMostRegressors>;
using Vector = Eigen::Matrix<double, kMostRegressors, 1>;

/// Appends so many steps. What lies before the beginning counts as 0.
void extend(std::vector<double>& values, std::span<const Term> terms, double intercept, std::size_t steps) {
  for (; steps > 0; --steps) {
    double next = intercept;
    for (const auto [lag, coefficient] : terms)
      next += lag <= values.size() ? coefficient * values[values.size() - lag] : 0;
    values.push_back(next);
  }
}

/// Whether the effect of an error dies away, by the step-down recursion of Schur and Cohn.
bool is_stable(std::span<const Term> terms) {
  double total = 0;
  for (const Term& term : terms) total += std::abs(term.coefficient);
  if (total < 1) return true;
  std::vector<double> polynomial(std::ranges::max(terms, {}, &Term::lag).lag + 1);
  for (const auto [lag, coefficient] : terms) polynomial[lag] += coefficient;
  for (std::size_t order = polynomial.size() - 1; order > 0; --order) {
    const double reflection = polynomial[order];
    if (!(std::abs(reflection) < 1)) return false;
    for (std::size_t low = 1, high = order - 1; low <= high; ++low, --high) {
      const double left = polynomial[low];
      const double right = polynomial[high];
      polynomial[low] = (left + reflection * right) / (1 - reflection * reflection);
      polynomial[high] = (right + reflection * left) / (1 - reflection * reflection);
    }
  }
  return true;
}

/// The same relation between values, where the terms are about their changes over `difference` steps.
std::vector<Term> undo_difference(std::span<const Term> terms, std::size_t difference) {
  std::map<std::size_t, double> by_lag;
  if (difference > 0) by_lag[difference] = 1;
  for (const auto [lag, coefficient] : terms) {
    by_lag[lag] += coefficient;
    if (difference > 0) by_lag[lag + difference] -= coefficient;
  }
  std::vector<Term> merged;
  for (const auto& [lag, coefficient] : by_lag) merged.emplace_back(lag, coefficient);
  return merged;
}

/// Compares forms by the same values, those from `first` on.
class Search {
 public:
  Search(std::span<const double> values, std::size_t first) : values_(values), first_(first) {
    const double change = values.back() - values.front();
    best_ = {.terms = {{1, 1}}, .variance = change * change};
  }

  /// Regresses the changes over `difference` steps, or for 0 the values, on the long lags and ever more
  /// short ones.
  void attempt(std::size_t difference, std::vector<std::size_t> lags) {
    const std::size_t long_lags = lags.size();
    for (std::size_t lag = 1; lag <= kMostShortLags && lag + difference <= first_; ++lag) {
      if (!std::ranges::contains(lags, lag)) lags.push_back(lag);
    }
    const auto at = [&](std::size_t i) { return values_[i] - values_[difference == 0 ? first_ : i - difference]; };
    Sums sums;
    Vector row = Vector::Unit(0);
    for (std::size_t i = first_; i < values_.size(); ++i) {
      for (Eigen::Index column = 1; const std::size_t lag : lags) row[column++] = at(i - lag);
      sums.products.noalias() += row * row.transpose();
      sums.targets += row * at(i);
      sums.total += at(i) * at(i);
    }
    for (std::size_t used = long_lags; used <= lags.size(); ++used) {
      if (difference > 0) solve(sums, difference, std::span(lags).first(used), false);
      solve(sums, difference, std::span(lags).first(used), true);
    }
  }

  Autoregression finish() && {
    best_.recent.assign_range(values_.last(best_.terms.empty() ? 0 : best_.terms.back().lag));
    return std::move(best_);
  }

 private:
  /// The normal equations. The constant comes first.
  struct Sums {
    Matrix products = Matrix::Zero();
    Vector targets = Vector::Zero();
    double total = 0;
  };

  void solve(const Sums& sums, std::size_t difference, std::span<const std::size_t> lags, bool has_constant) {
    const std::size_t count = values_.size() - first_;
    const std::size_t parameters = lags.size() + (has_constant ? 1 : 0);
    Vector mask = Vector::Zero();
    mask.head(std::ssize(lags) + 1).setOnes();
    mask[0] = has_constant ? 1 : 0;
    const Matrix chosen = mask.asDiagonal() * sums.products * mask.asDiagonal();
    const Vector solution = chosen.ldlt().solve(sums.targets.cwiseProduct(mask));
    const double squares = std::max(0.0, sums.total - solution.dot(sums.targets));
    const double criterion = aicc(squares, count, parameters + 1);
    if (criterion >= best_criterion_ || !solution.allFinite()) return;
    std::vector<Term> terms;
    for (Eigen::Index column = 1; const std::size_t lag : lags) terms.emplace_back(lag, solution[column++]);
    if (!is_stable(terms)) return;
    const double carried = solution.sum() - solution[0];
    best_criterion_ = criterion;
    best_ = {.intercept = solution[0] + (difference == 0 ? values_[first_] * (1 - carried) : 0),
             .terms = undo_difference(terms, difference),
             .variance = squares / static_cast<double>(count - parameters)};
  }

  std::span<const double> values_;
  std::size_t first_;
  Autoregression best_;
  double best_criterion_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Autoregression Autoregression::fit(std::span<const double> values, std::span<const std::size_t> periods) {
  std::vector<std::size_t> usable;
  for (const std::size_t period : periods) {
    if (values.size() >= std::max(2 * period, period + 10)) usable.push_back(period);
  }
  const std::size_t first =
      usable.empty() ? std::min(kMostShortLags + 1, values.size() / 3) : std::ranges::max(usable) + 3;
  Search search(values, first);
  search.attempt(0, {});
  if (first > 0) search.attempt(1, {});
  for (const std::size_t period : usable) {
    search.attempt(period, {});
    search.attempt(0, {period, period + 1});
    search.attempt(1, {period});
  }
  return std::move(search).finish();
}

Path Autoregression::forecast(std::size_t steps) const {
  std::vector<double> values = recent;
  extend(values, terms, intercept, steps);
  std::vector<double> echoes{1};
  extend(echoes, terms, 0, steps);
  Path path{.means = {values.end() - static_cast<std::ptrdiff_t>(steps), values.end()}};
  double spread = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    spread += echoes[step] * echoes[step];
    path.variances.push_back(variance * spread);
  }
  return path;
}

}  // namespace ck::mining::forecasting
