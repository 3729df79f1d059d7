#pragma once

#include "mdx/evaluator.h"

namespace ck::mdx {

/// Evaluates under a cube's script alone: nothing that a query defines reaches it, and cell security does not apply.
struct Workspace {
  /// All three outlive it.
  Workspace(const Scope& script, const QueryOptions& options, const Job& job)
      : scope(&script), binder(scope, options), evaluator(binder, job, false) {}

  Scope scope;
  Binder binder;
  Evaluator evaluator;
};

}  // namespace ck::mdx
