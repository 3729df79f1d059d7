#pragma once

// How DMX converts, compares and sorts values.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/collation.h"
#include "base/value.h"

namespace ck::dmx {

/// As `try_convert`, but a text may also be a date as people write it.
std::optional<Value> coerce(const Value& value, DataType type);
/// Null is neither true nor false.
std::optional<bool> truth_of(const Value& value);

// Neither value is null. A text beside a number or a date is read as one if it can be, and else both are texts.
int compare_values(const Value& left, const Value& right, const Collation& collation);
bool equal_values(const Value& left, const Value& right, const Collation& collation);
/// The same for equal values, for hashing.
std::string key_of(const Value& value, const Collation& collation);

/// The positions of the rows in their order, with nulls first and ties as they were. Each row has a key for each
/// direction.
std::vector<std::size_t> sorted_order(std::vector<Value> keys, const std::vector<bool>& descending,
                                      const Collation& collation);

}  // namespace ck::dmx
