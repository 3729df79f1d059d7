#pragma once

// Rows that belong to no real member: in a cube they are on Unknown, and in a tabular model on the blank row.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/events.h"
#include "refresh/subject.h"

namespace ck::refresh {

/// A way from a table's rows to one member each.
struct Link {
  std::size_t index = 0;  ///< In `star::Fact::links`, or a `tabular::RelationshipId`.
  std::string name;       ///< Of the cube's dimension, or of the column that holds the key.
  std::string target;     ///< The dimension or table that it leads to.
};

/// With a `name`, only the links that have it, or else those that lead there. Many-to-many links are left out.
std::vector<Link> links_of(const Subject& subject, const Table& table, std::string_view name = "");

/// The rows that at least one of the links leads to no real member, as the dimensions are now.
std::uint64_t count_unknown(const Subject& subject, const Table& table, std::span<const Link> links, const Job& job);

}  // namespace ck::refresh
