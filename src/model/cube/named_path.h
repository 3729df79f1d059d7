#pragma once

#include <string>
#include <string_view>

#include "model/cube/path.h"

namespace ck::assl {

/// An object as commands address it, by IDs, and as people know it, by names.
struct NamedPath {
  Path ids;
  Path names;

  NamedPath child(Kind kind, std::string_view id, std::string_view name) const {
    return {ids.child(kind, id), names.child(kind, name)};
  }
  NamedPath child(Kind kind, const xml::Element& object) const { return child(kind, id_of(object), name_of(object)); }
  Kind kind() const { return ids.kind(); }
  std::string describe() const { return describe_within(names); }
};

}  // namespace ck::assl
