// Multinomial logistic regression with a ridge penalty, by L-BFGS.

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "mining/algorithms/all.h"
#include "mining/algorithms/supervised/network.h"

namespace ck::mining::supervised {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& left, const Vector& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

void add_scaled(Vector& sum, double factor, const Vector& part) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * part[i];
}

/// Minimizes the mean loss. What it learns of the curvature on one set of cases carries over to the next.
class Descent {
 public:
  Descent(const Design& design, const Job& job) : design_(design), job_(job) {
    point_.weights.resize((design.units().size() + 1) * design.outputs());
  }

  /// Until a step promises less than `tolerance` in the loss of all the cases together.
  void minimize(std::span<const std::uint32_t> cases, double tolerance) {
    cases_ = cases;
    if (steps_.empty()) find_scales();
    point_ = evaluate(point_.weights);
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      const Vector way = direction();
      const double slope = dot(way, point_.gradient);
      if (-slope * static_cast<double>(cases.size()) < tolerance || !step(way, slope)) return;
    }
  }

  const Vector& weights() const { return point_.weights; }
  double loss() const { return point_.loss; }

 private:
  static constexpr int kMostIterations = 300;
  static constexpr std::size_t kMemory = 40;

  struct Point {
    Vector weights;
    Vector gradient;
    double loss = 0;
    double objective = 0;  ///< With the penalty.
  };
  struct Step {
    Vector move;
    Vector turn;  ///< The change of the gradient.
    double product = 0;
  };

  /// Rare states have little curvature, and so take long steps.
  void find_scales() {
    const std::size_t width = design_.outputs();
    Vector squares(design_.units().size(), 4);
    for (const std::uint32_t index : cases_) {
      for (const auto [unit, value] : design_.signals(index)) squares[unit] += value * value;
    }
    scales_.assign(point_.weights.size(), 1);
    for (std::size_t i = 0; i < squares.size() * width; ++i) {
      scales_[i] = static_cast<double>(cases_.size()) / squares[i / width];
    }
  }

  void add_cases(const Vector& weights, std::span<const std::uint32_t> cases, std::span<double> sums) const {
    const std::size_t width = design_.outputs();
    const std::size_t bias = weights.size() - width;
    Vector outputs(width);
    for (const std::uint32_t index : cases) {
      const std::span<const Design::Signal> signals = design_.signals(index);
      for (std::size_t k = 0; k < width; ++k) {
        double sum = weights[bias + k];
        for (const auto [unit, value] : signals) sum += value * weights[unit * width + k];
        outputs[k] = sum;
      }
      sums.back() += design_.loss(index, outputs);
      for (std::size_t k = 0; k < width; ++k) {
        const double error = outputs[k];
        for (const auto [unit, value] : signals) sums[unit * width + k] += value * error;
        sums[bias + k] += error;
      }
    }
  }

  Point evaluate(Vector weights) const {
    const auto count = static_cast<double>(cases_.size());
    Point point;
    point.gradient = sum_over<double>(cases_, 2048, weights.size() + 1, job_,
                                      [&](auto some, auto sums) { add_cases(weights, some, sums); });
    point.objective = point.loss = point.gradient.back() / count;
    point.gradient.pop_back();
    for (std::size_t i = 0; i + design_.outputs() < weights.size(); ++i) {
      point.objective += weights[i] * weights[i] / (2 * count);
      point.gradient[i] += weights[i];
    }
    for (double& slope : point.gradient) slope /= count;
    point.weights = std::move(weights);
    return point;
  }

  Vector direction() const {
    Vector way(point_.gradient.size());
    add_scaled(way, -1, point_.gradient);
    Vector parts(steps_.size());
    for (std::size_t i = steps_.size(); i-- > 0;) {
      parts[i] = dot(steps_[i].move, way) / steps_[i].product;
      add_scaled(way, -parts[i], steps_[i].turn);
    }
    double length = 1;
    if (!steps_.empty()) {
      double norm = 0;
      for (const auto [turn, scale] : std::views::zip(steps_.back().turn, scales_)) norm += turn * turn * scale;
      length = steps_.back().product / norm;
    }
    for (std::size_t i = 0; i < way.size(); ++i) way[i] *= length * scales_[i];
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      add_scaled(way, parts[i] - dot(steps_[i].turn, way) / steps_[i].product, steps_[i].move);
    }
    return way;
  }

  /// Goes as far along the way as pays, and says whether any length did.
  bool step(const Vector& way, double slope) {
    double length = 1;
    for (int attempt = 0; attempt < 20; ++attempt, length /= 3) {
      Vector weights = point_.weights;
      add_scaled(weights, length, way);
      Point next = evaluate(std::move(weights));
      if (!(next.objective <= point_.objective + 1e-4 * length * slope)) continue;
      Step step{next.weights, next.gradient};
      add_scaled(step.move, -1, point_.weights);
      add_scaled(step.turn, -1, point_.gradient);
      step.product = dot(step.move, step.turn);
      if (step.product > 0) steps_.push_back(std::move(step));
      if (steps_.size() > kMemory) steps_.pop_front();
      point_ = std::move(next);
      return true;
    }
    return false;
  }

  const Design& design_;
  const Job& job_;
  std::span<const std::uint32_t> cases_;
  Vector scales_;
  Point point_;
  std::deque<Step> steps_;
};

std::unique_ptr<Learned> train(const Training& training) {
  return std::make_unique<Networks>(training, training.number(kMaximumStates.name), fit_without_hidden_layer);
}

}  // namespace

Network fit_without_hidden_layer(const Problem& problem) {
  const Design design(problem);
  std::mt19937_64 random = generator_of(problem.training);
  std::vector<std::uint32_t> cases = problem.cases();
  const auto sample = [&](std::size_t size) {
    std::vector<std::uint32_t> some;
    for (std::size_t i = 0; some.size() < size; ++i) {
      if ((random() >> 32) * (cases.size() - i) >> 32 < size - some.size()) some.push_back(cases[i]);
    }
    return some;
  };
  cases = sample(sample_size(problem.training, cases.size()));
  Descent descent(design, problem.training.job);
  // Most of the way is found on a few of the cases.
  if (cases.size() >= 100'000) descent.minimize(sample(cases.size() / 16), 1e-2);
  descent.minimize(cases, std::max(1e-4, 1e-6 * static_cast<double>(cases.size())));
  return {.units = design.units(), .weights = descent.weights(), .variance = 2 * descent.loss()};
}

}  // namespace ck::mining::supervised

namespace ck::mining {

Algorithm logistic_regression() {
  return supervised::Networks::algorithm(
      "Microsoft_Logistic_Regression", "Predicts from a weighted sum of the inputs: multinomial logistic regression.",
      {{"HOLDOUT_PERCENTAGE", DataType::Integer, "30", 0, 99, false,
        "Has no effect: the fit runs to its optimum, so no cases are needed to stop it."}},
      supervised::train);
}

}  // namespace ck::mining
