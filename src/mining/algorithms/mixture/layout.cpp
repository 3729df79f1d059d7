#include "mining/algorithms/mixture/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mining/columns.h"

namespace ck::mining::mixture {
namespace {

/// The positions of the greatest scores, in their own order.
std::vector<std::size_t> greatest(std::span<const std::size_t> scores, std::size_t limit) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  if (limit == 0 || order.size() <= limit) return order;
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return scores[i]; });
  order.resize(limit);
  std::ranges::sort(order);
  return order;
}

/// Returns the number of cases with a value, or 0 if they all have the same.
std::size_t standardize(Field& field, std::span<const double> numbers, DataType type) {
  double peak = 0;
  std::size_t count = 0;
  for (const double number : numbers) {
    if (std::isnan(number)) continue;
    peak = std::max(peak, std::abs(number));
    ++count;
  }
  field.least_variance = 1e-4;
  if (peak == 0) return 0;
  double sum = 0;
  for (const double number : numbers) sum += std::isnan(number) ? 0 : number / peak;
  const double mean = sum / static_cast<double>(count);
  double squares = 0;
  for (const double number : numbers)
    squares += std::isnan(number) ? 0 : (number / peak - mean) * (number / peak - mean);
  field.mean = mean * peak;
  const double scale = std::sqrt(squares / static_cast<double>(count)) * peak;
  if (scale == 0) return 0;
  field.scale = scale;
  // A whole number stands for an interval of length 1. Otherwise clusters would shrink onto single values.
  if (type == DataType::Integer) field.least_variance = std::clamp(1 / (12 * scale * scale), field.least_variance, 1.0);
  return count;
}

void give_slots(Field& field, std::span<const std::size_t> counts, std::size_t limit) {
  field.slots.resize(counts.size());
  field.width = 1;
  for (const std::size_t i : greatest(counts.subspan(1), limit)) field.slots[i + 1] = static_cast<State>(field.width++);
}

void mark_transitions(const Field& field, const Dataset& data, const auto& add) {
  for (std::size_t index = 0; index < data.count; ++index) {
    std::size_t from = 0;
    bool is_linked = true;
    for (const State step : steps_of(data, index)) {
      const std::size_t to = field.slots[step];
      if (is_linked && to != 0) add(index, field.feature(to, from));
      is_linked = to != 0;
      from = to;
    }
    if (is_linked) add(index, field.feature(0, from));
  }
}

}  // namespace

const Field* Layout::field_of(std::size_t attribute) const {
  const auto found = std::ranges::lower_bound(fields, attribute, {}, &Field::attribute);
  return found != fields.end() && found->attribute == attribute ? &*found : nullptr;
}

Layout lay_out(const Training& training, bool only_inputs, const Limits& limits) {
  const Dataset& data = training.data;
  std::vector<Field> fields;
  std::vector<std::size_t> unusual;  // For each field, the cases without its commonest value.
  for (std::size_t i = 0; i < training.attributes.size(); ++i) {
    const Attribute& attribute = training.attributes[i];
    if (only_inputs && !attribute.is_input) continue;
    training.job.cancellation.poll();
    Field& field = fields.emplace_back(i, attribute.kind);
    if (field.is_number()) {
      const DataType type = source_of(training.structure, training.model, attribute.column).type;
      unusual.push_back(standardize(field, data.values[i].numbers, type));
      continue;
    }
    std::vector<std::size_t> counts = count_states(attribute, data.values[i], data.count);
    unusual.push_back(data.count - std::ranges::max(counts));
    if (field.is_sequence()) {
      for (const State step : data.steps) ++counts[step];
    }
    give_slots(field, counts, field.is_sequence() ? limits.sequence_states : limits.states);
  }
  Layout layout;
  for (const std::size_t i : greatest(unusual, limits.attributes)) {
    fields[i].first = static_cast<Feature>(layout.size());
    layout.fields.push_back(std::move(fields[i]));
  }
  return layout;
}

Points::Points(const Layout& layout, const Dataset& data) {
  marks_ = CaseLists<Feature>(data.count, [&](const auto& add) {
    for (const Field& field : layout.fields) {
      if (field.is_sequence()) mark_transitions(field, data, add);
      for_each_state(data.values[field.attribute], [&](std::size_t index, State state) {
        if (field.slots[state] != 0) add(index, field.feature(field.slots[state]));
      });
    }
  });
  numbers_ = CaseLists<Number>(data.count, [&](const auto& add) {
    constexpr double kFarthest = 1e6;
    for (const Field& field : layout.fields) {
      const Values& values = data.values[field.attribute];
      for (std::size_t i = 0; i < values.numbers.size(); ++i) {
        if (std::isnan(values.numbers[i])) continue;
        const double score = std::clamp((values.numbers[i] - field.mean) / field.scale, -kFarthest, kFarthest);
        add(values.is_sparse ? values.cases[i] : i, Number{field.first, score});
      }
    }
  });
}

Points::Points(const Points& all, std::span<const std::size_t> chosen) {
  for (const std::size_t index : chosen) {
    marks_.push_back(all.marks(index));
    numbers_.push_back(all.numbers(index));
  }
}

}  // namespace ck::mining::mixture
