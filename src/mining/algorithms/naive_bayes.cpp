// Naive Bayes on states, with Laplace's smoothing.

#include <cmath>
#include <ranges>

#include "mining/algorithms/all.h"
#include "mining/algorithms/supervised/description.h"
#include "mining/algorithms/supervised/per_target.h"

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kMostPairs = 10'000'000;

/// What one input says of the target.
struct Evidence {
  std::size_t attribute = 0;
  std::vector<double> pairs;  ///< From `Coder::cross`.
  double states = 0;          ///< How many of its codes some case has.
  double score = 0;
  bool is_shown = false;

  auto members(this auto& self) { return std::tie(self.attribute, self.pairs, self.states, self.score, self.is_shown); }
};

std::vector<Evidence> fit(const Problem& problem) {
  const Training& training = problem.training;
  const std::vector<Code> codes = problem.coder(problem.target).all(problem.census.count);
  const double least = training.number("MINIMUM_DEPENDENCY_PROBABILITY");
  std::vector<Evidence> all(problem.inputs.size());
  parallel_for(all.size(), [&](std::size_t, std::size_t index) {
    training.job.cancellation.poll();
    Evidence& evidence = all[index];
    evidence.attribute = problem.inputs[index];
    const Summary& summary = problem.census.summaries[evidence.attribute];
    if (summary.size() * problem.summary().size() > kMostPairs) {
      fail(ErrorKind::Limit, "'{}' and '{}' in mining model '{}' have over {} pairs of states. Lower MAXIMUM_STATES.",
           training.attributes[evidence.attribute].name, training.attributes[problem.target].name, training.model.name,
           kMostPairs);
    }
    evidence.pairs = problem.coder(evidence.attribute).cross(codes, problem.summary().counts);
    evidence.states = static_cast<double>(summary.seen().size());
    evidence.score = dependence(evidence.pairs, problem.summary().size());
    evidence.is_shown = 1 / (1 + std::exp(-evidence.score)) >= least;
  });
  return all;
}

class NaiveBayes final : public PerTarget<std::vector<Evidence>> {
 public:
  using PerTarget::PerTarget;

  Estimate estimate(std::size_t part, const Case& given) const override {
    const std::vector<double>& counts = census_.summaries[targets_[part]].counts;
    std::vector<double> scores;
    for (const double count : counts) scores.push_back(std::log(count));
    for (const Evidence& evidence : parts_[part]) {
      const Code code = given.code(evidence.attribute);
      if (census_.summaries[evidence.attribute].counts[code] == 0) continue;
      for (std::size_t k = 0; k < counts.size(); ++k) {
        scores[k] += std::log((evidence.pairs[code * counts.size() + k] + 1) / (counts[k] + evidence.states));
      }
    }
    softmax(scores);
    return {.probabilities = std::move(scores), .node = kFirstTarget + part};
  }

  std::vector<Node> content(const Subject& subject) const override {
    const auto count = static_cast<double>(census_.count);
    std::vector<Node> nodes{
        {.name = "0", .support = count},
        {.name = "000000001", .parent = 0, .type = 26, .distribution = marginal_distribution(subject, census_)}};
    for (const std::size_t target : targets_) {
      const std::string& name = subject.attributes[target].name;
      nodes.push_back(node_of(ck::format("1{:08x}", target), 0, 9, name, name, count));
    }
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      for (const Evidence& evidence : parts_[part]) {
        if (evidence.is_shown) describe(subject, part, evidence, nodes);
      }
    }
    return nodes;
  }

 private:
  static constexpr std::size_t kFirstTarget = 2;

  Node node_of(std::string name, std::size_t parent, int type, const std::string& attribute, const std::string& caption,
               double support) const {
    const double probability = support / static_cast<double>(census_.count);
    return {.name = std::move(name),
            .parent = parent,
            .type = type,
            .attribute = attribute,
            .caption = caption,
            .short_caption = attribute,
            .description = caption,
            .probability = probability,
            .marginal_probability = probability,
            .support = support};
  }

  void describe(const Subject& subject, std::size_t part, const Evidence& evidence, std::vector<Node>& nodes) const {
    const Attribute& target = subject.attributes[targets_[part]];
    const Attribute& input = subject.attributes[evidence.attribute];
    const std::string pair = ck::format("{:08x}{:08x}", targets_[part], evidence.attribute);
    const std::string caption = ck::format("{} -> {}", target.name, input.name);
    const std::size_t parent = nodes.size();
    nodes.push_back(
        node_of("2" + pair, kFirstTarget + part, 10, input.name, caption, static_cast<double>(census_.count)));
    nodes.back().score = evidence.score;

    const Summary& summary = census_.summaries[evidence.attribute];
    Summary outcomes = census_.summaries[targets_[part]];
    for (Code code = 0; code < summary.size(); ++code) {
      const std::string state = input.describe(summary.states[code]);
      Node node = node_of(ck::format("3{}{:08x}", pair, code), parent, 11, input.name,
                          ck::format("{} = {}", caption, state), summary.counts[code]);
      node.short_caption = state;
      node.rule = node.marginal_rule = state_predicate(input, summary.states[code]);
      outcomes.counts.assign_range(std::span(evidence.pairs).subspan(code * outcomes.size(), outcomes.size()));
      node.distribution = distribution_of(target, outcomes);
      nodes.push_back(std::move(node));
    }
  }
};

std::unique_ptr<Learned> train(const Training& training) {
  return std::make_unique<NaiveBayes>(training, training.number(kMaximumStates.name), fit);
}

}  // namespace
}  // namespace ck::mining::supervised

namespace ck::mining {

Algorithm naive_bayes() {
  using namespace supervised;
  using enum Content;
  return {.name = "Microsoft_Naive_Bayes",
          .description = "Predicts a state from counts, taking the inputs as independent of each other.",
          .service_type = 1,
          .inputs = {Discrete, Discretized, Key, Table},
          .predicted = {Discrete, Discretized, Table},
          .parameters = {kMaximumInputs,
                         kMaximumOutputs,
                         kMaximumStates,
                         {"MINIMUM_DEPENDENCY_PROBABILITY", DataType::Double, "0.5", 0, 1, true,
                          "How sure an input's bearing must be for the content to list it. Predictions use all."}},
          .train = train,
          .load = load_as<NaiveBayes>};
}

}  // namespace ck::mining
