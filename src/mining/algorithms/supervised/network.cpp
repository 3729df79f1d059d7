#include "mining/algorithms/supervised/network.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/scramble.h"

namespace ck::mining::supervised {
namespace {

double scale_of(const Summary& summary) { return summary.variance > 0 ? 1 / std::sqrt(summary.variance) : 0; }

/// What a nested table lacks has no unit, so that a case costs only as much as it has rows.
std::vector<Unit> units_of(const Problem& problem) {
  std::vector<Unit> units;
  for (const std::size_t input : problem.inputs) {
    for (const Code code : problem.census.summaries[input].seen()) {
      if (code != 0 || !problem.training.data.values[input].is_sparse) units.push_back({input, code});
    }
  }
  return units;
}

Rows<Design::Signal> signals_of(const Problem& problem, const std::vector<Unit>& units) {
  struct Input {
    Coder coder;
    std::vector<Design::Signal> by_code;
    const double* numbers = nullptr;
    double mean = 0;
    double scale = 0;
  };
  std::vector<Input> inputs;
  std::uint32_t unit = 0;
  for (const std::size_t attribute : problem.inputs) {
    const Summary& summary = problem.census.summaries[attribute];
    Input input{problem.coder(attribute), std::vector<Design::Signal>(summary.size()), nullptr, summary.mean,
                scale_of(summary)};
    if (problem.training.attributes[attribute].is_continuous()) {
      input.numbers = problem.training.data.values[attribute].numbers.data();
    }
    for (; unit < units.size() && units[unit].attribute == attribute; ++unit)
      input.by_code[units[unit].code] = {unit, 1};
    inputs.push_back(std::move(input));
  }
  return {problem, [&](std::size_t index, std::size_t position) {
            const Input& input = inputs[index];
            if (input.numbers == nullptr) return input.by_code[input.coder.at(position)];
            const double number = input.numbers[position];
            if (!std::isfinite(number)) return input.by_code[0];
            return Design::Signal{input.by_code[1].unit, static_cast<float>((number - input.mean) * input.scale)};
          }};
}

/// Where training never lacked an attribute that the case lacks, its units have their means.
double activation(const Unit& unit, const Case& given) {
  const Summary& summary = given.census.summaries[unit.attribute];
  if (given.is_continuous(unit.attribute)) {
    const std::optional<double> number = given.number(unit.attribute);
    if (unit.code == 0) return number ? 0 : 1;
    return number ? std::clamp((*number - summary.mean) * scale_of(summary), -1e100, 1e100) : 0;
  }
  const Code code = given.code(unit.attribute);
  if (code == 0 && summary.counts[0] == 0) return summary.counts[unit.code] / static_cast<double>(given.census.count);
  return code == unit.code ? 1 : 0;
}

std::vector<double> next_layer(std::span<const double> layer, std::span<const double> weights) {
  const std::size_t width = weights.size() / (layer.size() + 1);
  std::vector<double> next(std::from_range, weights.last(width));
  for (std::size_t from = 0; from < layer.size(); ++from) {
    if (layer[from] == 0) continue;
    for (std::size_t to = 0; to < width; ++to) next[to] += layer[from] * weights[from * width + to];
  }
  return next;
}

}  // namespace

Design::Design(const Problem& problem) : units_(units_of(problem)), rows_(signals_of(problem, units_)) {
  if (problem.is_regression()) {
    scores_ = problem.deviations();
    const double scale = scale_of(problem.summary());
    for (double& score : scores_) score *= scale;
    return;
  }
  const std::vector<Code> seen = problem.summary().seen();
  outputs_ = seen.size();
  std::vector<Code> output_of(problem.summary().size());
  for (Code output = 0; output < outputs_; ++output) output_of[seen[output]] = output;
  classes_ = problem.coder(problem.target).all(problem.census.count);
  for (Code& code : classes_) code = output_of[code];
}

double Design::loss(std::size_t index, std::span<double> outputs) const {
  if (classes_.empty()) {
    outputs[0] -= scores_[index];
    return outputs[0] * outputs[0] / 2;
  }
  const double right = outputs[classes_[index]];
  const double all = softmax(outputs);
  outputs[classes_[index]] -= 1;
  return all - right;
}

std::mt19937_64 generator_of(const Training& training) {
  auto seed = static_cast<std::uint64_t>(static_cast<std::int64_t>(training.number(kHoldoutSeed.name)));
  if (seed == 0) {
    for (const unsigned char letter : training.model.id) seed = scramble(seed + letter);
  }
  return std::mt19937_64(seed);
}

void shuffle(std::span<std::uint32_t> cases, std::mt19937_64& random) {
  for (std::size_t left = cases.size(); left > 1; --left)
    std::swap(cases[left - 1], cases[(random() >> 32) * left >> 32]);
}

std::size_t sample_size(const Training& training, std::size_t cases) {
  const auto most = static_cast<std::size_t>(training.number(kSampleSize.name));
  return most == 0 ? cases : std::min(cases, most);
}

Algorithm Networks::algorithm(std::string_view name, std::string_view description, std::vector<Parameter> parameters,
                              std::unique_ptr<Learned> (*train)(const Training&)) {
  parameters.insert(parameters.end(), {kHoldoutSeed, kMaximumInputs, kMaximumOutputs, kMaximumStates, kSampleSize});
  using enum Content;
  return {.name = name,
          .description = description,
          .service_type = 1,
          .inputs = {Discrete, Continuous, Discretized, Key, Table},
          .predicted = {Discrete, Continuous, Discretized},
          .parameters = std::move(parameters),
          .train = train,
          .load = load_as<Networks>};
}

Estimate Networks::estimate(std::size_t part, const Case& given) const {
  const Network& network = parts_[part];
  std::vector<double> layer;
  for (const Unit& unit : network.units) layer.push_back(activation(unit, given));
  layer = next_layer(layer, network.weights);
  if (network.hidden > 0) {
    for (double& neuron : layer) neuron = std::max(neuron, 0.0);
    layer = next_layer(layer, network.output_weights);
  }
  const Summary& summary = census_.summaries[targets_[part]];
  Estimate estimate{.node = kFirstSubnetwork + part};
  if (given.is_continuous(targets_[part])) {
    estimate.mean = summary.mean + layer.front() * std::sqrt(summary.variance);
    estimate.variance = network.variance * summary.variance;
    return estimate;
  }
  softmax(layer);
  estimate.probabilities.resize(summary.size());
  for (const auto [code, probability] : std::views::zip(summary.seen(), layer))
    estimate.probabilities[code] = probability;
  return estimate;
}

}  // namespace ck::mining::supervised
