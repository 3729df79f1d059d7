// Least squares. Where regressors are collinear, it takes the solution with the smallest standardized coefficients.

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "mining/algorithms/all.h"
#include "mining/algorithms/supervised/description.h"
#include "mining/algorithms/supervised/per_target.h"
#include "mining/algorithms/supervised/rows.h"

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kMostRegressors = 2000;

struct Regressor {
  std::size_t attribute = 0;
  double coefficient = 0;
  double mean = 0;
  double variance = 0;
  double gain = 0;  ///< In the logarithm of the likelihood, over a formula without it.

  auto members(this auto& self) {
    return std::tie(self.attribute, self.coefficient, self.mean, self.variance, self.gain);
  }
};

struct Formula {
  std::vector<Regressor> regressors;
  double variance = 0;  ///< Of the residuals.

  auto members(this auto& self) { return std::tie(self.regressors, self.variance); }
};

/// What a missing value stands for: a number's mean, or 0 for what is either there or not.
double usual(const Problem& problem, std::size_t attribute) { return problem.census.summaries[attribute].mean; }

/// Each case's value less the usual one. The cases ascend.
void gather(const Problem& problem, std::size_t attribute, std::span<const std::uint32_t> cases, double* column) {
  const Values& values = problem.training.data.values[attribute];
  const bool is_continuous = problem.training.attributes[attribute].is_continuous();
  const double centre = usual(problem, attribute);
  const auto at = [&](std::size_t position) -> double {
    if (!is_continuous) return values.states[position] != kMissing ? 1 : 0;
    return std::isfinite(values.numbers[position]) ? values.numbers[position] - centre : 0;
  };
  auto next = std::ranges::lower_bound(values.cases, cases.front());
  for (const std::uint32_t index : cases) {
    while (next != values.cases.end() && *next < index) ++next;
    if (!values.is_sparse) {
      *column++ = at(index);
    } else {
      *column++ = next != values.cases.end() && *next == index ? at(next - values.cases.begin()) : 0;
    }
  }
}

/// The mean product of each pair of columns, which are the inputs, the target and 1.
Eigen::MatrixXd mean_products(const Problem& problem) {
  const std::vector<std::uint32_t> cases = problem.cases();
  const std::size_t inputs = problem.inputs.size();
  const std::size_t size = inputs + 2;
  const auto add = [&](std::span<const std::uint32_t> some, std::span<double> sums) {
    Eigen::MatrixXd block(some.size(), size);
    for (std::size_t i = 0; i <= inputs; ++i) {
      gather(problem, i < inputs ? problem.inputs[i] : problem.target, some, block.col(i).data());
    }
    block.col(inputs + 1).setOnes();
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = i; j < size; ++j) sums[i * size + j] += block.col(i).dot(block.col(j));
    }
  };
  const std::vector<double> sums = sum_over<double>(cases, 512, size * size, problem.training.job, add);
  Eigen::MatrixXd products(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = i; j < size; ++j) products(i, j) = products(j, i) = sums[i * size + j] / cases.size();
  }
  return products;
}

Formula fit(const Problem& problem) {
  const auto inputs = static_cast<Eigen::Index>(problem.inputs.size());
  if (problem.inputs.size() > kMostRegressors) {
    fail(ErrorKind::Limit, "Mining model '{}' has {} regressors, and the limit is {}. Lower MAXIMUM_INPUT_ATTRIBUTES.",
         problem.training.model.name, inputs, kMostRegressors);
  }
  if (inputs == 0) return {.variance = problem.summary().variance};
  const Eigen::MatrixXd products = mean_products(problem);
  const auto mean = [&](Eigen::Index i) { return products(i, inputs + 1); };
  const auto covariance = [&](Eigen::Index i, Eigen::Index j) { return products(i, j) - mean(i) * mean(j); };

  // A regressor can be constant among the cases that have the target.
  const Eigen::VectorXd scales = Eigen::VectorXd::NullaryExpr(inputs, [&](Eigen::Index i) {
    return covariance(i, i) > 1e-12 * products(i, i) ? 1 / std::sqrt(covariance(i, i)) : 0;
  });
  Eigen::MatrixXd correlations(inputs, inputs);
  Eigen::VectorXd with_target(inputs);
  for (Eigen::Index i = 0; i < inputs; ++i) {
    for (Eigen::Index j = 0; j < inputs; ++j) correlations(i, j) = covariance(i, j) * scales[i] * scales[j];
    with_target[i] = covariance(i, inputs) * scales[i];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(correlations);
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(inputs);
  Eigen::VectorXd inflations = Eigen::VectorXd::Zero(inputs);
  double rank = 0;
  for (Eigen::Index i = 0; i < inputs; ++i) {
    const double extent = solver.eigenvalues()[i];
    if (extent <= 1e-12 * solver.eigenvalues()[inputs - 1]) continue;
    const auto axis = solver.eigenvectors().col(i);
    weights += axis * (axis.dot(with_target) / extent);
    inflations += axis.cwiseAbs2() / extent;
    ++rank;
  }

  const double count = problem.summary().counts.back();
  const double residual = std::max(covariance(inputs, inputs) - weights.dot(with_target), 0.0);
  const double floor = 1e-15 * covariance(inputs, inputs);
  Formula formula{.variance = residual * count / std::max(count - rank - 1, 1.0)};
  for (Eigen::Index i = 0; i < inputs; ++i) {
    const double explained = weights[i] == 0 ? 0 : weights[i] * weights[i] / inflations[i] / std::max(residual, floor);
    formula.regressors.push_back({.attribute = problem.inputs[i],
                                  .coefficient = weights[i] * scales[i],
                                  .mean = usual(problem, problem.inputs[i]) + mean(i),
                                  .variance = std::max(covariance(i, i), 0.0),
                                  .gain = count / 2 * std::log1p(explained)});
  }
  return formula;
}

class Formulas final : public PerTarget<Formula> {
 public:
  using PerTarget::PerTarget;

  Estimate estimate(std::size_t part, const Case& given) const override {
    Estimate estimate{
        .mean = census_.summaries[targets_[part]].mean, .variance = parts_[part].variance, .node = 1 + part};
    for (const Regressor& regressor : parts_[part].regressors) {
      const std::size_t input = regressor.attribute;
      const double value =
          given.is_continuous(input) ? given.number(input).value_or(census_.summaries[input].mean) : given.code(input);
      estimate.mean += regressor.coefficient * (value - regressor.mean);
    }
    return estimate;
  }

  std::vector<Node> content(const Subject& subject) const override {
    std::vector<Node> nodes{{.name = "0", .support = static_cast<double>(census_.count)}};
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      const Attribute& target = subject.attributes[targets_[part]];
      const Summary& summary = census_.summaries[targets_[part]];
      std::vector<Share> shares = distribution_of(target, summary);
      double intercept = summary.mean;
      for (const Regressor& regressor : parts_[part].regressors) {
        const std::string& name = subject.attributes[regressor.attribute].name;
        shares.push_back({name, regressor.coefficient, 0, 0, regressor.variance, kCoefficient});
        shares.push_back({name, regressor.gain, 0, 0, 0, kScoreGain});
        shares.push_back({name, regressor.mean, 0, 0, regressor.variance, kRegressorStatistics});
        intercept -= regressor.coefficient * regressor.mean;
      }
      shares.push_back({"", intercept, 0, 0, parts_[part].variance, kIntercept});
      nodes.push_back({.name = ck::format("{:09x}", targets_[part]),
                       .parent = 0,
                       .type = 25,
                       .attribute = target.name,
                       .caption = "All",
                       .short_caption = "All",
                       .description = "All",
                       .probability = 1,
                       .marginal_probability = 1,
                       .support = summary.counts.back(),
                       .distribution = std::move(shares)});
    }
    return nodes;
  }
};

}  // namespace
}  // namespace ck::mining::supervised

namespace ck::mining {

Algorithm linear_regression() {
  using namespace supervised;
  using enum Content;
  return {.name = "Microsoft_Linear_Regression",
          .description = "Predicts a number by least squares on continuous inputs.",
          .service_type = 1,
          .inputs = {Continuous, Key, Table},
          .predicted = {Continuous},
          .allows_drillthrough = true,
          .parameters = {{"FORCE_REGRESSOR", DataType::Text, "", 0, 0, false,
                          "Has no effect: every input is a regressor, up to MAXIMUM_INPUT_ATTRIBUTES."},
                         kMaximumInputs,
                         kMaximumOutputs},
          .train = [](const Training& training) -> std::unique_ptr<Learned> {
            return std::make_unique<Formulas>(training, 0, fit);
          },
          .load = load_as<Formulas>};
}

}  // namespace ck::mining
