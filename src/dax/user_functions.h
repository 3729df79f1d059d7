#pragma once

// User-defined functions. A call is replaced by the function's body before anything is bound, so an argument can be a
// reference to a column, and every short cut of the engine sees through the call.

#include "dax/sorted_set.h"
#include "dax/syntax.h"
#include "model/tabular/model.h"

namespace ck::dax {

/// Gives the texts of the model's functions that it has used. `owner` is as in `PlacedError`.
SortedSet<std::string_view> inline_functions(Syntax& expression, const tabular::Model& model, const std::string* owner);
/// A query's own functions hide those of the model.
void inline_functions(QuerySyntax& query, const tabular::Model& model);

}  // namespace ck::dax
