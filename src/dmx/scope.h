#pragma once

// Binds expressions to the columns that are in reach.

#include <functional>
#include <memory>
#include <span>

#include "dmx/query.h"
#include "dmx/syntax.h"
#include "dmx/term.h"

namespace ck::dmx {

/// What a whole query shares. It outlives the terms.
struct Context {
  const Job& job;
  const Host* host = nullptr;  ///< A filter has neither this nor parameters.
  const Parameters* parameters = nullptr;
  std::size_t max_cells = 0;
};

/// It is needed only while binding.
struct Scope {
  const Context& context;
  const Scope* outer = nullptr;
  std::span<const Term> columns;
  std::shared_ptr<Focus> focus;
  Collation collation;

  Scope within(const Relation& relation) const;

  struct Found {
    const Term* column = nullptr;
    const Scope* scope = nullptr;
  };
  /// The first column of that name, from the inside out.
  Found find(std::span<const std::string> path) const;
  const Term& column(std::span<const std::string> path, Position position) const;
};

bool has_qualifiers(const Term& column, std::span<const std::string> qualifiers);
void qualify(std::span<Term> columns, std::string_view qualifier);

Term bind_term(const Expression& expression, const Scope& scope);
Term bind_scalar(const Expression& expression, const Scope& scope);
Term bind_table(const Expression& expression, const Scope& scope);
/// It holds only if the value is true, and so not if that is null.
std::function<bool()> bind_condition(const Expression& expression, const Scope& scope);
/// It fails unless the value is a whole number and not negative.
std::function<std::size_t()> bind_count(const Expression& expression, const Scope& scope);

}  // namespace ck::dmx
