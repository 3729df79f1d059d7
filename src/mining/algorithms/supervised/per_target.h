#pragma once

// A supervised model is one part for each attribute that it predicts.

#include <memory>
#include <optional>
#include <vector>

#include "base/parallel.h"
#include "mining/algorithms/supervised/problem.h"

namespace ck::mining::supervised {

/// A case to predict for.
struct Case {
  const Census& census;
  std::span<const Attribute> attributes;
  const Dataset& data;
  std::size_t index = 0;

  bool is_continuous(std::size_t attribute) const { return attributes[attribute].is_continuous(); }
  Code code(std::size_t attribute) const;
  /// Empty if it is missing.
  std::optional<double> number(std::size_t attribute) const;
};

struct Estimate {
  std::vector<double> probabilities;  ///< By code. Empty for a continuous attribute, which has the next two.
  double mean = 0;
  double variance = 0;
  std::vector<double> supports;  ///< By code. If empty, all training cases are shared out by probability.
  std::optional<std::size_t> node;
};

/// Turns a logarithm for each alternative into its probability, and returns the logarithm of their former sum.
double softmax(std::span<double> scores);

class Supervised : public Learned {
 public:
  std::unique_ptr<Predictor> predictor(const Subject& subject, Dataset data) const final;

  const Census& census() const { return census_; }
  /// The attribute of each part, ascending.
  const std::vector<std::size_t>& targets() const { return targets_; }
  virtual Estimate estimate(std::size_t part, const Case& given) const = 0;

 protected:
  Census census_;
  std::vector<std::size_t> targets_;
};

template <typename Part>
class PerTarget : public Supervised {
 public:
  PerTarget(const Training& training, std::size_t most_states, Part (*fit)(const Problem&)) {
    census_ = Census::take(training, most_states);
    const std::vector<Problem> problems = pose_problems(training, census_);
    for (const Problem& problem : problems) targets_.push_back(problem.target);
    parts_.resize(problems.size());
    parallel_for(problems.size(), [&](std::size_t, std::size_t index) { parts_[index] = fit(problems[index]); });
  }
  explicit PerTarget(Loader& loader) { loader(census_, targets_, parts_); }

  void save(Saver& saver) const final { saver(census_, targets_, parts_); }

 protected:
  std::vector<Part> parts_;
};

template <typename Kind>
std::unique_ptr<Learned> load_as(Loader& loader) {
  return std::make_unique<Kind>(loader);
}

}  // namespace ck::mining::supervised
