#pragma once

// A case as a short list of features, chosen so that its log likelihood in a cluster is a weighted sum of them, and so
// that their sums over a cluster's cases are all there is to know of the cluster.

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "mining/algorithms/case_lists.h"
#include "mining/learned.h"

namespace ck::mining::mixture {

/// Every case has feature 0.
using Feature = std::uint32_t;

/// The features of one attribute, which are consecutive.
/// - A number has three: its being there, its standard score, and the square of that.
/// - A state has that of its slot.
/// - A sequence has one for each transition, at `from * width + to`. Slot 0 stands for its start and for its end.
struct Field {
  std::size_t attribute = 0;
  Attribute::Kind kind = Attribute::Kind::Discrete;
  Feature first = 0;
  std::vector<State> slots;  ///< By state. They count from 1, with 0 for the states that are left out.
  std::size_t width = 0;     ///< The number of slots, and 1 more.
  double mean = 0;
  double scale = 1;
  double least_variance = 0;  ///< In standard scores.

  bool is_number() const { return kind == Attribute::Kind::Continuous; }
  bool is_sequence() const { return kind == Attribute::Kind::Sequence; }
  std::size_t size() const { return is_number() ? 3 : width * (is_sequence() ? width : 1); }
  Feature feature(std::size_t slot, std::size_t from = 0) const {
    return static_cast<Feature>(first + from * width + slot);
  }

  auto members(this auto& self) {
    return std::tie(self.attribute, self.kind, self.first, self.slots, self.width, self.mean, self.scale,
                    self.least_variance);
  }
};

struct Layout {
  std::vector<Field> fields;  ///< In the order of their attributes.

  std::size_t size() const { return fields.empty() ? 1 : fields.back().first + fields.back().size(); }
  /// Null if the attribute has none.
  const Field* field_of(std::size_t attribute) const;

  auto members(this auto& self) { return std::tie(self.fields); }
};

/// 0 is no limit. What is commonest or varies most is kept.
struct Limits {
  std::size_t attributes = 0;
  std::size_t states = 0;
  std::size_t sequence_states = 0;
};

Layout lay_out(const Training& training, bool only_inputs, const Limits& limits);

inline std::span<const State> steps_of(const Dataset& data, std::size_t index) {
  return {data.steps.data() + (index == 0 ? 0 : data.step_ends[index - 1]), data.steps.data() + data.step_ends[index]};
}

/// The features of many cases.
class Points {
 public:
  struct Number {
    Feature first = 0;
    double score = 0;
  };

  Points(const Layout& layout, const Dataset& data);
  Points(const Points& all, std::span<const std::size_t> chosen);

  std::size_t count() const { return marks_.size(); }
  std::span<const Feature> marks(std::size_t index) const { return marks_[index]; }
  std::span<const Number> numbers(std::size_t index) const { return numbers_[index]; }

 private:
  CaseLists<Feature> marks_;
  CaseLists<Number> numbers_;
};

}  // namespace ck::mining::mixture
