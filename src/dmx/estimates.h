#pragma once

// What a model predicts for the focus, as terms. Columns are those of `Model::columns`.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "dmx/focus.h"

namespace ck::dmx {

enum class Statistic : std::uint8_t { Support, Probability, AdjustedProbability, Variance, Stdev, NodeId };
inline constexpr auto kStatisticNames = std::to_array<std::string_view>(
    {"$SUPPORT", "$PROBABILITY", "$ADJUSTEDPROBABILITY", "$VARIANCE", "$STDEV", "$NODEID"});
/// Each step of a predicted sequence has this nested table.
inline constexpr std::string_view kHistogramName = "$HISTOGRAM";

Value statistic_of(Focus& focus, const mining::Outcome& outcome, Statistic statistic);
bool is_missing(const Focus& focus, const mining::Outcome& outcome);
/// Null if there is none.
const mining::Outcome* likeliest(const Focus& focus, std::span<const mining::Outcome> histogram, bool include_null);
/// Of a discretized attribute. What lies outside all buckets belongs to the nearest.
mining::State bucket_of(const mining::Attribute& attribute, const Value& value);

/// A nested table counts if one of its columns does.
bool is_predictable(const Focus& focus, std::size_t column);
bool is_sequence(const Focus& focus, std::size_t column);
/// In `Trained::attributes`, for a column of the cases.
std::size_t attribute_index(const Focus& focus, std::size_t column);

struct TableOptions {
  enum class Rows : std::uint8_t { Exclusive, Inclusive, InputOnly };
  Rows rows = Rows::Exclusive;
  bool with_statistics = false;
  bool with_node = false;
  Statistic rank = Statistic::Probability;
  std::function<std::size_t()> first;  ///< Counted from 1, which it is if there is none.
  std::function<std::size_t()> last;   ///< If there is none: all rows, or one step.
};

Term predicted_value(const std::shared_ptr<Focus>& focus, std::size_t column, bool include_null);
Term predicted_histogram(const std::shared_ptr<Focus>& focus, std::size_t column);
Term cluster_histogram(const std::shared_ptr<Focus>& focus);
Term predicted_rows(const std::shared_ptr<Focus>& focus, std::size_t table, const TableOptions& options);
Term predicted_steps(const std::shared_ptr<Focus>& focus, std::size_t table, const TableOptions& options);
/// Of a column, or of all that a nested table predicts.
Term forecast_table(const std::shared_ptr<Focus>& focus, std::size_t column, const TableOptions& options);
/// The next step of a series, as if it were a continuous attribute's.
std::optional<mining::Outcome> next_step(const Focus& focus, std::size_t column);

}  // namespace ck::dmx
