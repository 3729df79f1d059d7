#pragma once

#include <cstdint>

#include "model/tabular/object.h"
#include "model/tabular/passwords.h"

namespace ck::tmsl {

/// A KPI has an ID for each of its three measures, and a translation one for each property. They are consecutive.
inline constexpr std::uint64_t kIdsInBlock = 3;

/// Makes definitions a part of one database.
class Adoption {
 public:
  /// How an object finds the old one that it replaces.
  enum class Twins : std::uint8_t { ByName, ById };

  /// `database` is null for a new one, and else outlives this.
  Adoption(const Object* database, std::int64_t now, Twins twins = Twins::ByName);

  /// Gives the object and all in it their IDs, their times, their implied objects, and the passwords that were hidden
  /// when `old`, which it replaces, was read. `old` may be null.
  void adopt(Object& object, const Object* old);
  /// Records in the database which IDs are spent.
  void finish(Object& database) const;

 private:
  /// Whether they differ from the old ones.
  bool adopt_children(Object& object, const Object* old, const Property& property);

  std::uint64_t next_id_;
  std::int64_t now_;
  Twins twins_;
  Masker masker_;
};

/// The hidden first column of every table.
Object row_number_column();
/// The `type` of the source of a table's first partition. Empty if there is none.
std::string_view source_type(const Object& table);

}  // namespace ck::tmsl
