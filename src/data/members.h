#pragma once

#include <optional>
#include <vector>

#include "base/column.h"
#include "data/entries.h"
#include "store/version.h"

namespace ck::data {

/// The real members of one attribute, in order, on their way into the store.
struct Members {
  std::vector<Column> keys;
  std::optional<Column> names;
  std::optional<Column> values;
  std::optional<Column> bucket_limits;  ///< Of a discretized attribute: the highest value in each bucket, by its key.
  std::vector<star::Member> by_id;      ///< As `Dimension::members_by_id`.
  /// By relationship, then by member. Each ends with an entry that leads from unknown member to unknown member.
  std::vector<std::vector<star::Member>> related;

  star::Member count() const { return keys.empty() ? 0 : static_cast<star::Member>(keys.front().size()); }
};

struct DimensionContents {
  std::vector<Members> attributes;  ///< A parent attribute's is empty.
  std::vector<star::Member> parents;
  std::vector<star::Member> sibling_order;
  Report report;
};

/// What has not changed since `previous`, which may be null, is not written again unless that would waste much space.
store::Entry write_dimension(const DimensionContents& contents, Signature signature, const Dimension* previous,
                             store::Transaction& transaction);
/// A dimension that counts as processed and cannot be read, for a dry run.
store::Entry placeholder_dimension(Signature signature);

}  // namespace ck::data
