#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/parallel.h"
#include "base/wording.h"
#include "mining/attributes.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

class Encoder {
 public:
  Encoder(const Structure& structure, const Model& model, std::span<const Attribute> attributes, const Cases& cases)
      : structure_(structure), model_(model), attributes_(attributes), cases_(cases), owned_(model.columns.size()) {
    for (std::size_t i = 0; i < attributes.size(); ++i) owned_[attributes[i].column].push_back(i);
    data_.count = cases.count;
    data_.values.resize(attributes.size());
  }

  /// Different columns may be added at once.
  void add(std::size_t column) {
    if (owned_[column].empty()) return;
    const Attribute& first = attributes_[owned_[column].front()];
    if (first.kind == Attribute::Kind::Sequence) {
      add_steps(first);
      data_.values[owned_[column].front()].is_sparse = true;
    } else if (first.key.is_null()) {
      data_.values[owned_[column].front()] = by_row(first, cases_.count);
    } else {
      add_nested(column);
    }
  }

  Dataset finish() && { return std::move(data_); }

 private:
  const ColumnView& view(std::size_t column) const { return cases_.columns[model_.columns[column].source]; }
  Cases::Rows rows(std::size_t table, std::size_t index) const {
    return cases_.rows(model_.columns[table].source, index);
  }
  std::size_t row_count(std::size_t table) const { return cases_.count == 0 ? 0 : rows(table, cases_.count - 1).end; }

  Values by_row(const Attribute& attribute, std::size_t count) const {
    const ColumnView& column = view(attribute.column);
    Values values;
    if (attribute.is_continuous()) {
      values.numbers.resize(count);
      for (std::size_t row = 0; row < count; ++row) values.numbers[row] = number_at(column, row);
      return values;
    }
    const bool is_existence = model_.columns[attribute.column].existence_only;
    if (!is_existence && attribute.edges.empty()) {
      values.states = states_in(column, attribute.states, structure_.collation);
      values.states.resize(count, kMissing);
      return values;
    }
    values.states.resize(count, kMissing);
    for (std::size_t row = 0; row < column.size; ++row) {
      const double number = number_at(column, row);
      if (std::isnan(number)) continue;
      if (is_existence) {
        values.states[row] = 1;
      } else {
        const auto first = attribute.edges.begin();
        values.states[row] = static_cast<State>(std::upper_bound(first + 1, attribute.edges.end() - 1, number) - first);
      }
    }
    return values;
  }

  void add_nested(std::size_t column) {
    const std::vector<std::size_t>& owned = owned_[column];
    const std::size_t table = model_.columns[column].table.value_or(column);
    std::vector<Value> keys;
    for (const std::size_t attribute : owned) {
      keys.push_back(attributes_[attribute].key);
      data_.values[attribute].is_sparse = true;
    }
    const std::size_t count = row_count(table);
    const std::size_t key_column = columns_with(structure_, model_, table, Content::Key).at(0);
    std::vector<State> row_keys = states_in(view(key_column), keys, structure_.collation);
    row_keys.resize(count, kMissing);
    const Values source =
        column == table ? Values{.states = std::vector<State>(count, 1)} : by_row(attributes_[owned.front()], count);
    const bool is_number = !source.numbers.empty();
    for (std::uint32_t index = 0; index < cases_.count; ++index) {
      const auto [begin, end] = rows(table, index);
      for (std::size_t row = begin; row < end; ++row) {
        if (row_keys[row] == kMissing) continue;
        if (is_number ? std::isnan(source.numbers[row]) : source.states[row] == kMissing) continue;
        Values& values = data_.values[owned[row_keys[row] - 1]];
        if (!values.cases.empty() && values.cases.back() == index) continue;
        values.cases.push_back(index);
        if (is_number) {
          values.numbers.push_back(source.numbers[row]);
        } else {
          values.states.push_back(source.states[row]);
        }
      }
    }
  }

  void add_steps(const Attribute& attribute) {
    const std::size_t table = *model_.columns[attribute.column].table;
    const ColumnView& key = view(columns_with(structure_, model_, table, Content::KeySequence).at(0));
    const std::vector<State> states = by_row(attribute, row_count(table)).states;
    const auto earlier = [&](std::size_t left, std::size_t right) {
      if (key.size == 0) return false;
      if (key.type == DataType::Text) return structure_.collation.compare(key.text(left), key.text(right)) < 0;
      if (key.type == DataType::Double) return std::strong_order(key.doubles[left], key.doubles[right]) < 0;
      return key.integers[left] < key.integers[right];
    };
    std::vector<std::size_t> order;
    for (std::size_t index = 0; index < cases_.count; ++index) {
      const auto [begin, end] = rows(table, index);
      order.resize(end - begin);
      std::iota(order.begin(), order.end(), begin);
      if (!std::ranges::is_sorted(order, earlier)) std::ranges::stable_sort(order, earlier);
      for (const std::size_t row : order) {
        if (states[row] != kMissing) data_.steps.push_back(states[row]);
      }
      data_.step_ends.push_back(static_cast<std::uint32_t>(data_.steps.size()));
    }
  }

  const Structure& structure_;
  const Model& model_;
  std::span<const Attribute> attributes_;
  const Cases& cases_;
  std::vector<std::vector<std::size_t>> owned_;  ///< The attributes of each column.
  Dataset data_;
};

}  // namespace

Dataset encode(const Structure& structure, const Model& model, std::span<const Attribute> attributes,
               const Cases& cases, const Job& job) {
  constexpr std::size_t kMaxRows = std::numeric_limits<std::uint32_t>::max();
  if (std::ranges::any_of(cases.columns, [](const ColumnView& column) { return column.size > kMaxRows; })) {
    fail(ErrorKind::Limit, "The mining model '{}' cannot take more than {} cases or nested rows.", model.name,
         with_commas(kMaxRows));
  }
  Encoder encoder(structure, model, attributes, cases);
  parallel_for(model.columns.size(), [&](std::size_t, std::size_t column) {
    job.cancellation.poll();
    encoder.add(column);
  });
  return std::move(encoder).finish();
}

}  // namespace ck::mining
