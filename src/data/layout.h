#pragma once

#include <optional>
#include <vector>

#include "model/star.h"

namespace ck::data {

/// The columns in which a fact table's rows are stored: first the key columns, then the value columns.
/// Measures on the same source column share one, and a distinct count of a foreign key shares the link's.
struct Layout {
  /// Holds codes into a dictionary of keys. A link's items have the types and collations of the attribute's keys.
  using KeyColumn = std::vector<star::Item>;
  struct ValueColumn {
    star::Item item;
    bool presence = false;  ///< Holds 1 where the item is not null, for a count.
    bool operator==(const ValueColumn&) const = default;
  };

  Layout(const star::Schema& schema, star::FactId fact);

  /// A table of nothing but rows to count gets one constant column.
  std::size_t column_count() const { return keys.empty() && values.empty() ? 1 : keys.size() + values.size(); }
  /// The links that start at a key column, in order. The first, if there is any, is the direct one.
  std::vector<std::size_t> links_of(std::size_t column) const;

  std::vector<KeyColumn> keys;
  std::vector<ValueColumn> values;
  /// By link: a direct link's own key column, or the one that a reference starts from. Nothing for a bridge.
  std::vector<std::optional<std::size_t>> link_columns;
  /// By measure: a key column for a distinct count, nothing for a count of all rows, and else a value column.
  std::vector<std::optional<std::size_t>> measure_columns;
};

/// The place in `Fact::links` of the link to that role, which must exist.
std::size_t link_to(const star::Fact& fact, star::RoleId role);

}  // namespace ck::data
