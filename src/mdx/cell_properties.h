#pragma once

#include "mdx/cell_set.h"
#include "mdx/selection.h"

namespace ck::mdx {

/// What CELL PROPERTIES asks for, or else the defaults. Fails on an unknown name.
std::vector<std::string> wanted_cell_properties(const syntax::Query& query);

/// A property of each cell, such as `FORMAT_STRING`, that does not follow from its value or its place.
Values stated_property(Evaluator& evaluator, const Batch& batch, const std::string& name);

/// Moves the selection's cells into the cell set, with those properties and no others.
void add_cells(Selection& selection, const std::vector<std::string>& wanted, int locale, CellSet& cells);

}  // namespace ck::mdx
