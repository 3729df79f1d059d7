#include "semantic/tabular/row_security.h"

#include <algorithm>

#include "base/error.h"
#include "scan/accumulator.h"
#include "semantic/tabular/propagation.h"

namespace ck::semantic {
namespace {

using tabular::ColumnId;
using tabular::Member;
using tabular::TableId;
using Filters = std::vector<scan::TableRequest::Filter>;

scan::TableRequest::Filter own_filter(ColumnId column, std::vector<Member> members) {
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  return {{scan::Reach{{}, column}}, std::move(members)};
}

/// Those on the table's own columns: the role's, and those that arrive from many sides.
Filters own_filters(const Reader& reader, TableId table, const Context& context) {
  Filters filters;
  if (reader.reaching(table, context).empty()) return filters;
  Propagated propagated = propagate(reader, table, context, {});
  for (Restriction& restriction : propagated.restrictions) {
    check(restriction.columns.size() == 1 && restriction.set_count() == 1, "a role's filter has one column and set");
    const scan::Reach& reach = restriction.columns.front();
    if (reach.path.empty()) filters.push_back(own_filter(reach.column, std::move(restriction.members.front())));
  }
  // The blank row stands for keys that the table lacks, of which nobody can tell whether the role would allow them.
  const auto passes_blank = [](const auto& filter) { return std::ranges::contains(filter.members, tabular::kBlank); };
  if (!filters.empty() && std::ranges::all_of(filters, passes_blank) && reader.has_blank_row(table)) {
    filters.push_back(own_filter(reader.model().tables[table].row_number, scan::sequence(reader.row_count(table), 1)));
  }
  return filters;
}

/// By table. Each has the own filters of its whole expanded table.
std::vector<Filters> filters_of_role(const Reader& reader, const Context& context) {
  const std::size_t count = reader.model().tables.size();
  std::vector<Filters> own;
  for (std::size_t table = 0; table < count; ++table) own.push_back(own_filters(reader, TableId(table), context));
  std::vector<Filters> all(count);
  for (std::size_t table = 0; table < count; ++table) {
    for (const TableId reached : context.graph->expansion(TableId(table))) {
      for (const scan::TableRequest::Filter& filter : own[reached]) {
        all[table].push_back(filter);
        all[table].back().columns.front().path = *context.graph->path(TableId(table), reached);
      }
    }
  }
  return all;
}

/// The rows that pass all filters of any role. If one column decides that, such as a foreign key, its members do.
Filters united(const Reader& reader, TableId table, std::span<const std::vector<Filters>> roles) {
  if (std::ranges::any_of(roles, [&](const auto& role) { return role[table].empty(); })) return {};
  const auto start_of = [](const scan::TableRequest::Filter& filter) {
    const scan::Reach& reach = filter.columns.front();
    return reach.path.empty() ? reach.column : reach.path.front().from;
  };
  ColumnId column = start_of(roles.front()[table].front());
  const auto starts_there = [&](const std::vector<Filters>& role) {
    return std::ranges::all_of(role[table], [&](const auto& filter) { return start_of(filter) == column; });
  };
  if (!std::ranges::all_of(roles, starts_there)) column = reader.model().tables[table].row_number;
  std::vector<Member> members;
  for (const std::vector<Filters>& role : roles) {
    scan::TableRequest request{.table = table, .filters = role[table], .with_blank_row = true};
    request.group_by.push_back({{{}, column}});
    members.append_range(reader.run(std::move(request))->members.front());
  }
  return {own_filter(column, std::move(members))};
}

}  // namespace

RowSecurity::RowSecurity(const Reader& reader, std::shared_ptr<const tabular::Graph> graph,
                         std::span<const std::vector<Filter>> roles) {
  Context context(reader.model());
  context.graph = std::move(graph);
  std::vector<std::vector<Filters>> by_role;
  for (const std::vector<Filter>& filters : roles) {
    context.filters = filters;
    by_role.push_back(filters_of_role(reader, context));
  }
  for (std::size_t index = 0; index < reader.model().tables.size(); ++index) {
    const TableId table(index);
    filters_.push_back(roles.size() == 1 ? std::move(by_role.front()[table]) : united(reader, table, by_role));
    carrying_.append_range(context.graph->hops(table));
  }
}

void RowSecurity::require_closed(const tabular::Model& model, const tabular::Path& path) const {
  for (const tabular::Hop& hop : path) {
    if (!restricts(model.columns[hop.to].table) || std::ranges::contains(carrying_, hop)) continue;
    fail(ErrorKind::Denied,
         "The relationship from {} to {} cannot be used, because row security restricts the table '{}' and {}.",
         model.full_name(hop.from), model.full_name(hop.to), model.table_of(hop.to).name,
         model.relationships[hop.relationship].is_active ? "its securityFilteringBehavior is none"
                                                         : "follows only the active relationships");
  }
}

void RowSecurity::confine(const tabular::Model& model, scan::TableRequest& request) const {
  for (const scan::TableRequest::Grouping& grouping : request.group_by) require_closed(model, grouping.column.path);
  for (const scan::TableRequest::Filter& filter : request.filters) {
    for (const scan::Reach& column : filter.columns) require_closed(model, column.path);
  }
  std::vector<const scan::Term*> terms;
  for (const scan::Aggregate& aggregate : request.aggregates) terms.push_back(&aggregate.term);
  for (std::size_t next = 0; next < terms.size(); ++next) {
    require_closed(model, terms[next]->column.path);
    for (const scan::Term& operand : terms[next]->operands) terms.push_back(&operand);
  }
  if (restricts(request.table)) request.filters.append_range(filters_[request.table]);
}

std::size_t RowSecurity::bytes() const {
  std::size_t members = 0;
  for (const Filters& filters : filters_) {
    for (const scan::TableRequest::Filter& filter : filters) members += filter.members.capacity();
  }
  return members * sizeof(Member);
}

}  // namespace ck::semantic
