#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "mining/attributes.h"

namespace ck::mining {

/// A list for each case: a dataset turned from columns into rows.
template <typename T>
class CaseLists {
 public:
  CaseLists() = default;
  /// `produce(add)` calls `add(index, item)` for every item, in any order of the cases. It is called twice.
  CaseLists(std::size_t count, const auto& produce) : begins_(count + 2) {
    produce([&](std::size_t index, const T&) { ++begins_[index + 2]; });
    std::partial_sum(begins_.begin(), begins_.end(), begins_.begin());
    items_.resize(begins_.back());
    produce([&](std::size_t index, const T& item) { items_[begins_[index + 1]++] = item; });
    begins_.pop_back();
  }

  std::size_t size() const { return begins_.size() - 1; }
  std::span<const T> operator[](std::size_t index) const {
    return {items_.data() + begins_[index], items_.data() + begins_[index + 1]};
  }
  std::span<T> edit(std::size_t index) { return {items_.data() + begins_[index], items_.data() + begins_[index + 1]}; }
  void push_back(std::span<const T> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    begins_.push_back(items_.size());
  }

 private:
  std::vector<T> items_;
  std::vector<std::size_t> begins_{0};
};

/// Calls `visit(index, state)` for each case in which the attribute has a state.
void for_each_state(const Values& values, const auto& visit) {
  for (std::size_t i = 0; i < values.states.size(); ++i) {
    if (values.states[i] != kMissing) visit(values.is_sparse ? values.cases[i] : i, values.states[i]);
  }
}

/// How many cases have each state, the missing one too.
inline std::vector<std::size_t> count_states(const Attribute& attribute, const Values& values, std::size_t cases) {
  std::vector<std::size_t> counts(attribute.state_count());
  for (const State state : values.states) ++counts[state];
  counts[kMissing] += cases - values.states.size();
  return counts;
}

}  // namespace ck::mining
