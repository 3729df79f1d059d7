#pragma once

#include <span>

#include "engine/dmv/syntax.h"
#include "engine/request.h"
#include "engine/rowsets/schema.h"

namespace ck::engine::dmv {

/// Resolves the names in an expression, gives it a type and works out its constant parts. With no schema, it may name
/// no column. A column that holds a list may only be the whole of an expression.
void bind(Expression& expression, const rowsets::Schema* schema, const Statement& statement);

/// Of a bound expression. Unless it is null, the value has the expression's type.
Value evaluate(const Expression& expression, std::span<const Value> row);

/// Fails, saying where in the text the expression is.
[[noreturn]] void reject(const Expression& expression, std::string_view problem);

}  // namespace ck::engine::dmv
