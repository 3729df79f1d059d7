#pragma once

// The versions of a database that can still be read, compared and returned to.

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/database_state.h"
#include "store/kept.h"

namespace ck::engine {

class Catalog;

class KeptVersions {
 public:
  /// Those that the database with this ID has now. Fails if there is none. It takes no lock, and later commits do not
  /// disturb it.
  KeptVersions(const Catalog& catalog, const std::string& database_id);

  const std::shared_ptr<const DatabaseState>& current() const { return current_; }
  std::uint64_t current_number() const;
  /// The earlier ones and the current one, oldest first.
  std::vector<store::Kept::Mark> all() const;
  /// The newest that is older than this one. Fails if there is none.
  std::uint64_t before(std::uint64_t number) const;

  // These fail if the version is not kept, and say which are.
  std::shared_ptr<const store::Version> stored(std::uint64_t number) const;
  /// The database as it was, to be read only. Its passwords and roles are those of that time, so rights must be
  /// checked on the current one. An entry that equals the current version's is the same object.
  std::shared_ptr<const DatabaseState> open(std::uint64_t number) const;

 private:
  [[noreturn]] void refuse(std::string_view wanted) const;

  const Settings& settings_;
  std::shared_ptr<const DatabaseState> current_;
  std::shared_ptr<const store::Kept> kept_;
};

}  // namespace ck::engine
