#pragma once

// The cases of a time series model, as evenly spaced numbers.

#include <optional>
#include <vector>

#include "mining/algorithms/forecasting/timeline.h"
#include "mining/learned.h"

namespace ck::mining::forecasting {

/// Positions in `Model::columns`.
struct Source {
  std::size_t value = 0;
  std::size_t time = 0;
  std::optional<std::size_t> key;
};

/// One for each predicted column. Fails unless each has one time key, and at most one series key.
std::vector<Source> sources_of(const Structure& structure, const Model& model);

/// `MISSING_VALUE_SUBSTITUTION`.
struct Substitution {
  enum class Kind : std::uint8_t { None, Previous, Mean, Constant };
  Kind kind = Kind::None;
  double constant = 0;

  static Substitution of(const Model& model);
};

struct History {
  Series series;
  std::size_t timeline = 0;
  std::int64_t last_slice = 0;
  std::vector<double> values;  ///< Without gaps.
};

struct Histories {
  std::vector<Timeline> timelines;
  std::vector<History> all;  ///< In the order of their keys, then of their columns. A series without values has none.
};

Histories read_histories(const Training& training);

}  // namespace ck::mining::forecasting
