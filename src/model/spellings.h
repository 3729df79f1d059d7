#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ck::model {

/// One object on the way from a database down to another.
struct NameAndId {
  std::string_view name;
  std::string_view id;
};

/// Every way in which people may refer to the last object of a path, folded: by any end of the path, with each step as
/// a name or an ID, and with or without `kind:` in front.
std::vector<std::string> spellings_of(std::string_view kind, std::span<const NameAndId> path);

}  // namespace ck::model
