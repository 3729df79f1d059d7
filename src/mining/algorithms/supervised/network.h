#pragma once

// What logistic regression and the neural network share: the first is the second without a hidden layer.

#include <cstdint>
#include <random>
#include <span>
#include <tuple>
#include <vector>

#include "mining/algorithms/supervised/per_target.h"
#include "mining/algorithms/supervised/rows.h"

namespace ck::mining::supervised {

inline constexpr Parameter kHoldoutSeed{
    "HOLDOUT_SEED",
    DataType::Integer,
    "0",
    -kLargestInteger - 1,
    kLargestInteger,
    true,
    "Seeds every random choice of the training. 0 derives the seed from the model's ID."};
inline constexpr Parameter kSampleSize{"SAMPLE_SIZE",
                                       DataType::Integer,
                                       "10000",
                                       0,
                                       kLargestInteger,
                                       true,
                                       "The most cases that weights are fitted to. 0 sets no limit."};

/// An input neuron. It is 1 for one code of an attribute, or for code 1 of a continuous one, the standard score.
struct Unit {
  std::size_t attribute = 0;
  Code code = 0;

  auto members(this auto& self) { return std::tie(self.attribute, self.code); }
  auto operator<=>(const Unit&) const = default;
};

struct Network {
  std::vector<Unit> units;  ///< Ascending.
  std::size_t hidden = 0;   ///< How many rectified neurons lie between the units and the outputs.
  /// For each unit and then for the bias, a weight to each neuron of the next layer.
  std::vector<double> weights;
  /// Likewise from the hidden layer. The outputs are the target's seen codes, or its standard score.
  std::vector<double> output_weights;
  double variance = 0;  ///< Of the errors in a continuous target's standard score.

  auto members(this auto& self) {
    return std::tie(self.units, self.hidden, self.weights, self.output_weights, self.variance);
  }
};

/// The training cases as a network sees them.
class Design {
 public:
  struct Signal {
    std::uint32_t unit = 0;
    float value = 0;
  };

  explicit Design(const Problem& problem);

  const std::vector<Unit>& units() const { return units_; }
  std::size_t outputs() const { return outputs_; }
  /// Units that are not listed are 0.
  std::span<const Signal> signals(std::size_t index) const { return rows_[index]; }
  /// The case's loss: its surprise at the class, or half the squared error. The outputs become their derivatives.
  double loss(std::size_t index, std::span<double> outputs) const;

 private:
  std::vector<Unit> units_;
  std::size_t outputs_ = 1;
  Rows<Signal> rows_;
  std::vector<Code> classes_;   ///< Each case's output;
  std::vector<double> scores_;  ///< or else its standard score.
};

/// Seeded by `HOLDOUT_SEED`.
std::mt19937_64 generator_of(const Training& training);
void shuffle(std::span<std::uint32_t> cases, std::mt19937_64& random);
/// So many cases, or `SAMPLE_SIZE` if that is less.
std::size_t sample_size(const Training& training, std::size_t cases);

Network fit_without_hidden_layer(const Problem& problem);

class Networks final : public PerTarget<Network> {
 public:
  using PerTarget::PerTarget;

  /// The record of an algorithm that learns these, with the parameters that both have.
  static Algorithm algorithm(std::string_view name, std::string_view description, std::vector<Parameter> parameters,
                             std::unique_ptr<Learned> (*train)(const Training&));

  Estimate estimate(std::size_t part, const Case& given) const override;
  std::vector<Node> content(const Subject& subject) const override;

 private:
  static constexpr std::size_t kFirstSubnetwork = 3;
};

}  // namespace ck::mining::supervised
