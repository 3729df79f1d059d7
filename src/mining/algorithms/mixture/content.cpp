#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "mining/algorithms/mixture/mixture.h"
#include "mining/algorithms/outcomes.h"
#include "mining/columns.h"

namespace ck::mining::mixture {
namespace {

/// The root counts as the one cluster of the pooled sums.
struct Group {
  const Table& sums;
  std::size_t cluster = 0;

  double at(std::size_t feature) const { return sums.at(feature, cluster); }
  double size() const { return at(0); }
};

class ContentBuilder {
 public:
  ContentBuilder(const Mixture& mixture, const Subject& subject)
      : mixture_(mixture), subject_(subject), pooled_(mixture.totals.pooled()) {}

  std::vector<Node> build() && {
    const Field* sequence = mixture_.sequence();
    Node& root = add_group({pooled_}, sequence == nullptr ? "Cluster Model" : "Sequence Cluster Model");
    root.description = "(All)";
    root.score = mixture_.score;
    for (std::size_t cluster = 0; cluster < mixture_.totals.clusters; ++cluster) {
      Node& node = add_group({mixture_.totals, cluster}, ck::format("Cluster {}", cluster + 1));
      node.parent = 0;
      node.type = 5;
      node.description = traits_of({mixture_.totals, cluster});
      node.is_member = true;
    }
    if (sequence != nullptr) {
      add_chain(*sequence, {pooled_}, 0);
      for (std::size_t cluster = 0; cluster < mixture_.totals.clusters; ++cluster) {
        add_chain(*sequence, {mixture_.totals, cluster}, node_of(cluster));
      }
    }
    return std::move(nodes_);
  }

 private:
  Node& add(const std::string& caption) {
    return nodes_.emplace_back(Node{.name = ck::format("{:03}", nodes_.size()),
                                    .caption = caption,
                                    .short_caption = caption,
                                    .description = caption});
  }

  Node& add_group(const Group& group, const std::string& caption) {
    Node& node = add(caption);
    node.support = group.size();
    node.probability = node.marginal_probability = group.size() / pooled_.size(0);
    for (const Field& field : mixture_.all.fields) {
      if (field.is_number()) {
        describe_number(field, group, node.distribution);
      } else {
        describe_states(field, group, 0, group.size(), node.distribution);
      }
    }
    return node;
  }

  /// The sequence node has the first steps, and a child for each state has the steps after that.
  void add_chain(const Field& field, const Group& group, std::size_t parent) {
    const Attribute& attribute = subject_.attributes[field.attribute];
    const std::size_t chain = nodes_.size();
    Node& top = add(parent == 0 ? "Sequence level for all cases" : ck::format("Sequence level for cluster {}", parent));
    top.parent = parent;
    top.type = 13;
    top.attribute = attribute.name;
    describe_states(field, group, 0, group.size(), top.distribution);
    for (State state = 1; state < field.slots.size(); ++state) {
      const std::size_t from = field.slots[state];
      if (from == 0) continue;
      Node& node = add(ck::format("Transition row for sequence state {}", state));
      node.parent = chain;
      node.type = 14;
      node.attribute = attribute.name;
      node.description = "After " + attribute.describe(state);
      node.support = group.at(field.feature(0, from)) + group.sums.slot_sum(field, group.cluster, from);
      describe_states(field, group, from, node.support, node.distribution);
    }
  }

  void describe_number(const Field& field, const Group& group, std::vector<Share>& shares) const {
    const Attribute& attribute = subject_.attributes[field.attribute];
    const auto [count, mean, variance] = moments_of(group.sums, field, group.cluster);
    shares.push_back(state_share(attribute, kMissing, std::max(0.0, group.size() - count), group.size()));
    if (count <= 0) return;
    const bool is_date = type_of(field) == DataType::DateTime;
    shares.push_back(
        {.attribute = attribute.name,
         .value = value_from(field.mean + mean * field.scale, is_date ? DataType::DateTime : DataType::Double),
         .support = count,
         .probability = count / group.size(),
         .variance = variance * field.scale * field.scale,
         .value_type = 3});
  }

  void describe_states(const Field& field, const Group& group, std::size_t from, double total,
                       std::vector<Share>& shares) const {
    const Attribute& attribute = subject_.attributes[field.attribute];
    const double known = group.sums.slot_sum(field, group.cluster, from);
    shares.push_back(state_share(attribute, kMissing, std::max(0.0, total - known), total));
    for (State state = 1; state < field.slots.size(); ++state) {
      if (field.slots[state] == 0) continue;
      const double support = group.at(field.feature(field.slots[state], from));
      if (from == 0 || support > 0) shares.push_back(state_share(attribute, state, support, total));
    }
  }

  DataType type_of(const Field& field) const {
    return source_of(subject_.structure, subject_.model, subject_.attributes[field.attribute].column).type;
  }

  /// Rounded to about a hundredth of the standard deviation.
  std::string bound_of(const Field& field, double score) const {
    const double grain = std::pow(10, std::floor(std::log10(field.scale)) - 2);
    return caption_of(value_from(std::round((field.mean + score * field.scale) / grain) * grain, type_of(field)));
  }

  /// What sets the cluster apart the most, by its part in the divergence from all cases.
  std::string traits_of(const Group& group) const {
    constexpr std::size_t kMostTraits = 8;
    std::vector<std::pair<double, std::string>> traits;
    const auto weight_of = [&](double support, double usual) {
      const double chance = support / group.size();
      return support > 0 ? chance * std::log(chance * pooled_.size(0) / usual) : 0;
    };
    for (const Field& field : mixture_.all.fields) {
      const Attribute& attribute = subject_.attributes[field.attribute];
      if (field.is_number()) {
        const auto [count, mean, variance] = moments_of(group.sums, field, group.cluster);
        const double spread = std::sqrt(variance);
        traits.emplace_back(count / group.size() * mean * mean / 2,
                            ck::format("{} <= {} <= {}", bound_of(field, mean - spread), attribute.name,
                                       bound_of(field, mean + spread)));
      }
      std::pair<double, State> best;
      for (State state = 1; state < field.slots.size(); ++state) {
        if (field.slots[state] == 0) continue;
        const Feature feature = field.feature(field.slots[state]);
        best = std::max(best, {weight_of(group.at(feature), pooled_.at(feature, 0)), state});
      }
      if (best.first > 0) {
        const std::string_view verb = field.is_sequence() ? " starts with " : "=";
        traits.emplace_back(best.first, ck::format("{}{}{}", attribute.name, verb, attribute.describe(best.second)));
      }
    }
    std::ranges::sort(traits, std::greater());
    std::vector<std::string> texts;
    for (auto& [weight, text] : traits) {
      if (weight > 0.01 && texts.size() < kMostTraits) texts.push_back(std::move(text));
    }
    return join(texts, ", ");
  }

  const Mixture& mixture_;
  const Subject& subject_;
  const Table pooled_;
  std::vector<Node> nodes_;
};

}  // namespace

std::vector<Node> content_of(const Mixture& mixture, const Subject& subject) {
  return ContentBuilder(mixture, subject).build();
}

}  // namespace ck::mining::mixture
