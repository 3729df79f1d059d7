#include "mining/algorithms/all.h"
#include "mining/algorithms/mixture/mixture.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

void check_inputs(const Structure& structure, const Model& model) {
  for (const ModelColumn& column : model.columns) {
    if (is_input(column.usage) && !structure.columns[column.source].is_key()) return;
  }
  fail(ErrorKind::Invalid,
       "The mining model '{}' has no input column to cluster by. Set a column's usage to Input or Predict.",
       model.name);
}

std::unique_ptr<Learned> train(const Training& training) {
  const auto whole = [&](std::string_view name) { return static_cast<std::size_t>(training.number(name)); };
  const std::size_t method = whole("CLUSTERING_METHOD");
  mixture::Settings settings{
      .clusters = whole("CLUSTER_COUNT"),
      .is_hard = method >= 3,
      .seed = whole("CLUSTER_SEED"),
      .minimum_support = training.number("MINIMUM_SUPPORT"),
      .restarts = whole("MODELLING_CARDINALITY"),
      .tolerance = training.number("STOPPING_TOLERANCE") * 1e-5,
      .fits_all = method % 2 == 0 || whole("SAMPLE_SIZE") == 0,
      .limits = {.attributes = whole("MAXIMUM_INPUT_ATTRIBUTES"), .states = whole("MAXIMUM_STATES")}};
  if (!settings.fits_all) settings.sample = whole("SAMPLE_SIZE");
  return mixture::learned(mixture::fit(training, settings));
}

}  // namespace

Algorithm clustering() {
  using enum Content;
  constexpr DataType kWhole = DataType::Integer;
  constexpr double kAny = 2'147'483'647;
  return {
      .name = "Microsoft_Clustering",
      .description = "Groups similar cases, by a mixture of categorical and normal distributions or by k-means.",
      .service_type = 2,
      .inputs = {Continuous, Discrete, Discretized, Key, Table},
      .predicted = {Continuous, Discrete, Discretized, Table},
      .needs_predicted = false,
      .makes_dimensions = true,
      .allows_drillthrough = true,
      .parameters =
          {
              {"CLUSTER_COUNT", kWhole, "10", 0, mixture::kMaxClusters, true,
               "The most clusters to make. 0 chooses by BIC."},
              {"CLUSTER_SEED", kWhole, "0", 0, kAny, true, "Seeds the samples and the first clusters."},
              {"CLUSTERING_METHOD", kWhole, "1", 1, 4, true,
               "1 is EM on a sample, 2 EM on all cases, 3 k-means on a sample and 4 k-means on all cases."},
              {"MAXIMUM_INPUT_ATTRIBUTES", kWhole, "255", 0, 65'535, true,
               "How many inputs to cluster by, taking those that vary most. 0 takes all."},
              {"MAXIMUM_STATES", kWhole, "100", 0, 65'535, true,
               "How many of an attribute's states to cluster by, taking the commonest. 0 takes all."},
              {"MINIMUM_SUPPORT", kWhole, "1", 0, kAny, true, "A cluster with fewer cases is dissolved."},
              {"MODELLING_CARDINALITY", kWhole, "10", 1, 50, true, "How many starts to try."},
              {"SAMPLE_SIZE", kWhole, "50000", 0, kAny, true, "How many cases the methods 1 and 3 fit. 0 fits all."},
              {"STOPPING_TOLERANCE", kWhole, "10", 0, kAny, true,
               "Fitting ends when a round gains less than this in log likelihood for every 100,000 cases."},
          },
      .check = check_inputs,
      .train = train,
      .load = mixture::load,
  };
}

}  // namespace ck::mining
