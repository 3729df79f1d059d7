#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/events.h"
#include "data/dimension.h"

namespace ck::refresh {

/// What became of the members of one attribute, which are matched by key.
struct MemberChanges {
  std::string attribute;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  std::uint64_t renamed = 0;
  std::uint64_t moved = 0;  ///< To another member of a related attribute, or to another parent.
};

/// For the attributes in which something changed. Either version may be null. Where the definition of the attributes
/// has changed, members are only counted.
std::vector<MemberChanges> member_changes(const data::Dimension* before, const data::Dimension* after, const Job& job);

}  // namespace ck::refresh
