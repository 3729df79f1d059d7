#include "mining/algorithms/supervised/per_target.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "mining/algorithms/outcomes.h"

namespace ck::mining::supervised {
namespace {

std::optional<std::size_t> position_of(const Values& values, std::size_t index) {
  if (!values.is_sparse) return index;
  const auto found = std::ranges::lower_bound(values.cases, index);
  if (found == values.cases.end() || *found != index) return std::nullopt;
  return found - values.cases.begin();
}

class Estimator final : public Predictor {
 public:
  Estimator(const Supervised& model, std::span<const Attribute> attributes, Dataset data)
      : model_(model), census_(model.census()), attributes_(attributes), data_(std::move(data)) {}

  std::vector<Outcome> histogram(std::size_t index, std::size_t attribute) override {
    std::vector<Outcome> all = outcomes(index, attribute);
    const Summary& summary = census_.summaries[attribute];
    for (State state = 1; state < attributes_[attribute].state_count(); ++state) {
      if (summary.code_of(state) == 0)
        all.push_back({.attribute = attribute, .state = state, .node = all.front().node});
    }
    sort_by_probability(all);
    return all;
  }

  std::vector<Outcome> rows(std::size_t index, std::size_t table) override {
    std::vector<Outcome> all;
    for (std::size_t attribute = 0; attribute < attributes_.size(); ++attribute) {
      if (attributes_[attribute].column == table) all.push_back(outcomes(index, attribute).front());
    }
    sort_by_probability(all);
    return all;
  }

  std::vector<std::size_t> nodes(std::size_t index) override {
    std::vector<std::size_t> all;
    for (const std::size_t target : model_.targets()) all.push_back(*estimate(index, target).node);
    return all;
  }

 private:
  Estimate estimate(std::size_t index, std::size_t attribute) const {
    const auto found = std::ranges::lower_bound(model_.targets(), attribute);
    if (found != model_.targets().end() && *found == attribute) {
      return model_.estimate(found - model_.targets().begin(), {census_, attributes_, data_, index});
    }
    if (!attributes_[attribute].is_continuous()) return {.probabilities = census_.shares(attribute)};
    return {.mean = census_.summaries[attribute].mean, .variance = census_.summaries[attribute].variance};
  }

  /// One for each code, but with the missing one last.
  std::vector<Outcome> outcomes(std::size_t index, std::size_t attribute) const {
    const Estimate found = estimate(index, attribute);
    const Summary& summary = census_.summaries[attribute];
    const auto count = static_cast<double>(census_.count);
    std::vector<Outcome> all;
    for (std::size_t i = 1; i <= summary.size(); ++i) {
      const std::size_t code = i % summary.size();
      const double share = summary.counts[code] / count;
      Outcome outcome{.attribute = attribute, .probability = share, .node = found.node};
      if (!attributes_[attribute].is_continuous()) {
        outcome.state = summary.states[code];
        outcome.probability = found.probabilities[code];
      } else if (code == 0 || share == 0) {
        outcome.number = std::numeric_limits<double>::quiet_NaN();
      } else {
        outcome.number = found.mean;
        outcome.variance = found.variance;
      }
      outcome.adjusted_probability = adjust_probability(outcome.probability, share);
      outcome.support = found.supports.empty() ? outcome.probability * count : found.supports[code];
      all.push_back(outcome);
    }
    return all;
  }

  const Supervised& model_;
  const Census& census_;
  std::span<const Attribute> attributes_;
  Dataset data_;
};

}  // namespace

Code Case::code(std::size_t attribute) const {
  const Values& values = data.values[attribute];
  const std::optional<std::size_t> position = position_of(values, index);
  return position ? census.summaries[attribute].code_of(values.states[*position]) : 0;
}

std::optional<double> Case::number(std::size_t attribute) const {
  const Values& values = data.values[attribute];
  const std::optional<std::size_t> position = position_of(values, index);
  if (!position || !std::isfinite(values.numbers[*position])) return std::nullopt;
  return values.numbers[*position];
}

double softmax(std::span<double> scores) {
  const double top = std::ranges::max(scores);
  double sum = 0;
  for (double& score : scores) {
    score = std::exp(score - top);
    sum += score;
  }
  for (double& score : scores) score /= sum;
  return top + std::log(sum);
}

std::unique_ptr<Predictor> Supervised::predictor(const Subject& subject, Dataset data) const {
  return std::make_unique<Estimator>(*this, subject.attributes, std::move(data));
}

}  // namespace ck::mining::supervised
