#pragma once

// How the training cases spread over each attribute's values.

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "mining/learned.h"

namespace ck::mining::supervised {

/// Numbers the states that a model tells apart, or the bins of a continuous attribute. 0 is for missing.
using Code = std::uint32_t;

struct Summary {
  std::vector<State> states;   ///< By code, and so ascending. A continuous attribute has two: missing and existing.
  std::vector<double> counts;  ///< By code.
  double mean = 0;
  double variance = 0;

  auto members(this auto& self) { return std::tie(self.states, self.counts, self.mean, self.variance); }
  std::size_t size() const { return states.size(); }
  Code code_of(State state) const;
  /// The codes that some case has.
  std::vector<Code> seen() const;
};

struct Census {
  std::size_t count = 0;
  std::vector<Summary> summaries;  ///< By attribute.

  /// Of an attribute with more than `most_states`, the rarest count as missing. 0 keeps all.
  static Census take(const Training& training, std::size_t most_states);
  auto members(this auto& self) { return std::tie(self.count, self.summaries); }
  /// What part of the cases has each code of the attribute.
  std::vector<double> shares(std::size_t attribute) const;
};

/// Gives codes to the training values of one attribute.
class Coder {
 public:
  /// Numbers go into at most `bins` bins of about equal counts.
  Coder(const Values& values, const Summary& summary, bool is_continuous, std::size_t bins);

  std::size_t size() const { return by_state_.empty() ? thresholds_.size() + 2 : size_; }
  /// Where each bin but the first begins.
  std::span<const double> thresholds() const { return thresholds_; }
  /// `position` is in `Values::states` or `Values::numbers`.
  Code at(std::size_t position) const {
    return by_state_.empty() ? bin_of(values_->numbers[position]) : by_state_[values_->states[position]];
  }
  /// For each of so many cases.
  std::vector<Code> all(std::size_t count) const;
  /// How many cases have each pair of a code of this attribute and one of another, whose code varies fastest.
  /// `others` has that code for each case, and `totals` how often each occurs.
  std::vector<double> cross(std::span<const Code> others, std::span<const double> totals) const;

 private:
  Code bin_of(double number) const;

  const Values* values_;
  std::size_t size_;
  std::vector<Code> by_state_;
  std::vector<double> thresholds_;
};

/// From the result of `Coder::cross`, the log of the odds that the two attributes depend on each other, by Schwarz's
/// approximation. `width` is the number of codes of the other.
double dependence(std::span<const double> pairs, std::size_t width);

}  // namespace ck::mining::supervised
