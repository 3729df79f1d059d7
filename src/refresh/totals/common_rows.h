#pragma once

// Tells from the queries of a table's partitions what they divide among them.

#include <optional>
#include <span>

#include "refresh/sources.h"

namespace ck::refresh {

/// The rows that all of the origins filter, in their language. In SQL, each reads the same `FROM` clause and only
/// selects rows of it. In M, the texts differ only in the functions that they give to `Table.SelectRows`, or in such
/// SQL. Nothing if they have no such thing in common.
std::optional<Origin> common_rows(std::span<const Origin> origins);

/// Whether both name the same table or have the same text.
bool is_same_origin(const Origin& left, const Origin& right);

}  // namespace ck::refresh
