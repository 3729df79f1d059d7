#include "mining/algorithms/supervised/problem.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/parallel.h"

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kSelectionBins = 12;

std::vector<double> tally(std::span<const Code> codes, std::size_t size) {
  std::vector<double> counts(size);
  for (const Code code : codes) ++counts[code];
  return counts;
}

/// Whether the input is the target, or is there only when the nested row is whose presence is the target.
bool gives_away(const Subject& subject, std::size_t input, std::size_t target) {
  const Attribute& given = subject.attributes[input];
  const Attribute& wanted = subject.attributes[target];
  return input == target || (subject.model.columns[given.column].table == wanted.column && given.key == wanted.key);
}

class Selector {
 public:
  Selector(const Training& training, const Census& census)
      : training_(training), census_(census), coders_(training.attributes.size()) {}

  void select_targets(std::vector<std::size_t>& targets) {
    keep_best(targets, kMaximumOutputs, [&](std::size_t target) {
      const auto count = static_cast<double>(census_.count);
      double entropy = 0;
      for (const double part : tally(coder(target).all(census_.count), coder(target).size())) {
        if (part > 0) entropy -= part / count * std::log(part / count);
      }
      return entropy;
    });
  }

  void select_inputs(std::vector<std::size_t>& inputs, std::size_t target) {
    if (!exceeds(inputs, kMaximumInputs)) return;
    const std::vector<Code> codes = coder(target).all(census_.count);
    const std::vector<double> totals = tally(codes, coder(target).size());
    keep_best(inputs, kMaximumInputs,
              [&](std::size_t input) { return dependence(coder(input).cross(codes, totals), totals.size()); });
  }

 private:
  bool exceeds(const std::vector<std::size_t>& attributes, const Parameter& limit) const {
    const double most = training_.number(limit.name);
    return most > 0 && static_cast<double>(attributes.size()) > most;
  }

  void keep_best(std::vector<std::size_t>& attributes, const Parameter& limit,
                 const std::function<double(std::size_t)>& score) {
    if (!exceeds(attributes, limit)) return;
    std::vector<double> scores(coders_.size());
    parallel_for(attributes.size(), [&](std::size_t, std::size_t index) {
      training_.job.cancellation.poll();
      scores[attributes[index]] = score(attributes[index]);
    });
    std::ranges::stable_sort(attributes, std::greater(), [&](std::size_t attribute) { return scores[attribute]; });
    attributes.resize(static_cast<std::size_t>(training_.number(limit.name)));
    std::ranges::sort(attributes);
  }

  /// Threads may ask at once for different attributes.
  const Coder& coder(std::size_t attribute) {
    if (!coders_[attribute]) coders_[attribute] = Problem{training_, census_}.coder(attribute, kSelectionBins);
    return *coders_[attribute];
  }

  const Training& training_;
  const Census& census_;
  std::vector<std::optional<Coder>> coders_;
};

}  // namespace

Coder Problem::coder(std::size_t attribute, std::size_t bins) const {
  return {training.data.values[attribute], census.summaries[attribute], training.attributes[attribute].is_continuous(),
          bins};
}

std::vector<double> Problem::deviations() const {
  std::vector<double> numbers = training.data.values[target].dense(census.count).numbers;
  for (double& number : numbers) number -= summary().mean;
  return numbers;
}

std::vector<std::uint32_t> Problem::cases() const {
  std::vector<std::uint32_t> cases(census.count);
  std::ranges::iota(cases, 0);
  if (is_regression() && summary().counts.front() > 0) {
    std::erase_if(cases, [numbers = deviations()](std::uint32_t index) { return !std::isfinite(numbers[index]); });
  }
  return cases;
}

std::vector<Problem> pose_problems(const Training& training, const Census& census) {
  std::vector<std::size_t> targets;
  std::vector<std::size_t> inputs;
  for (std::size_t index = 0; index < training.attributes.size(); ++index) {
    const Attribute& attribute = training.attributes[index];
    const Summary& summary = census.summaries[index];
    const bool has_values = summary.counts.front() < static_cast<double>(census.count);
    if (attribute.is_predicted && has_values) targets.push_back(index);
    if (attribute.is_input && (summary.variance > 0 || summary.seen().size() > 1)) inputs.push_back(index);
  }
  Selector selector(training, census);
  selector.select_targets(targets);
  std::vector<Problem> problems;
  for (const std::size_t target : targets) {
    Problem problem{training, census, target, inputs};
    std::erase_if(problem.inputs, [&](std::size_t input) { return gives_away(training, input, target); });
    selector.select_inputs(problem.inputs, target);
    problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace ck::mining::supervised
