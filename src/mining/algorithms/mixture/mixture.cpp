#include "mining/algorithms/mixture/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/wording.h"
#include "mining/algorithms/outcomes.h"

namespace ck::mining::mixture {
namespace {

constexpr std::size_t kMaxContinuation = 10'000;

class LearnedMixture final : public Learned {
 public:
  explicit LearnedMixture(Mixture fitted)
      : mixture(std::move(fitted)),
        pooled(mixture.totals.pooled()),
        weights(weights_of(mixture.inputs, mixture.fitted, mixture.is_hard)),
        densities(likelihood_weights(mixture.inputs, mixture.fitted)),
        lone_density(likelihood_weights(mixture.inputs, mixture.fitted.pooled())) {}

  void save(Saver& saver) const override { saver(mixture); }
  std::vector<Node> content(const Subject& subject) const override { return content_of(mixture, subject); }
  std::unique_ptr<Predictor> predictor(const Subject& subject, Dataset data) const override;

  const Mixture mixture;
  const Table pooled;
  const Table weights;
  const Table densities;
  const Table lone_density;  ///< Of a single cluster that has all cases.
};

class MixturePredictor final : public Predictor {
 public:
  MixturePredictor(const LearnedMixture& learned, const Subject& subject, Dataset data)
      : learned_(learned),
        mixture_(learned.mixture),
        totals_(mixture_.totals),
        subject_(subject),
        points_(mixture_.inputs, data),
        data_{.count = data.count, .steps = std::move(data.steps), .step_ends = std::move(data.step_ends)} {}

  std::vector<Outcome> histogram(std::size_t index, std::size_t attribute) override {
    const Field& field = *mixture_.all.field_of(attribute);
    if (field.is_sequence()) return continuation(index, 1).front();
    const std::vector<double> shares = shares_of(index, mixture_.inputs.field_of(attribute));
    std::vector<Outcome> outcomes;
    if (field.is_number()) outcomes.push_back(expectation(field, shares));
    for (State state = 1; state < field.slots.size(); ++state) {
      outcomes.push_back(outcome_of(field, state, field.feature(field.slots[state]), shares));
    }
    double known = 0;
    for (const Outcome& outcome : outcomes) known += outcome.probability;
    const double usually_known =
        field.is_number() ? learned_.pooled.at(field.first, 0) : learned_.pooled.slot_sum(field, 0);
    outcomes.push_back(finish(field, kMissing, std::max(0.0, 1 - known), 1 - usually_known / case_count(), shares));
    outcomes.back().number = std::nan("");
    sort_by_probability(outcomes);
    return outcomes;
  }

  std::vector<Outcome> rows(std::size_t index, std::size_t table) override {
    const Field* sequence = mixture_.sequence();
    if (sequence != nullptr && subject_.model.columns[subject_.attributes[sequence->attribute].column].table == table) {
      std::vector<Outcome> next = continuation(index, 1).front();
      std::erase_if(next, [](const Outcome& outcome) { return outcome.state == kMissing; });
      return next;
    }
    const std::vector<double> shares = shares_of(index);
    std::vector<Outcome> outcomes;
    for (const Field& field : mixture_.all.fields) {
      if (subject_.attributes[field.attribute].column != table) continue;
      outcomes.push_back(outcome_of(field, 1, field.feature(1), shares));
    }
    sort_by_probability(outcomes);
    return outcomes;
  }

  std::vector<Membership> clusters(std::size_t index) override {
    std::vector<double> scores = scores_of(learned_.weights, index);
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t cluster) { return scores[cluster]; });
    share_out(scores, mixture_.is_hard);
    std::vector<Membership> memberships;
    for (const std::size_t cluster : order)
      memberships.emplace_back(node_of(cluster), scores[cluster], totals_.size(cluster));
    return memberships;
  }

  double likelihood(std::size_t index, bool normalized) override {
    std::vector<double> scores = scores_of(learned_.densities, index);
    const double log_density = share_out(scores, false);
    if (!normalized) return std::exp(log_density);
    return 1 / (1 + std::exp(scores_of(learned_.lone_density, index).front() - log_density));
  }

  std::vector<std::vector<Outcome>> continuation(std::size_t index, std::size_t steps) override {
    const Field* field = mixture_.sequence();
    if (field == nullptr) return Predictor::continuation(index, steps);
    if (steps > kMaxContinuation || steps * field->slots.size() > kMaxModelStates) {
      fail(ErrorKind::Limit, "The mining model '{}' predicts at most {} steps of a sequence. Ask for fewer.",
           subject_.model.name, with_commas(std::min(kMaxContinuation, kMaxModelStates / field->slots.size())));
    }
    std::size_t from = 0;
    for (const State step : steps_of(data_, index)) from = field->slots[step] == 0 ? from : field->slots[step];
    std::vector<double> shares = shares_of(index);
    std::vector<std::vector<Outcome>> histograms;
    while (histograms.size() < steps) histograms.push_back(take_step(*field, from, shares));
    return histograms;
  }

  std::vector<std::size_t> nodes(std::size_t index) override { return {clusters(index).front().node}; }

 private:
  double case_count() const { return learned_.pooled.size(0); }

  std::vector<double> scores_of(const Table& weights, std::size_t index, const Field* ignored = nullptr) const {
    std::vector<double> scores(weights.clusters);
    weights.score(points_, index, scores, ignored);
    return scores;
  }

  std::vector<double> shares_of(std::size_t index, const Field* ignored = nullptr) const {
    std::vector<double> scores = scores_of(learned_.weights, index, ignored);
    share_out(scores, mixture_.is_hard);
    return scores;
  }

  /// The mean of a feature among cases that are shared out like this.
  double mean_of(std::size_t feature, std::span<const double> shares) const {
    double mean = 0;
    for (std::size_t cluster = 0; cluster < shares.size(); ++cluster) {
      mean += shares[cluster] * totals_.at(feature, cluster) / totals_.size(cluster);
    }
    return mean;
  }

  Outcome finish(const Field& field, State state, double probability, double usual,
                 std::span<const double> shares) const {
    const std::size_t likeliest = std::ranges::max_element(shares) - shares.begin();
    return {.attribute = field.attribute,
            .state = state,
            .probability = probability,
            .adjusted_probability = adjust_probability(probability, usual),
            .support = probability * totals_.size(likeliest),
            .node = node_of(likeliest)};
  }

  Outcome outcome_of(const Field& field, State state, Feature feature, std::span<const double> shares) const {
    return finish(field, state, mean_of(feature, shares), learned_.pooled.at(feature, 0) / case_count(), shares);
  }

  Outcome expectation(const Field& field, std::span<const double> shares) const {
    Outcome outcome = outcome_of(field, 1, field.first, shares);
    const double known = outcome.probability;
    const double mean = known > 0 ? mean_of(field.first + 1, shares) / known : 0;
    const double square = known > 0 ? mean_of(field.first + 2, shares) / known : 0;
    outcome.number = field.mean + mean * field.scale;
    outcome.variance = std::max(0.0, square - mean * mean) * field.scale * field.scale;
    return outcome;
  }

  /// Gives the histogram of the step after `from`, and moves on to its likeliest state.
  std::vector<Outcome> take_step(const Field& field, std::size_t& from, std::vector<double>& shares) const {
    std::vector<std::vector<double>> chances;
    for (std::size_t cluster = 0; cluster < shares.size(); ++cluster) {
      chances.push_back(slot_chances(totals_, learned_.pooled, field, cluster, from));
    }
    const std::vector<double> usual = slot_chances(learned_.pooled, learned_.pooled, field, 0, from);
    std::vector<Outcome> outcomes;
    for (State state = 0; state < field.slots.size(); ++state) {
      const std::size_t slot = field.slots[state];
      double probability = field.width == 1 ? 1 : 0;
      for (std::size_t cluster = 0; cluster < shares.size(); ++cluster)
        probability += shares[cluster] * chances[cluster][slot];
      Outcome& outcome = outcomes.emplace_back(finish(field, state, probability, usual[slot], shares));
      outcome.support = slot == 0 ? 0 : totals_.at(field.feature(slot, from), *outcome.node - node_of(0));
    }
    sort_by_probability(outcomes);
    from = field.slots[outcomes.front().state];
    for (std::size_t cluster = 0; from != 0 && cluster < shares.size(); ++cluster) {
      shares[cluster] *= chances[cluster][from] / outcomes.front().probability;
    }
    return outcomes;
  }

  const LearnedMixture& learned_;
  const Mixture& mixture_;
  const Table& totals_;
  Subject subject_;
  Points points_;
  Dataset data_;  ///< Only its sequences.
};

std::unique_ptr<Predictor> LearnedMixture::predictor(const Subject& subject, Dataset data) const {
  return std::make_unique<MixturePredictor>(*this, subject, std::move(data));
}

}  // namespace

const Field* Mixture::sequence() const {
  const auto found = std::ranges::find_if(all.fields, &Field::is_sequence);
  return found == all.fields.end() ? nullptr : &*found;
}

std::unique_ptr<Learned> learned(Mixture mixture) { return std::make_unique<LearnedMixture>(std::move(mixture)); }

std::unique_ptr<Learned> load(Loader& loader) {
  Mixture mixture;
  loader(mixture);
  return learned(std::move(mixture));
}

}  // namespace ck::mining::mixture
