#include "mining/algorithms/forecasting/histories.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "base/wording.h"
#include "mining/columns.h"

namespace ck::mining::forecasting {
namespace {

constexpr std::size_t kMaxTimes = 10'000'000;
constexpr std::int64_t kMaxSlices = 100'000'000;

/// A key column.
struct Axis {
  std::vector<Value> values;
  std::vector<State> states;         ///< By row.
  std::size_t timeline = 0;          ///< Of a time key,
  std::vector<std::int64_t> slices;  ///< with the slice of each value.
};

struct Observation {
  State time = kMissing;
  double value = 0;
};

/// The first value is there, and so is the last unless there is a substitute.
void fill_gaps(std::vector<double>& values, const Substitution& substitution) {
  double mean = 0;
  double count = 0;
  for (std::size_t i = 0, next = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      ++count;
      mean += values[i] / count - mean / count;
      continue;
    }
    switch (substitution.kind) {
      case Substitution::Kind::Previous: values[i] = values[i - 1]; break;
      case Substitution::Kind::Mean: values[i] = mean; break;
      case Substitution::Kind::Constant: values[i] = substitution.constant; break;
      case Substitution::Kind::None:
        while (next < i || std::isnan(values[next])) ++next;
        values[i] = std::lerp(values[i - 1], values[next], 1 / static_cast<double>(next - i + 1));
    }
  }
}

class Reader {
 public:
  explicit Reader(const Training& training)
      : training_(training), model_(training.model), substitution_(Substitution::of(model_)) {}

  Histories read() && {
    std::map<std::tuple<std::optional<std::size_t>, State, std::size_t>, History> sorted;
    for (const Source& source : sources_of(training_.structure, model_)) {
      std::vector<std::vector<Observation>> series = observe(source);
      for (State key = 0; key < series.size(); ++key) {
        training_.job.cancellation.poll();
        const Series name{key == kMissing ? Value() : axis(*source.key).values[key - 1], source.value};
        if (auto history = arrange(name, series[key], source))
          sorted[{source.key, key, source.value}] = std::move(*history);
      }
    }
    if (sorted.empty()) {
      fail(ErrorKind::Invalid,
           "The mining model '{}' has no values to forecast from: no case has both a time and a value.", model_.name);
    }
    for (auto& [order, history] : sorted) result_.all.push_back(std::move(history));
    return std::move(result_);
  }

 private:
  const ColumnView& view(std::size_t column) const { return training_.cases.columns[model_.columns[column].source]; }

  const Axis& axis(std::size_t column) {
    const auto [entry, is_new] = axes_.try_emplace(column);
    Axis& found = entry->second;
    if (!is_new) return found;
    const bool is_time = source_of(training_.structure, model_, column).content == Content::KeyTime;
    const std::size_t limit = is_time ? kMaxTimes : kMaxStates;
    auto values = distinct_values(view(column), training_.structure.collation, limit);
    if (!values) {
      fail(ErrorKind::Limit,
           "The key '{}' of the mining model '{}' has more than {} distinct values. Use a coarser key.",
           model_.columns[column].name, model_.name, with_commas(static_cast<std::int64_t>(limit)));
    }
    found.values = std::move(*values);
    found.states = states_in(view(column), found.values, training_.structure.collation);
    if (is_time && !found.values.empty()) {
      found.timeline = result_.timelines.size();
      found.slices = result_.timelines.emplace_back(found.values).slices_of(found.values);
    }
    return found;
  }

  /// By the state of the series key.
  std::vector<std::vector<Observation>> observe(const Source& source) {
    const Axis& times = axis(source.time);
    const Axis* keys = source.key ? &axis(*source.key) : nullptr;
    std::vector<std::vector<Observation>> series(keys == nullptr ? 1 : keys->values.size() + 1);
    const std::optional<std::size_t> table = model_.columns[source.value].table;
    for (std::size_t index = 0; index < training_.cases.count; ++index) {
      const auto [begin, end] =
          table ? training_.cases.rows(model_.columns[*table].source, index) : Cases::Rows{index, index + 1};
      for (std::size_t row = begin; row < end; ++row) {
        const auto state_in = [&](const Axis& along, std::size_t column) {
          return along.states.empty() ? kMissing : along.states[model_.columns[column].table ? row : index];
        };
        const Observation observation{state_in(times, source.time), number_at(view(source.value), row)};
        if (observation.time == kMissing || std::isnan(observation.value)) continue;
        series[keys == nullptr ? kMissing : state_in(*keys, *source.key)].push_back(observation);
      }
    }
    return series;
  }

  std::optional<History> arrange(const Series& series, std::span<const Observation> observations,
                                 const Source& source) {
    if (observations.empty()) return std::nullopt;
    const Axis& times = axis(source.time);
    const auto [first, last] = std::ranges::minmax(observations, {}, &Observation::time);
    const std::int64_t first_slice = times.slices[first.time - 1];
    History history{series, times.timeline};
    history.last_slice =
        substitution_.kind == Substitution::Kind::None ? times.slices[last.time - 1] : times.slices.back();
    slice_count_ += history.last_slice - first_slice + 1;
    if (slice_count_ > kMaxSlices) {
      fail(ErrorKind::Limit,
           "The series of the mining model '{}' span more than {} time slices together. Use a coarser time key.",
           model_.name, with_commas(kMaxSlices));
    }
    history.values.assign(history.last_slice - first_slice + 1, std::nan(""));
    for (const auto [time, value] : observations) {
      double& slot = history.values[times.slices[time - 1] - first_slice];
      if (!std::isnan(slot)) {
        fail(ErrorKind::Invalid,
             "The column '{}' of the mining model '{}' has two values at the time {}{}. Add them up in the source, or "
             "add "
             "the key that tells the series apart.",
             model_.columns[source.value].name, model_.name, caption_of(times.values[time - 1]),
             series.key.is_null() ? "" : ck::format(" for '{}'", caption_of(series.key)));
      }
      slot = value;
    }
    fill_gaps(history.values, substitution_);
    return history;
  }

  const Training& training_;
  const Model& model_;
  Substitution substitution_;
  std::map<std::size_t, Axis> axes_;
  std::int64_t slice_count_ = 0;
  Histories result_;
};

}  // namespace

std::vector<Source> sources_of(const Structure& structure, const Model& model) {
  std::vector<Source> sources;
  for (std::size_t value = 0; value < model.columns.size(); ++value) {
    const ModelColumn& column = model.columns[value];
    if (!is_predicted(column.usage) || source_of(structure, model, value).content != Content::Continuous) continue;
    const auto keys_with = [&](Content content) {
      std::vector<std::size_t> keys = columns_with(structure, model, std::nullopt, content);
      if (column.table) keys.append_range(columns_with(structure, model, column.table, content));
      return keys;
    };
    const std::vector<std::size_t> times = keys_with(Content::KeyTime);
    const std::vector<std::size_t> keys = keys_with(Content::Key);
    if (times.size() != 1 || keys.size() > 1) {
      fail(ErrorKind::Invalid,
           "The column '{}' of the mining model '{}' needs exactly one column of the content type Key Time, and at "
           "most one "
           "other key for its series. It has {} and {}.",
           column.name, model.name, times.size(), keys.size());
    }
    sources.emplace_back(value, times.front(), keys.empty() ? std::nullopt : std::optional(keys.front()));
  }
  if (sources.empty()) {
    fail(ErrorKind::Invalid,
         "The mining model '{}' has no column to forecast. Set the usage of a Continuous one to Predict.", model.name);
  }
  return sources;
}

Substitution Substitution::of(const Model& model) {
  const std::string text = parameter_text(model, "MISSING_VALUE_SUBSTITUTION");
  if (equals_ignoring_case(text, "None")) return {};
  if (equals_ignoring_case(text, "Previous")) return {Kind::Previous};
  if (equals_ignoring_case(text, "Mean")) return {Kind::Mean};
  const std::optional<Value> number = try_convert(text, DataType::Double);
  if (number && std::isfinite(number->real())) return {Kind::Constant, number->real()};
  fail(ErrorKind::Invalid,
       "The parameter MISSING_VALUE_SUBSTITUTION of the mining model '{}' is '{}'. It must be None, Previous, Mean or "
       "a number.",
       model.name, text);
}

Histories read_histories(const Training& training) { return Reader(training).read(); }

}  // namespace ck::mining::forecasting
