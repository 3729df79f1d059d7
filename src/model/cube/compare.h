#pragma once

#include <cstdint>
#include <vector>

#include "base/xml.h"
#include "model/cube/named_path.h"

namespace ck::assl {

struct Difference {
  enum class Change : std::uint8_t { Created, Altered, Deleted };
  Change change = Change::Altered;
  NamedPath object;
};

/// The major objects whose own properties differ between two definitions of a database, parents first. What is inside
/// a created or deleted one is not listed. States, times, layout and namespace prefixes do not count.
std::vector<Difference> differences(const xml::Element& before, const xml::Element& after);

}  // namespace ck::assl
