#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/parallel.h"
#include "base/text.h"
#include "base/wording.h"
#include "mining/algorithms/all.h"
#include "mining/algorithms/forecasting/forecaster.h"
#include "mining/algorithms/forecasting/histories.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

constexpr std::size_t kMaxSteps = 100'000;
constexpr double kLongestHint = 10'000;
constexpr std::size_t kMostHints = 16;

struct Track {
  std::size_t timeline = 0;
  std::int64_t last_slice = 0;
  forecasting::Forecaster forecaster;

  auto members(this auto& self) { return std::tie(self.timeline, self.last_slice, self.forecaster); }
};

std::vector<std::size_t> hints_of(const Model& model) {
  const std::string text = parameter_text(model, "PERIODICITY_HINT");
  const auto refuse = [&] {
    fail(ErrorKind::Invalid,
         "The parameter PERIODICITY_HINT of the mining model '{}' is '{}'. It must list up to {} periods from 1 to {} "
         "in "
         "braces, such as {{12, 3}}.",
         model.name, text, kMostHints, kLongestHint);
  };
  if (!text.starts_with('{') || !text.ends_with('}')) refuse();
  std::vector<std::size_t> hints;
  for (const auto part : std::views::split(std::string_view(text).substr(1, text.size() - 2), ',')) {
    const std::optional<Value> number = try_convert(trim(std::string_view(part)), DataType::Double);
    if (!number || !(number->real() > 0 && number->real() <= kLongestHint)) refuse();
    const auto period = static_cast<std::size_t>(std::round(number->real()));
    if (period > 1 && !std::ranges::contains(hints, period)) hints.push_back(period);
    if (hints.size() > kMostHints) refuse();
  }
  return hints;
}

forecasting::Settings settings_of(const Model& model) {
  forecasting::Settings settings{hints_of(model), (1 - parameter_number(model, "AUTO_DETECT_PERIODICITY")) * 0.75};
  const std::string method = ascii_upper(parameter_text(model, "FORECAST_METHOD"));
  if (method == "ARIMA" || method == "ARTXP") {
    settings.smoothing_weight = method == "ARIMA" ? 1 : 0;
  } else if (method != "MIXED") {
    fail(ErrorKind::Invalid,
         "The parameter FORECAST_METHOD of the mining model '{}' is '{}'. It must be MIXED, ARIMA or ARTXP.",
         model.name, method);
  }
  return settings;
}

class LearnedSeries final : public Learned {
 public:
  explicit LearnedSeries(const Training& training)
      : least_(training.number("MINIMUM_SERIES_VALUE")), most_(training.number("MAXIMUM_SERIES_VALUE")) {
    const forecasting::Settings settings = settings_of(training.model);
    forecasting::Histories histories = forecasting::read_histories(training);
    timelines_ = std::move(histories.timelines);
    series_.resize(histories.all.size());
    tracks_.resize(histories.all.size());
    parallel_for(tracks_.size(), [&](std::size_t, std::size_t index) {
      training.job.cancellation.poll();
      const forecasting::History& history = histories.all[index];
      series_[index] = history.series;
      tracks_[index] = {history.timeline, history.last_slice, forecasting::Forecaster::fit(history.values, settings)};
    });
  }
  explicit LearnedSeries(Loader& loader) { loader(least_, most_, timelines_, series_, tracks_); }

  void save(Saver& saver) const override { saver(least_, most_, timelines_, series_, tracks_); }

  std::vector<Node> content(const Subject& subject) const override {
    std::vector<Node> nodes{{.name = "TS", .caption = "Time Series Model", .description = "(All)"}};
    for (std::size_t i = 0; i < series_.size(); ++i) {
      const std::string& column = subject.model.columns[series_[i].column].name;
      tracks_[i].forecaster.describe(series_[i].key.is_null() ? column : caption_of(series_[i].key) + ":" + column, i,
                                     nodes);
      nodes.front().support = std::max(nodes.front().support, nodes.back().support);
    }
    return nodes;
  }

  std::unique_ptr<Predictor> predictor(const Subject&, Dataset) const override { return std::make_unique<Predictor>(); }

  const std::vector<Series>& series() const override { return series_; }

  std::vector<Forecast> forecast(std::size_t series, std::size_t first, std::size_t last) const override {
    if (first == 0) fail(ErrorKind::Invalid, "The steps of a forecast count from 1.");
    if (last > kMaxSteps) fail(ErrorKind::Limit, "A forecast reaches at most {} steps ahead.", with_commas(kMaxSteps));
    const Track& track = tracks_.at(series);
    const forecasting::Path path = track.forecaster.forecast(last);
    std::vector<Forecast> forecasts;
    for (std::size_t step = first; step <= last; ++step) {
      forecasts.emplace_back(timelines_[track.timeline].time_of(track.last_slice + static_cast<std::int64_t>(step)),
                             std::clamp(path.means[step - 1], least_, most_), path.variances[step - 1]);
    }
    return forecasts;
  }

 private:
  double least_ = 0;
  double most_ = 0;
  std::vector<forecasting::Timeline> timelines_;
  std::vector<Series> series_;
  std::vector<Track> tracks_;
};

void check_series(const Structure& structure, const Model& model) {
  forecasting::sources_of(structure, model);
  forecasting::Substitution::of(model);
  settings_of(model);
  if (parameter_number(model, "MINIMUM_SERIES_VALUE") > parameter_number(model, "MAXIMUM_SERIES_VALUE")) {
    fail(ErrorKind::Invalid, "The MINIMUM_SERIES_VALUE of the mining model '{}' is above its MAXIMUM_SERIES_VALUE.",
         model.name);
  }
}

}  // namespace

Algorithm time_series() {
  using enum Content;
  constexpr DataType kWhole = DataType::Integer;
  constexpr DataType kReal = DataType::Double;
  constexpr DataType kText = DataType::Text;
  constexpr double kAny = 2'147'483'647;
  return {
      .name = "Microsoft_Time_Series",
      .description = "Forecasts each series by a blend of exponential smoothing and seasonal autoregression.",
      .service_type = 16,
      .inputs = {Continuous, Key, KeyTime, Table},
      .predicted = {Continuous, Table},
      .allows_drillthrough = true,
      .parameters =
          {
              {"AUTO_DETECT_PERIODICITY", kReal, "0.6", 0, 1, true,
               "The higher it is, the weaker the periods that are tried."},
              {"COMPLEXITY_PENALTY", kReal, "0.1", 0, 1, false, "Restrains the trees of ARTXP."},
              {"FORECAST_METHOD", kText, "MIXED", 0, 0, true,
               "ARTXP uses the autoregression, ARIMA the smoothing, and MIXED blends them by their errors."},
              {"HISTORIC_MODEL_COUNT", kWhole, "1", 0, 100, false, "The number of models of the past."},
              {"HISTORIC_MODEL_GAP", kWhole, "10", 1, kAny, false, "The time slices between models of the past."},
              {"HISTORICAL_MODEL_GAP", kWhole, "10", 1, kAny, false, "Another name for HISTORIC_MODEL_GAP."},
              {"INSTABILITY_SENSITIVITY", kReal, "1", 0, 1, false, "Cuts off the unstable forecasts of ARTXP."},
              {"MAXIMUM_SERIES_VALUE", kReal, "1E308", -1e308, 1e308, true, "No forecast is above it."},
              {"MINIMUM_SERIES_VALUE", kReal, "-1E308", -1e308, 1e308, true, "No forecast is below it."},
              {"MINIMUM_SUPPORT", kWhole, "10", 1, kAny, false, "The fewest time slices in a leaf of ARTXP."},
              {"MISSING_VALUE_SUBSTITUTION", kText, "None", 0, 0, true,
               "What fills a gap: Previous, the Mean so far, a number, or for None a straight line."},
              {"PERIODICITY_HINT", kText, "{1}", 0, 0, true,
               "Periods to try beside those that are detected, such as {12, 3}."},
              {"PREDICTION_SMOOTHING", kReal, "0.5", 0, 1, false, "Shifts the blend from ARTXP to ARIMA over time."},
          },
      .check = check_series,
      .train = [](const Training& training) -> std::unique_ptr<Learned> {
        return std::make_unique<LearnedSeries>(training);
      },
      .load = [](Loader& loader) -> std::unique_ptr<Learned> { return std::make_unique<LearnedSeries>(loader); },
  };
}

}  // namespace ck::mining
