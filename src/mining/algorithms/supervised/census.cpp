#include "mining/algorithms/supervised/census.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/parallel.h"
#include "base/scramble.h"

namespace ck::mining::supervised {
namespace {

Summary summarize_numbers(const Attribute& attribute, std::span<const double> numbers, std::size_t count) {
  const auto first = std::ranges::find_if(numbers, [](double number) { return std::isfinite(number); });
  const double origin = first == numbers.end() ? 0 : *first;  // So that a constant has no variance at all.
  double present = 0;
  double sum = 0;
  double squares = 0;
  for (const double number : numbers) {
    if (!std::isfinite(number)) continue;
    ++present;
    sum += number - origin;
    squares += (number - origin) * (number - origin);
  }
  if (!std::isfinite(squares)) {
    fail(ErrorKind::Invalid, "The values of '{}' are too far apart to compute with. Scale or discretize the column.",
         attribute.name);
  }
  const double shift = sum / std::max(present, 1.0);
  return {.states = {kMissing, 1},
          .counts = {static_cast<double>(count) - present, present},
          .mean = origin + shift,
          .variance = std::max(0.0, squares / std::max(present, 1.0) - shift * shift)};
}

Summary summarize_states(const Attribute& attribute, std::span<const State> states, std::size_t count,
                         std::size_t most_states) {
  std::vector<std::size_t> counts(attribute.state_count());
  for (const State state : states) ++counts[state];
  std::vector<State> kept(attribute.states.size());
  std::ranges::iota(kept, 1);
  if (most_states != 0 && kept.size() > most_states) {
    std::ranges::stable_sort(kept, std::greater(), [&](State state) { return counts[state]; });
    kept.resize(most_states);
    std::ranges::sort(kept);
  }
  Summary summary{.states = {kMissing}, .counts = {static_cast<double>(count)}};
  for (const State state : kept) {
    summary.states.push_back(state);
    summary.counts.push_back(static_cast<double>(counts[state]));
    summary.counts.front() -= summary.counts.back();
  }
  return summary;
}

/// A number of few digits near the middle, which is above `low` and not above `high`.
double round_between(double low, double high) {
  for (int digits = 1; digits < 17; ++digits) {
    const std::string text = ck::format("{:.{}g}", std::midpoint(low, high), digits);
    double rounded = high;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (low < rounded && rounded <= high) return rounded;
  }
  return high;
}

std::vector<double> find_thresholds(std::span<const double> numbers, std::size_t bins) {
  const std::size_t most = bins * 128;
  std::vector<double> sample;
  for (std::size_t i = 0; i < std::min(most, numbers.size()); ++i) {
    const double number = numbers[numbers.size() <= most ? i : scramble(i) % numbers.size()];
    if (std::isfinite(number)) sample.push_back(number);
  }
  std::ranges::sort(sample);
  std::vector<std::size_t> steps;
  for (std::size_t i = 1; i < sample.size(); ++i) {
    if (sample[i - 1] < sample[i]) steps.push_back(i);
  }
  std::vector<double> thresholds;
  std::size_t begin = 0;
  for (const std::size_t step : steps) {
    const std::size_t bins_left = bins - thresholds.size();
    if (steps.size() >= bins && (step - begin) * bins_left < sample.size() - begin) continue;
    thresholds.push_back(round_between(sample[step - 1], sample[step]));
    begin = step;
  }
  return thresholds;
}

}  // namespace

Code Summary::code_of(State state) const {
  const auto found = std::ranges::lower_bound(states, state);
  return found != states.end() && *found == state ? static_cast<Code>(found - states.begin()) : 0;
}

std::vector<Code> Summary::seen() const {
  std::vector<Code> codes;
  for (Code code = 0; code < size(); ++code) {
    if (counts[code] > 0) codes.push_back(code);
  }
  return codes;
}

Census Census::take(const Training& training, std::size_t most_states) {
  Census census{.count = training.data.count, .summaries = std::vector<Summary>(training.attributes.size())};
  parallel_for(census.summaries.size(), [&](std::size_t, std::size_t index) {
    training.job.cancellation.poll();
    const Attribute& attribute = training.attributes[index];
    const Values& values = training.data.values[index];
    census.summaries[index] = attribute.is_continuous()
                                  ? summarize_numbers(attribute, values.numbers, census.count)
                                  : summarize_states(attribute, values.states, census.count, most_states);
  });
  return census;
}

std::vector<double> Census::shares(std::size_t attribute) const {
  std::vector<double> shares = summaries[attribute].counts;
  for (double& share : shares) share /= static_cast<double>(count);
  return shares;
}

Coder::Coder(const Values& values, const Summary& summary, bool is_continuous, std::size_t bins)
    : values_(&values), size_(summary.size()) {
  if (is_continuous) {
    thresholds_ = find_thresholds(values.numbers, bins);
    return;
  }
  by_state_.resize(std::ranges::fold_left(values.states, summary.states.back(), std::ranges::max) + 1);
  for (Code code = 0; code < size_; ++code) by_state_[summary.states[code]] = code;
}

Code Coder::bin_of(double number) const {
  if (!std::isfinite(number)) return 0;
  // A binary search without branches, which could not be predicted.
  std::size_t below = 0;
  for (std::size_t left = thresholds_.size() + 1; left > 1; left -= left / 2) {
    below += static_cast<std::size_t>(thresholds_[below + left / 2 - 1] <= number) * (left / 2);
  }
  return static_cast<Code>(below + 1);
}

std::vector<Code> Coder::all(std::size_t count) const {
  std::vector<Code> codes(count);
  const std::size_t given = values_->is_sparse ? values_->cases.size() : count;
  for (std::size_t i = 0; i < given; ++i) codes[values_->is_sparse ? values_->cases[i] : i] = at(i);
  return codes;
}

std::vector<double> Coder::cross(std::span<const Code> others, std::span<const double> totals) const {
  const std::size_t width = totals.size();
  std::vector<double> pairs(size() * width);
  const std::size_t given = values_->is_sparse ? values_->cases.size() : others.size();
  for (std::size_t i = 0; i < given; ++i) ++pairs[at(i) * width + others[values_->is_sparse ? values_->cases[i] : i]];
  std::ranges::copy(totals, pairs.begin());
  for (std::size_t i = width; i < pairs.size(); ++i) pairs[i % width] -= pairs[i];
  return pairs;
}

double dependence(std::span<const double> pairs, std::size_t width) {
  std::vector<double> rows(pairs.size() / width);
  std::vector<double> columns(width);
  double total = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    rows[i / width] += pairs[i];
    columns[i % width] += pairs[i];
    total += pairs[i];
  }
  double gain = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i] > 0) gain += pairs[i] * std::log(pairs[i] * total / (rows[i / width] * columns[i % width]));
  }
  const auto freedom = [](const std::vector<double>& counts) {
    return static_cast<double>(std::ranges::count_if(counts, [](double count) { return count > 0; }) - 1);
  };
  return gain - freedom(rows) * freedom(columns) * std::log(total) / 2;
}

}  // namespace ck::mining::supervised
