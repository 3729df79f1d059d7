#pragma once

#include "base/memo.h"
#include "data/dimension.h"
#include "live/question.h"
#include "process/linker.h"

namespace ck::live {

/// All that one foreign key of a fact table leads to: a dimension, and those that it refers to.
/// Safe for any number of threads.
class Links {
 public:
  /// The snapshot outlives it.
  Links(const data::Snapshot& snapshot, star::FactId fact, std::size_t column);

  const data::Dimension& dimension() const { return *linker_.reaches().front().dimension; }
  star::RoleId role() const { return linker_.reaches().front().link->role; }
  star::AttributeId granularity() const { return linker_.reaches().front().link->granularity; }
  /// How the key's columns are cleaned.
  std::span<const star::Item> items() const { return items_; }
  bool reaches(star::RoleId role) const;
  /// The attribute of the dimension that decides a field: the field's own, or the one at which a reference starts.
  star::AttributeId root_of(star::Field field) const;
  /// For each member of an attribute, its member of the field. The attribute is the field's root, or the granularity.
  const std::shared_ptr<const Codes>& map(star::AttributeId from, star::Field field) const;
  /// By member of the granularity: whether a load would find all members that it needs for such a row.
  std::vector<std::uint8_t> sound_members() const;

 private:
  std::size_t reach_of(star::RoleId role) const;
  /// As `data::Dictionary` has them, with the members of the granularity for codes.
  const data::Links& followed() const;

  std::span<const star::Item> items_;
  process::Linker linker_;
  Memo<int, data::Links> followed_;
  Memo<std::pair<star::AttributeId, star::Field>, std::shared_ptr<const Codes>> maps_;
};

/// The members that values stand for, as a load would find them. `has_orphans`, unless it is null, is set by a key that
/// is not null and has none.
Key member_key(const data::Dimension& dimension, star::AttributeId attribute, std::span<const star::Item> items,
               bool* has_orphans);

}  // namespace ck::live
