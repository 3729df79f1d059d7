#pragma once

#include "dmx/scope.h"

namespace ck::dmx {

Relation bind_select(const Select& select, const Scope& outer);
/// `OPENQUERY`, `SHAPE`, a `SELECT` or a nested table.
Relation bind_rows(const Source& source, const Scope& outer);
/// A nested table's rows become rows of their own, each with the other values of its row.
Relation flatten(Relation relation, std::size_t max_cells);

}  // namespace ck::dmx
