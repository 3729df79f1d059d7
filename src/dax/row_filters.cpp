// Evaluates the row filters of roles. hidden_objects.cpp has object security.

#include <algorithm>

#include "dax/binder.h"
#include "dax/evaluator.h"
#include "dax/listing.h"
#include "dax/roles.h"
#include "dax/user_functions.h"
#include "model/roles.h"

namespace ck::dax {
namespace {

using RowFilter = model::TableRules::RowFilter;

/// As `FILTER` of the table, with the names that a calculated column of it would have.
Bound bind_filter(const Library& library, const RowFilter& filter) {
  const std::string owner = "the filter of " + library.describe(filter.table);
  Syntax syntax;
  try {
    syntax = parse_expression(filter.expression);
  } catch (const Error& error) {
    fail(error.kind(), "{} It is in {}.", error.what(), owner);
  }
  inline_functions(syntax, library.model(), &owner);
  Binder binder(library, {.owner = owner, .home = filter.table, .has_own_row = true});
  const ExpressionPtr test = binder.scalar(syntax);
  if (test->type == DataType::Text) binder.fail(syntax, "A filter must give TRUE or FALSE, not text.");
  Call all(binder, syntax);
  all.traits().function.clear();
  Call passing(binder, syntax);
  passing.traits().function.clear();
  const Listing listing{.table = filter.table, .columns = {library.model().tables[filter.table].row_number}};
  const ExpressionPtr table = passing.note(returns_listing(all, listing));
  ExpressionPtr rows = returns_filtered(passing, table, binder.own_row(), passing.note(test, binder.own_row()));
  return {std::move(rows), binder.dependencies()};
}

void note_premises(const Library& library, const Dependencies& own, semantic::Premises& premises) {
  SortedSet<tabular::MeasureId> seen;
  for (std::vector<const Dependencies*> pending{&own}; !pending.empty();) {
    const Dependencies& reads = *pending.back();
    pending.pop_back();
    // Which calculation item a measure meets is not known before it is evaluated.
    const bool is_unknown = !reads.measures.empty() && !library.groups().empty();
    premises.caller |= reads.reads_caller || is_unknown;
    premises.clock |= reads.is_volatile || is_unknown;
    for (const tabular::MeasureId measure : reads.measures) {
      if (seen.contains(measure)) continue;
      seen.insert(measure);
      pending.push_back(&library.measure(measure).dependencies);
    }
  }
}

/// Tests of single columns become filters on their members, which need no list of rows and suit aggregations.
std::vector<semantic::Filter> evaluate(const Batch& batch, tabular::TableId table, const Expression& rows) {
  const tabular::Model& model = batch.model();
  const auto is_own = [&](const Condition& condition) { return model.columns[condition.column].table == table; };
  const std::optional<Listing>& listing = rows.traits->listing;
  if (listing && !listing->conditions.empty() && std::ranges::all_of(listing->conditions, is_own)) {
    if (auto filters = condition_filters(batch, *listing)) return *std::move(filters);
  }
  const Tables passing = batch.tables(rows);
  Indices members;
  if (!passing.columns.empty() && passing.size(passing.set(0)) > 0) {
    const Indices& all = *passing.columns.front().rows();
    members.assign(all.begin() + passing.begin(passing.set(0)), all.begin() + passing.end(passing.set(0)));
  }
  semantic::TupleSets sets{{model.tables[table].row_number}, {}, {static_cast<std::uint32_t>(members.size())}};
  sets.members.push_back(std::move(members));
  return {semantic::Filter::on({std::make_shared<const semantic::TupleSets>(std::move(sets))})};
}

std::shared_ptr<const tabular::Graph> security_graph(const tabular::Model& model, const model::TableRules& rules) {
  using Flow = tabular::Graph::Flow;
  auto graph = std::make_shared<tabular::Graph>(model);
  for (std::size_t r = 0; r < model.relationships.size(); ++r) {
    const bool is_both = rules.flows[r] == model::TableRules::Flow::Both ||
                         model.relationships[r].kind == tabular::Relationship::Kind::OneToOne;
    const bool is_none = rules.flows[r] == model::TableRules::Flow::None;
    graph->set_flow(tabular::RelationshipId(r), is_none ? Flow::None : is_both ? Flow::Both : Flow::OneWay);
  }
  return graph;
}

}  // namespace

semantic::RowSecurity visible_rows(const Program& whole, semantic::RoleList roles, const Caller& caller,
                                   bool tells_causes, const scan::TableScanner& scanner, const Job& job,
                                   semantic::Premises& premises) {
  const auto filters_nothing = [](const model::Role* role) { return role->table_rules.filters.empty(); };
  if (std::ranges::any_of(roles, filters_nothing)) return {};
  const Library& library = whole.library();
  std::vector<std::vector<semantic::Filter>> filters;
  for (const model::Role* role : roles) {
    filters.emplace_back();
    semantic::evaluate_role(role->name, tells_causes, [&] {
      for (const RowFilter& filter : role->table_rules.filters) {
        const Bound bound = bind_filter(library, filter);
        note_premises(library, bound.dependencies, premises);
        Evaluator evaluator(library, scanner, job);
        evaluator.caller = &caller;
        filters.back().append_range(evaluate(evaluator.root(), filter.table, *bound.expression));
      }
    });
  }
  semantic::RowSecurity rows;
  semantic::evaluate_role(roles.front()->name, tells_causes, [&] {
    rows = {semantic::Reader(scanner, job), security_graph(library.model(), roles.front()->table_rules), filters};
  });
  return rows;
}

std::vector<std::string> role_flaws(const Program& whole, const model::Role& role) {
  std::vector<std::string> flaws;
  for (const RowFilter& filter : role.table_rules.filters) {
    try {
      bind_filter(whole.library(), filter);
    } catch (const Error& error) {
      flaws.emplace_back(error.what());
    }
  }
  return flaws;
}

}  // namespace ck::dax
