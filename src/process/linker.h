#pragma once

#include <vector>

#include "base/memo.h"
#include "data/keys.h"

namespace ck::process {

/// Follows the links that start at one key column, on one snapshot. Safe for any number of threads.
class Linker {
 public:
  /// The first is the direct link, and the others are references.
  struct Reach {
    const star::Link* link;
    const data::Dimension* dimension;
    data::MemberId unknown = 0;
    std::size_t via = 0;  ///< The earlier reach that a reference continues.
  };

  Linker(const data::Snapshot& snapshot, star::FactId fact, std::size_t column);

  const std::vector<Reach>& reaches() const { return reaches_; }
  /// The member of its `via` attribute that a reference starts from.
  star::Member via_member(const Reach& reference, const data::Links& links, std::size_t code) const;

  /// Sets the references of the codes from `first` on, given their direct link.
  void follow(data::Links& links, std::size_t first) const;
  /// Appends the flaws of those codes, as `data::Dictionary` has them.
  void find_flaws(const data::Links& links, std::size_t first, std::vector<std::uint16_t>& flaws) const;

 private:
  /// For each member of the `via` attribute, the id that it refers to.
  const std::vector<data::MemberId>& targets_of(std::size_t reach) const;

  std::vector<Reach> reaches_;
  Memo<std::size_t, std::vector<data::MemberId>> targets_;
};

}  // namespace ck::process
