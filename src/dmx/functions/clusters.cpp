#include "dmx/call.h"
#include "dmx/estimates.h"
#include "dmx/names.h"

namespace ck::dmx {
namespace {

using Needs = Function::Needs;

constexpr std::string_view kClusterName = "$CLUSTER";

Term cluster(Call& call) {
  const auto get = [focus = call.predicting()] { return focus->nodes()[focus->clusters().front().node].caption; };
  return scalar_term(DataType::Text, get, kClusterName);
}

double probability_of(Focus& focus, const Term& cluster) {
  if (!cluster.get) return focus.clusters().front().probability;
  const std::string name = to_text(cluster.value());
  for (const mining::Membership& membership : focus.clusters()) {
    const mining::Node& node = focus.nodes()[membership.node];
    if (node.name == name || same_name(node.caption, name)) return membership.probability;
  }
  fail(ErrorKind::NotFound, "The mining model '{}' has no cluster '{}'. Its CONTENT lists them as NODE_CAPTION.",
       focus.model().name, name);
}

template <bool kIsDistance>
Term membership(Call& call) {
  return scalar_term(DataType::Double, [focus = call.predicting(), name = call.size() > 0 ? call.scalar(0) : Term()] {
    const double probability = probability_of(*focus, name);
    return kIsDistance ? 1 - probability : probability;
  });
}

Term likelihood(Call& call) {
  const bool normalized = call.choose({"NORMALIZED", "NONNORMALIZED"}) != 1;
  return scalar_term(DataType::Double, [focus = call.predicting(), normalized] {
    return focus->predictor().likelihood(focus->index(), normalized);
  });
}

constexpr auto kLikelihoods = std::to_array<std::string_view>({"NORMALIZED", "NONNORMALIZED"});

constexpr auto kFunctions = std::to_array<Function>({
    {"Cluster", "Cluster()", "The caption of the case's likeliest cluster.", 0, 0, cluster, false, Needs::Clusters},
    {"ClusterProbability", "ClusterProbability([caption])",
     "The probability that the case belongs to a cluster, or to its likeliest.", 0, 1, membership<false>, false,
     Needs::Clusters},
    {"ClusterDistance", "ClusterDistance([caption])", "One minus the probability that the case belongs to a cluster.",
     0, 1, membership<true>, false, Needs::Clusters},
    {"PredictCaseLikelihood", "PredictCaseLikelihood([NORMALIZED | NONNORMALIZED])",
     "How well the case fits the model's clusters.", 0, 0, likelihood, false, Needs::Clusters, kLikelihoods},
});

}  // namespace

Term cluster_histogram(const std::shared_ptr<Focus>& focus) {
  using enum DataType;
  std::vector<Field> fields = {{std::string(kClusterName), Text},
                               {"$DISTANCE", Double},
                               {"$PROBABILITY", Double},
                               {.name = "$SUPPORT", .type = Double, .access = Field::Access::Named},
                               {.name = "$NODEID", .type = Text, .access = Field::Access::Named}};
  return table_term(std::move(fields), [focus] {
    Rows rows;
    for (const auto& [node, probability, support] : focus->clusters()) {
      const mining::Node& own = focus->nodes()[node];
      rows.cells.insert(rows.cells.end(), {{own.caption}, {1 - probability}, {probability}, {support}, {own.name}});
    }
    return rows;
  });
}

std::span<const Function> cluster_functions() { return kFunctions; }

}  // namespace ck::dmx
