// A perceptron with one hidden layer of rectified neurons, trained by Adam on mini-batches.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

#include "mining/algorithms/all.h"
#include "mining/algorithms/supervised/network.h"

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kMostWeights = 10'000'000;

/// So many hidden neurons are worked out together, in registers.
constexpr std::size_t kLanes = 16;
using Lanes = Eigen::Array<float, kLanes, 1>;
using Weights = Eigen::ArrayXf;

Eigen::Map<const Lanes> lanes(const float* first) { return Eigen::Map<const Lanes>(first); }
Eigen::Map<Lanes> lanes(float* first) { return Eigen::Map<Lanes>(first); }

/// All weights are in one array: a row over the hidden neurons for each unit, for their biases and for each output, and
/// then the outputs' biases. Rows are padded with neurons whose weights are 0, and so stay.
class Perceptron {
 public:
  Perceptron(const Design& design, std::size_t hidden, const Job& job)
      : design_(design),
        job_(job),
        hidden_(hidden),
        stride_((hidden + kLanes - 1) / kLanes * kLanes),
        biases_(design.units().size() * stride_),
        outputs_(biases_ + stride_),
        output_biases_(outputs_ + design.outputs() * stride_) {}

  std::size_t size() const { return output_biases_ + design_.outputs(); }

  Weights initial(std::size_t inputs, std::mt19937_64& random) const {
    Weights weights = Weights::Zero(size());
    for (std::size_t i = 0; i < output_biases_; ++i) {
      const double reach = std::sqrt(3.0 / static_cast<double>(i < outputs_ ? inputs + 1 : hidden_));
      if (i % stride_ < hidden_) weights[i] = (static_cast<double>(random() >> 11) * 0x1p-52 - 1) * reach;
    }
    return weights;
  }

  double mean_loss(const Weights& weights, std::span<const std::uint32_t> cases) const {
    const auto add = [&](std::span<const std::uint32_t> some, std::span<double> sums) {
      Layers layers(*this);
      for (const std::uint32_t index : some) sums[0] += forward(weights.data(), index, layers);
    };
    return sum_over<double>(cases, 1024, 1, job_, add).front() / static_cast<double>(cases.size());
  }

  /// Of the cases' losses together.
  std::vector<float> gradient(const Weights& weights, std::span<const std::uint32_t> cases) const {
    return sum_over<float>(cases, 256, size(), job_, [&](std::span<const std::uint32_t> some, std::span<float> sums) {
      Layers layers(*this);
      // A batch's cases lie far apart.
      for (const std::uint32_t index : some) {
        const std::span<const Design::Signal> signals = design_.signals(index);
        __builtin_prefetch(signals.data());
        __builtin_prefetch(signals.data() + signals.size());
      }
      for (const std::uint32_t index : some) {
        forward(weights.data(), index, layers);
        backward(weights.data(), index, layers, sums.data());
      }
    });
  }

  Network network(const Weights& weights) const {
    Network network{.units = design_.units(), .hidden = hidden_};
    for (std::size_t i = 0; i < outputs_; ++i) {
      if (i % stride_ < hidden_) network.weights.push_back(weights[i]);
    }
    for (std::size_t neuron = 0; neuron < hidden_; ++neuron) {
      for (std::size_t i = outputs_ + neuron; i < output_biases_; i += stride_)
        network.output_weights.push_back(weights[i]);
    }
    for (std::size_t i = output_biases_; i < size(); ++i) network.output_weights.push_back(weights[i]);
    return network;
  }

 private:
  struct Layers {
    explicit Layers(const Perceptron& owner) : hidden(owner.stride_), outputs(owner.design_.outputs()) {}
    std::vector<float> hidden;
    std::vector<double> outputs;
  };

  /// Returns the loss, and leaves its derivatives in the outputs.
  double forward(const float* weights, std::uint32_t index, Layers& layers) const {
    const std::span<const Design::Signal> signals = design_.signals(index);
    for (std::size_t at = 0; at < stride_; at += kLanes) {
      Lanes sum = lanes(weights + biases_ + at);
      for (const auto [unit, value] : signals) sum += value * lanes(weights + unit * stride_ + at);
      lanes(&layers.hidden[at]) = sum.max(0.0F);
    }
    for (std::size_t k = 0; k < layers.outputs.size(); ++k) {
      Lanes sum = Lanes::Zero();
      for (std::size_t at = 0; at < stride_; at += kLanes) {
        sum += lanes(&layers.hidden[at]) * lanes(weights + outputs_ + k * stride_ + at);
      }
      layers.outputs[k] = weights[output_biases_ + k] + sum.sum();
    }
    return design_.loss(index, layers.outputs);
  }

  void backward(const float* weights, std::uint32_t index, const Layers& layers, float* sums) const {
    const std::span<const Design::Signal> signals = design_.signals(index);
    for (std::size_t k = 0; k < layers.outputs.size(); ++k)
      sums[output_biases_ + k] += static_cast<float>(layers.outputs[k]);
    for (std::size_t at = 0; at < stride_; at += kLanes) {
      const Lanes hidden = lanes(&layers.hidden[at]);
      Lanes blame = Lanes::Zero();
      for (std::size_t k = 0; k < layers.outputs.size(); ++k) {
        const auto error = static_cast<float>(layers.outputs[k]);
        lanes(sums + outputs_ + k * stride_ + at) += error * hidden;
        blame += error * lanes(weights + outputs_ + k * stride_ + at);
      }
      blame *= (hidden * 1e20F).min(1.0F);  // The rectifier's slope, without a branch.
      lanes(sums + biases_ + at) += blame;
      for (const auto [unit, value] : signals) lanes(sums + unit * stride_ + at) += value * blame;
    }
  }

  const Design& design_;
  const Job& job_;
  std::size_t hidden_;
  std::size_t stride_;
  // Where each kind of weight begins.
  std::size_t biases_;
  std::size_t outputs_;
  std::size_t output_biases_;
};

class Adam {
 public:
  explicit Adam(std::size_t size) : mean_(Weights::Zero(size)), square_(Weights::Zero(size)) {}

  void step(Weights& weights, const std::vector<float>& sums, std::size_t cases, float rate) {
    // The last term keeps a silent neuron's moments out of the subnormal numbers, which are slow. Padding must stay 0.
    const auto slope =
        Eigen::Map<const Weights>(sums.data(), weights.size()) / static_cast<float>(cases) + 1e-15F * weights.sign();
    ++steps_;
    mean_ += 0.1F * (slope - mean_);
    square_ += 0.001F * (slope.square() - square_);
    const auto unbiased = static_cast<float>(std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_)));
    weights -= rate * (unbiased * mean_ / (square_.sqrt() + 1e-8F) + kDecay * weights);
  }

 private:
  static constexpr float kDecay = 0.02F;

  Weights mean_;
  Weights square_;
  double steps_ = 0;
};

/// Trains in rounds, and keeps the mean weights of the round that did best on the judges. When some rounds in a row
/// bring no gain, it slows down, and in the end stops.
Weights descend(const Perceptron& perceptron, Weights weights, std::span<std::uint32_t> cases,
                std::span<const std::uint32_t> judges, std::mt19937_64& random) {
  constexpr int kMostRounds = 200;
  const std::size_t batch = std::min(cases.size(), std::clamp<std::size_t>(cases.size() / 256, 32, 1024));
  const std::size_t steps = std::max<std::size_t>(cases.size() / batch, 50);
  const int patience = cases.size() < 100'000 ? 10 : 2;
  Adam adam(perceptron.size());
  float rate = 0.02F;
  Weights best = weights;
  double least = std::numeric_limits<double>::infinity();
  std::span<const std::uint32_t> left;
  for (int round = 0, idle = 0, slowings = 0; round < kMostRounds && slowings < 3; ++round) {
    Weights mean = Weights::Zero(weights.size());
    for (std::size_t step = 0; step < steps; ++step) {
      if (left.size() < batch) {
        shuffle(cases, random);
        left = cases;
      }
      adam.step(weights, perceptron.gradient(weights, left.first(batch)), batch, rate);
      left = left.subspan(batch);
      mean += weights;
    }
    mean /= static_cast<float>(steps);
    const double loss = perceptron.mean_loss(mean, judges);
    idle = loss < least * (1 - 1e-3) - 1e-5 ? 0 : idle + 1;
    if (loss < least) {
      least = loss;
      best = mean;
    }
    if (idle == patience) {
      idle = 0;
      ++slowings;
      rate /= 3;
    }
  }
  return best;
}

Network fit(const Problem& problem) {
  const Training& training = problem.training;
  const double ratio = training.number("HIDDEN_NODE_RATIO");
  if (ratio == 0 || problem.inputs.empty()) return fit_without_hidden_layer(problem);
  // As in Microsoft's formula, the missing state counts as a neuron.
  std::size_t inputs = 0;
  for (const std::size_t input : problem.inputs) inputs += problem.census.summaries[input].size();
  const double hidden = std::ceil(ratio * std::sqrt(static_cast<double>(inputs * problem.summary().size())));
  if (hidden * static_cast<double>(inputs + problem.summary().size()) > kMostWeights) {
    fail(
        ErrorKind::Limit,
        "The network for '{}' in mining model '{}' would have over {} weights. Lower HIDDEN_NODE_RATIO, MAXIMUM_STATES "
        "or MAXIMUM_INPUT_ATTRIBUTES.",
        training.attributes[problem.target].name, training.model.name, kMostWeights);
  }

  std::mt19937_64 random = generator_of(training);
  std::vector<std::uint32_t> cases = problem.cases();
  shuffle(cases, random);
  const std::size_t held = cases.size() * static_cast<std::size_t>(training.number("HOLDOUT_PERCENTAGE")) / 100;
  const std::span<std::uint32_t> sample = std::span(cases).first(sample_size(training, cases.size() - held));
  // More judges than these would cost time and change no verdict.
  std::vector<std::uint32_t> judges(std::from_range, held > 0 ? std::span(cases).last(held) : sample);
  judges.resize(std::min<std::size_t>(judges.size(), 50'000));
  std::ranges::sort(judges);

  const Design design(problem);
  const Perceptron perceptron(design, static_cast<std::size_t>(hidden), training.job);
  const Weights weights =
      descend(perceptron, perceptron.initial(problem.inputs.size(), random), sample, judges, random);
  Network network = perceptron.network(weights);
  network.variance = 2 * perceptron.mean_loss(weights, judges);
  return network;
}

std::unique_ptr<Learned> train(const Training& training) {
  return std::make_unique<Networks>(training, training.number(kMaximumStates.name), fit);
}

}  // namespace
}  // namespace ck::mining::supervised

namespace ck::mining {

Algorithm neural_network() {
  return supervised::Networks::algorithm(
      "Microsoft_Neural_Network", "Predicts with a perceptron that has one hidden layer.",
      {{"HIDDEN_NODE_RATIO", DataType::Double, "4", 0, 1000, true,
        "The hidden neurons, as a multiple of the geometric mean of the input and output neurons. 0 for none."},
       {"HOLDOUT_PERCENTAGE", DataType::Integer, "30", 0, 99, true,
        "The part of the cases that is kept aside to tell when training should stop."}},
      supervised::train);
}

}  // namespace ck::mining
