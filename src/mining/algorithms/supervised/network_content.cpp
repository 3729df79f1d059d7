#include <map>

#include "mining/algorithms/supervised/description.h"
#include "mining/algorithms/supervised/network.h"

namespace ck::mining::supervised {
namespace {

/// Microsoft's names begin with a digit for each type of node.
std::string name_of(int digit, std::size_t number) { return ck::format("{}{:016x}", digit, number); }

Node neuron_of(const Attribute& attribute, const Summary& summary, Code code) {
  Node node{.attribute = attribute.name, .description = attribute.name};
  node.distribution.push_back(share_of(attribute, summary.states[code]));
  if (attribute.is_continuous() && code != 0) {
    node.distribution.back().value = summary.mean;
    node.distribution.back().variance = summary.variance;
    node.rule = state_predicate(attribute, kMissing, false);
  } else {
    node.description += " = " + attribute.describe(summary.states[code]);
    node.rule = state_predicate(attribute, summary.states[code]);
  }
  return node;
}

/// A neuron's weight from each of the named ones, and then its bias.
std::vector<Share> weights_of(std::span<const std::string> sources, std::span<const double> weights,
                              std::size_t neuron) {
  const std::size_t width = weights.size() / (sources.size() + 1);
  std::vector<Share> shares;
  for (std::size_t from = 0; from <= sources.size(); ++from) {
    shares.push_back({.attribute = from < sources.size() ? sources[from] : "",
                      .value = weights[from * width + neuron],
                      .value_type = kCoefficient});
  }
  return shares;
}

}  // namespace

std::vector<Node> Networks::content(const Subject& subject) const {
  std::vector<Node> nodes{
      {.name = name_of(0, 0), .support = static_cast<double>(census_.count)},
      {.name = name_of(1, 0), .parent = 0, .type = 24, .distribution = marginal_distribution(subject, census_)},
      {.name = name_of(3, 0), .parent = 0, .type = 18}};
  std::map<int, std::size_t> counts;
  const auto add = [&](Node node, int digit, int type, std::size_t parent) {
    node.name = name_of(digit, counts[digit]++);
    node.type = type;
    node.parent = parent;
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  };
  for (const std::size_t target : targets_) add({.attribute = subject.attributes[target].name}, 2, 17, 0);

  std::map<Unit, std::string> inputs;
  for (const Network& network : parts_) {
    for (const Unit& unit : network.units) inputs[unit];
  }
  for (auto& [unit, name] : inputs) {
    add(neuron_of(subject.attributes[unit.attribute], census_.summaries[unit.attribute], unit.code), 6, 21, 2);
    name = nodes.back().name;
  }

  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const Network& network = parts_[part];
    std::vector<std::string> units;
    for (const Unit& unit : network.units) units.push_back(inputs[unit]);
    std::vector<std::string> hidden;
    const std::size_t hidden_layer = add({}, 4, 19, kFirstSubnetwork + part);
    for (std::size_t i = 0; i < network.hidden; ++i) {
      add({.description = std::to_string(i), .distribution = weights_of(units, network.weights, i)}, 7, 22,
          hidden_layer);
      hidden.push_back(nodes.back().name);
    }
    const std::size_t output_layer = add({}, 5, 20, kFirstSubnetwork + part);
    const Attribute& target = subject.attributes[targets_[part]];
    const Summary& summary = census_.summaries[targets_[part]];
    const std::vector<Code> outputs = target.is_continuous() ? std::vector<Code>{1} : summary.seen();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      Node node = neuron_of(target, summary, outputs[i]);
      node.distribution.insert_range(node.distribution.begin(), hidden.empty()
                                                                    ? weights_of(units, network.weights, i)
                                                                    : weights_of(hidden, network.output_weights, i));
      add(std::move(node), 8, 23, output_layer);
    }
  }
  return nodes;
}

}  // namespace ck::mining::supervised
