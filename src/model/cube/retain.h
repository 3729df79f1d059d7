#pragma once

#include <string>
#include <vector>

#include "base/xml.h"
#include "model/cube/named_path.h"

namespace ck::assl {

/// Something of a live database that a model's file lacks, or has otherwise.
struct Retained {
  NamedPath object;
  std::string part;  ///< "members of " or the like. Empty for the whole object.
};

/// Adds to a database from a file what belongs to the server that runs it: partitions, with the aggregation designs and
/// data sources that they use; role members; connections; and `Cubekiln.*` annotations.
std::vector<Retained> retain(const xml::Element& live, xml::Element& database);

}  // namespace ck::assl
