#pragma once

#include <string>
#include <vector>

#include "runner/world.h"
#include "support/commands.h"

namespace ck::runner {

/// What the server says of one database's objects, asked through the rowsets that any client has.
class Inventory {
 public:
  /// Both outlive it. The ID may change.
  Inventory(World& world, const std::string& database_id) : world_(world), database_id_(database_id) {}

  /// The whole path of the one measure group or partition with this ID.
  tools::ObjectPath complete(const tools::ObjectPath& object) const;
  std::string state(const tools::ObjectPath& object) const;
  /// The names of those that are built.
  std::vector<std::string> aggregations(const tools::ObjectPath& partition) const;
  /// Each as `DIMENSION.ATTRIBUTE`, by name.
  std::vector<std::string> indexed_attributes(const tools::ObjectPath& partition) const;

 private:
  xml::Element database() const;
  engine::Rowset about_partition(const std::string& rowset, const tools::ObjectPath& partition) const;

  World& world_;
  const std::string& database_id_;
};

}  // namespace ck::runner
