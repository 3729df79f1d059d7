#pragma once

#include <optional>
#include <vector>

#include "base/column.h"
#include "data/snapshot.h"

namespace ck::data {

/// The real members of one attribute, in order, on their way into the store.
struct Members {
  std::vector<Column> keys;
  std::optional<Column> names;
  std::optional<Column> values;
  std::optional<Column> bucket_limits;  ///< Of a discretized attribute: the highest value in each bucket, by its key.
  std::vector<star::Member> by_id;      ///< As `Dimension::members_by_id`.
  /// After an update: each member's earlier number if its key, name and value are as they were, and else `star::kAll`.
  std::vector<star::Member> origins;
  /// By relationship, then by member. Each ends with an entry that leads from unknown member to unknown member.
  std::vector<std::vector<star::Member>> related;

  star::Member count() const { return keys.empty() ? 0 : static_cast<star::Member>(keys.front().size()); }
  /// The keys, then the names and values where there are any.
  std::vector<const Column*> columns() const;
};

struct DimensionContents {
  std::vector<Members> attributes;  ///< A parent attribute's is empty.
  std::vector<star::Member> parents;
  std::vector<star::Member> sibling_order;
  Report report;
};

}  // namespace ck::data
