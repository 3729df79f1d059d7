#pragma once

#include <memory>
#include <string>
#include <vector>

#include "store/version.h"

namespace ck::store {

/// A version, and the way back from it to those that the store keeps. Whoever holds it keeps their files on the disk,
/// but none of them open. Immutable, and safe for any number of threads.
class Kept {
 public:
  struct Mark {
    std::uint64_t number = 0;
    DateTime committed_at;
  };

  const std::shared_ptr<const Version>& current() const { return current_; }
  /// The earlier ones and the current one, oldest first.
  std::vector<Mark> all() const;
  /// An earlier version or the current one, with which it shares the entries that are equal. Null if it is not kept.
  std::shared_ptr<const Version> open(std::uint64_t number) const;
  /// Why some earlier versions could not be read when the store was opened. Empty if all could.
  const std::string& damage() const { return damage_; }

 private:
  friend class Store;
  /// Lists what `version` has under each name where its successor differs, unless `undo` has the name already. Returns
  /// the entries that were not listed for that reason.
  static std::vector<std::shared_ptr<const Entry>> note(Version& undo, const Version& version, const Entries& changes);

  std::shared_ptr<const Version> current_ = std::make_shared<const Version>();
  /// For each earlier version: its number and time, and what it has where the next one differs.
  std::vector<Version> undos_;
  std::string damage_;
};

}  // namespace ck::store
