#include "mining/prediction.h"

namespace ck::mining {
namespace {

[[noreturn]] void refuse(std::string_view what, std::string_view remedy) {
  fail(ErrorKind::Invalid, "The algorithm of this mining model does not {}. Use {}.", what, remedy);
}

constexpr std::string_view kClustering = "a model of Microsoft_Clustering or Microsoft_Sequence_Clustering";

}  // namespace

std::vector<Outcome> Predictor::histogram(std::size_t, std::size_t) {
  refuse("predict this column for a case", "PredictTimeSeries for a time series, or a model of another algorithm");
}

std::vector<Outcome> Predictor::rows(std::size_t, std::size_t) {
  refuse("predict the rows of this nested table", "a model of Microsoft_Association_Rules");
}

std::vector<Membership> Predictor::clusters(std::size_t) { refuse("put cases into clusters", kClustering); }

double Predictor::likelihood(std::size_t, bool) { refuse("tell how likely a case is", kClustering); }

std::vector<std::vector<Outcome>> Predictor::continuation(std::size_t, std::size_t) {
  refuse("predict sequences", "a model of Microsoft_Sequence_Clustering");
}

std::vector<std::size_t> Predictor::nodes(std::size_t) {
  refuse("put cases into nodes", "a model of trees, clusters or association rules");
}

}  // namespace ck::mining
