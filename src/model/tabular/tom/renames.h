#pragma once

#include <map>
#include <string>

#include "model/tabular/tom/graph.h"

namespace ck::tom {

/// Writes the new names of tables, columns and measures into the DAX that refers to them, and leaves the rest of its
/// text alone. The objects still have their old names. Fails where a name in a formula could mean something else.
void rename_in_formulas(Graph& graph, const std::map<const Node*, std::string>& new_names);

}  // namespace ck::tom
