#include "mining/algorithms/all.h"
#include "mining/algorithms/mixture/mixture.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

void check_sequence(const Structure& structure, const Model& model) {
  std::vector<std::optional<std::size_t>> tables;
  for (const ModelColumn& column : model.columns) {
    if (structure.columns[column.source].content == Content::KeySequence) tables.push_back(column.table);
  }
  if (tables.size() != 1 || !tables.front()) {
    fail(ErrorKind::Invalid,
         "The mining model '{}' needs exactly one column of the content type Key Sequence, as the key of a nested "
         "table.",
         model.name);
  }
  const std::vector<std::size_t> columns = value_columns(structure, model, tables.front());
  if (columns.size() != 1) {
    fail(ErrorKind::Invalid,
         "The nested table '{}' of the mining model '{}' has {} columns beside its Key Sequence. Give it exactly one.",
         model.columns[*tables.front()].name, model.name, columns.size());
  }
  if (source_of(structure, model, columns.front()).content == Content::Continuous) {
    fail(ErrorKind::Invalid,
         "The column '{}' of the mining model '{}' has the content type Continuous, but the steps of a sequence are "
         "states. "
         "Discretize it, or make it Discrete.",
         model.columns[columns.front()].name, model.name);
  }
}

std::unique_ptr<Learned> train(const Training& training) {
  const auto whole = [&](std::string_view name) { return static_cast<std::size_t>(training.number(name)); };
  const mixture::Settings settings{
      .clusters = whole("CLUSTER_COUNT"),
      .minimum_support = training.number("MINIMUM_SUPPORT"),
      .limits = {.states = whole("MAXIMUM_STATES"), .sequence_states = whole("MAXIMUM_SEQUENCE_STATES")}};
  return mixture::learned(mixture::fit(training, settings));
}

}  // namespace

Algorithm sequence_clustering() {
  using enum Content;
  constexpr DataType kWhole = DataType::Integer;
  return {
      .name = "Microsoft_Sequence_Clustering",
      .description = "Groups cases with similar sequences, by a mixture of first-order Markov chains.",
      .service_type = 2 | 16,
      .inputs = {Continuous, Discrete, Discretized, Key, KeySequence, Table},
      .predicted = {Continuous, Discrete, Discretized, Table},
      .needs_predicted = false,
      .makes_dimensions = true,
      .allows_drillthrough = true,
      .parameters =
          {
              {"CLUSTER_COUNT", kWhole, "10", 0, mixture::kMaxClusters, true,
               "The most clusters to make. 0 chooses by BIC."},
              {"MAXIMUM_SEQUENCE_STATES", kWhole, "64", 0, 65'535, true,
               "How many states the chains have, taking the commonest. 0 takes all."},
              {"MAXIMUM_STATES", kWhole, "100", 0, 65'535, true,
               "How many states of another attribute to cluster by, taking the commonest. 0 takes all."},
              {"MINIMUM_SUPPORT", kWhole, "10", 0, 2'147'483'647, true, "A cluster with fewer cases is dissolved."},
          },
      .check = check_sequence,
      .train = train,
      .load = mixture::load,
  };
}

}  // namespace ck::mining
