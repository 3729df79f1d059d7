#pragma once

// A model's columns, and their values as states and numbers.

#include <optional>
#include <span>
#include <vector>

#include "mining/attributes.h"

namespace ck::mining {

inline bool is_input(Usage usage) { return usage == Usage::Input || usage == Usage::Predict; }
inline bool is_predicted(Usage usage) { return usage == Usage::Predict || usage == Usage::PredictOnly; }

/// `column` is in `Model::columns`, as are all positions here.
inline const StructureColumn& source_of(const Structure& structure, const Model& model, std::size_t column) {
  return structure.columns[model.columns[column].source];
}
/// Those of a nested table, or those of the cases, that are neither keys nor tables.
std::vector<std::size_t> value_columns(const Structure& structure, const Model& model,
                                       std::optional<std::size_t> table);
/// Likewise, those with this content.
std::vector<std::size_t> columns_with(const Structure& structure, const Model& model, std::optional<std::size_t> table,
                                      Content content);

/// NaN for what is null or not finite. A date's number is its days since 1970.
double number_at(const ColumnView& column, std::size_t row);
/// The nearest value of the type. Null if the number is not finite.
Value value_from(double number, DataType type);
/// For a caption: at most six digits after the point, and a date without a time of midnight.
std::string caption_of(const Value& value);

/// In order, without nulls and numbers that are not finite. Of texts that are equal, the first spelling stands for all.
/// Nothing if there are more than `limit`.
std::optional<std::vector<Value>> distinct_values(const ColumnView& column, const Collation& collation,
                                                  std::size_t limit);
/// For each row, the position of its value among `states`, from 1, or `kMissing`.
std::vector<State> states_in(const ColumnView& column, std::span<const Value> states, const Collation& collation);

}  // namespace ck::mining
