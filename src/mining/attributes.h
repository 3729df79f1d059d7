#pragma once

// Cases as algorithms see them: a value for each attribute, which is a state or a number.

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/events.h"
#include "mining/cases.h"
#include "model/mining.h"

namespace ck::mining {

using State = std::uint32_t;
/// Also what a value counts as that training never saw. Other states count from 1.
inline constexpr State kMissing = 0;

inline constexpr std::size_t kMaxAttributes = 100'000;
inline constexpr std::size_t kMaxStates = 100'000;         ///< Of one column.
inline constexpr std::size_t kMaxModelStates = 2'000'000;  ///< Of all attributes together.

/// A column of the cases, or for one key of a nested table, that row's presence or one of its columns.
struct Attribute {
  enum class Kind : std::uint8_t {
    Discrete,
    Discretized,
    Continuous,
    Presence,  ///< Its one state is `true`. So is that of a column of which only the existence counts.
    Sequence,  ///< The column beside a nested table's `KeySequence`. Its values are in `Dataset::steps`.
  };

  Kind kind = Kind::Discrete;
  std::size_t column = 0;  ///< In `Model::columns`. For a row's presence, the nested table.
  Value key;               ///< Of the nested row. Null otherwise.
  std::string name;        ///< `Gender`, `Basket(Helmet)`, `Basket(Helmet).Quantity`.
  bool is_input = true;
  bool is_predicted = false;
  std::vector<Value> states;  ///< From state 1, in order. For a bucket, its middle.
  std::vector<double> edges;  ///< Of the buckets: the least value, the least of each later bucket, the greatest.

  bool is_continuous() const { return kind == Kind::Continuous; }
  /// With the missing one.
  std::size_t state_count() const { return states.size() + 1; }
  /// `Missing`, `Existing`, `M`, `< 40`, `40 - 52`.
  std::string describe(State state) const;

  auto members(this auto& self) {
    return std::tie(self.kind, self.column, self.key, self.is_input, self.is_predicted, self.states, self.edges);
  }
};

/// The values of one attribute. A date's number is its days since 1970.
struct Values {
  bool is_sparse = false;            ///< As those of nested tables are.
  std::vector<std::uint32_t> cases;  ///< If so, the cases that have one, in order. The next two then follow this.
  std::vector<State> states;         ///< Unless it is continuous.
  std::vector<double> numbers;       ///< If it is. NaN where missing.

  /// With a value for each of so many cases.
  Values dense(std::size_t count) const;
};

struct Dataset {
  std::size_t count = 0;
  std::vector<Values> values;            ///< By attribute.
  std::vector<State> steps;              ///< The sequences of all cases, one after another,
  std::vector<std::uint32_t> step_ends;  ///< and where each case's ends. Empty if the model has no sequence.
};

/// The attributes that the training cases give a model: first those of the cases, in the order of their columns.
std::vector<Attribute> find_attributes(const Structure& structure, const Model& model, const Cases& cases,
                                       const Job& job);

/// Gives them the names that the model's columns now have.
void name_attributes(const Model& model, std::span<Attribute> attributes);

/// Steps that are missing, or that training never saw, are left out of a sequence.
Dataset encode(const Structure& structure, const Model& model, std::span<const Attribute> attributes,
               const Cases& cases, const Job& job);

}  // namespace ck::mining
