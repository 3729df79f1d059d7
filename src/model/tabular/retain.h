#pragma once

#include <string>
#include <vector>

#include "model/tabular/object.h"

namespace ck::tmsl {

/// Adds to a database from a file what belongs to the server that runs it: partitions, with the data sources and shared
/// expressions that they use; role members; connections; and `Cubekiln.*` annotations. It returns what that changed:
/// "members of role 'Readers'".
std::vector<std::string> retain(const Object& live, Object& database);

}  // namespace ck::tmsl
