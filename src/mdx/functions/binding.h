#pragma once

// Pieces of `FunctionRecord::bind` that several families share.

#include "mdx/call.h"

namespace ck::mdx::functions {

/// The result has the hierarchies of all arguments, one after another.
void concatenate_hierarchies(Binder& binder, Expression& call);
/// The result has the hierarchies of the second argument.
void take_second_hierarchies(Binder& binder, Expression& call);
/// The function reads the cells at the tuples of its first argument.
void read_cells(Binder& binder, Expression& call);

}  // namespace ck::mdx::functions
