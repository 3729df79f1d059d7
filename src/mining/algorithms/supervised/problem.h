#pragma once

// Feature selection: which attributes get a model of their own, and what each is predicted from.

#include <vector>

#include "mining/algorithms/supervised/census.h"

namespace ck::mining::supervised {

inline constexpr double kLargestInteger = 2147483647;
inline constexpr Parameter kMaximumInputs{
    "MAXIMUM_INPUT_ATTRIBUTES",
    DataType::Integer,
    "255",
    0,
    65535,
    true,
    "How many attributes each prediction may draw on. Those that say most about it are kept. 0 keeps all."};
inline constexpr Parameter kMaximumOutputs{
    "MAXIMUM_OUTPUT_ATTRIBUTES",
    DataType::Integer,
    "255",
    0,
    65535,
    true,
    "How many attributes get a model. Those that vary least are predicted without inputs. 0 models all."};
inline constexpr Parameter kMaximumStates{
    "MAXIMUM_STATES",
    DataType::Integer,
    "100",
    0,
    65535,
    true,
    "How many states of an attribute are told apart. Rarer ones count as missing. 0 keeps all."};

/// One attribute to predict.
struct Problem {
  const Training& training;
  const Census& census;
  std::size_t target = 0;
  std::vector<std::size_t> inputs;  ///< Ascending. Each varies among the cases.

  const Summary& summary() const { return census.summaries[target]; }
  bool is_regression() const { return training.attributes[target].is_continuous(); }
  Coder coder(std::size_t attribute, std::size_t bins = 1) const;
  /// The target's number in each case, less its mean. Not finite where it is missing.
  std::vector<double> deviations() const;
  /// Those to learn from. A missing state is an outcome like any other, but a missing number is not.
  std::vector<std::uint32_t> cases() const;
};

/// In the order of their targets.
std::vector<Problem> pose_problems(const Training& training, const Census& census);

}  // namespace ck::mining::supervised
