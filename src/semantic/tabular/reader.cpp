#include "semantic/tabular/reader.h"

#include <algorithm>

#include "base/error.h"
#include "data/tabular/links.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"
#include "scan/tabular/scanner.h"
#include "semantic/tabular/cube_tables.h"
#include "semantic/tabular/matching.h"
#include "semantic/tabular/row_security.h"
#include "semantic/tabular/twins.h"

namespace ck::semantic {
namespace {

using tabular::ColumnId;
using tabular::Member;
using tabular::TableId;

const data::Table& table_with(const data::Tables& tables, ColumnId column) {
  tables.require(column);
  return tables.table(tables.model().columns[column].table);
}

/// A way through hidden tables or columns must not name them when they lack data.
template <typename Work>
auto without_names(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unprocessed) throw;
    fail(error.kind(), "The query needs data that has not been refreshed. Ask an administrator to refresh the model.");
  }
}

/// Each stretch of a calculated column's rows wants other groups. If the cache can hold them all, one scan serves all.
void want_all_if_few(const data::Tables& tables, scan::TableRequest& request) {
  constexpr std::uint64_t kMostGroups = 1 << 21;
  std::uint64_t groups = 1;
  for (const scan::TableRequest::Grouping& grouping : request.group_by) {
    const ColumnId column = grouping.column.column;
    if (!grouping.wanted || grouping.stand_ins || column == tables.model().table_of(column).row_number) return;
    groups *= table_with(tables, column).member_count(column);
    if (groups > kMostGroups) return;
  }
  for (scan::TableRequest::Grouping& grouping : request.group_by) grouping.wanted = nullptr;
}

bool hides_objects(const Reader& reader) { return &reader.model() != &reader.scanner().tables().model(); }

}  // namespace

Reader::Reader(const scan::TableScanner& scanner, const Job& job, std::optional<ColumnId> calculating)
    : scanner_(&scanner), job_(job), calculating_(calculating), model_(&scanner.tables().model()) {}

Reader::Reader(const CubeTables& cube, const Job& job) : cube_(&cube), job_(job), model_(&cube.model()) {}

void Reader::secure(const tabular::Model& shown, const RowSecurity& rows) {
  model_ = &shown;
  security_ = &rows;
}

std::shared_ptr<const scan::Result> Reader::run(scan::TableRequest request) const {
  if (cube_ != nullptr) return cube_->run(request, job_);
  if (calculating_) want_all_if_few(scanner_->tables(), request);
  if (security_ != nullptr) security_->confine(model(), request);
  if (!hides_objects(*this)) return scanner_->run(request, job_);
  const Job discreet{Cancellation(&job_.cancellation), [&](const Event& event) {
                       if (event.kind != Event::Kind::Warning || model().find_table(event.object)) job_.emit(event);
                     }};
  return without_names([&] { return scanner_->run(request, discreet); });
}

std::vector<Member> Reader::rows_for(TableId table, std::span<const Member> rows, ColumnId column,
                                     const tabular::Graph& graph) const {
  const auto path = graph.path(table, model().columns[column].table);
  if (!path) {
    fail(ErrorKind::Invalid, "No active relationship leads from table '{}' to the column {}.",
         model().tables[table].name, model().full_name(column));
  }
  if (security_ != nullptr) security_->require_closed(model(), *path);
  const auto require = [&] {
    for (const tabular::Hop& hop : *path) scanner_->tables().require(hop.relationship);
  };
  hides_objects(*this) ? without_names(require) : require();
  return data::follow(scanner_->tables(), *path, rows);
}

const Settings& Reader::settings() const {
  return cube_ != nullptr ? cube_->shape().cube->scanner().settings() : scanner_->settings();
}

const data::Domain& Reader::domain(ColumnId column) const {
  return cube_ != nullptr ? cube_->domain(column) : *table_with(scanner_->tables(), column).domain(column);
}

ColumnView Reader::values(ColumnId column) const { return domain(column).values(); }

const std::vector<Member>* Reader::visible_members(ColumnId column) const {
  const TableId table = model().columns[column].table;
  if (security_ == nullptr || !security_->restricts(table)) return nullptr;
  if (const auto known = visible_members_.find(column); known != visible_members_.end()) return &known->second;
  scan::TableRequest request{table};
  request.group_by.push_back({{{}, column}});
  std::vector<Member> members = run(std::move(request))->members.front();
  if (!std::ranges::contains(members, tabular::kBlank)) members.push_back(tabular::kBlank);
  std::ranges::sort(members);
  return &(visible_members_[column] = std::move(members));
}

std::vector<Member> Reader::find(ColumnId column, const ColumnView& values) const {
  std::vector<Member> members(values.size);
  domain(column).find(values, members.data());
  if (const std::vector<Member>* visible = visible_members(column)) {
    const auto is_hidden = [&](Member member) { return !std::ranges::binary_search(*visible, member); };
    std::ranges::replace_if(members, is_hidden, tabular::kNoMember);
  }
  return members;
}

std::span<const std::uint32_t> Reader::ranks(ColumnId column) const { return domain(column).ranks(); }

std::uint32_t Reader::row_count(TableId table) const {
  if (cube_ != nullptr) return cube_->row_count(table);
  const ColumnId row_number = model().tables[table].row_number;
  return table_with(scanner_->tables(), row_number).member_count(row_number) - 1;
}

std::uint32_t Reader::expected_rows(TableId table) const {
  constexpr std::uint32_t kLiveRows = 100'000'000;
  return cube_ == nullptr && scanner_->tables().table(table).is_remote() ? kLiveRows : row_count(table);
}

bool Reader::has_blank_row(TableId table) const {
  return cube_ != nullptr ? cube_->has_blank_row(table, job_) : data::has_blank_row(scanner_->tables(), table);
}

std::vector<Member> Reader::members_at(TableId table, std::span<const Member> rows, ColumnId column,
                                       const tabular::Graph& graph) const {
  if (cube_ != nullptr) return cube_->members_at(column, rows);
  const data::Tables& tables = scanner_->tables();
  return table_with(tables, column).members_at(column, rows_for(table, rows, column, graph));
}

Column Reader::values_at(TableId table, std::span<const Member> rows, ColumnId column,
                         const tabular::Graph& graph) const {
  if (cube_ != nullptr) return domain(column).values_of(cube_->members_at(column, rows));
  const data::Tables& tables = scanner_->tables();
  if (model().columns[column].type == DataType::Null) {
    job_.emit({.text = format("The binary column {} is not loaded, so it is blank.", model().full_name(column))});
  }
  return table_with(tables, column).values_at(column, rows_for(table, rows, column, graph));
}

Filter Reader::row_filter(TableId table, std::vector<Member> rows, std::shared_ptr<const tabular::Graph> graph) const {
  if (cube_ != nullptr) {
    // No two rows of a dimension are equal.
    auto set_of = std::make_shared<const Indices>(scan::number_rows({rows}, rows.size()));
    TupleSets sets{{model().tables[table].row_number}, {scan::pick(rows, scan::first_rows(*set_of))}};
    return Filter::on({std::make_shared<const TupleSets>(std::move(sets)), std::move(set_of)});
  }
  return Filter::on_expanded(with_twins(scanner_->tables(), table, std::move(rows)), std::move(graph));
}

LaneSets Reader::list(const Listing& listing, const Context& context) const {
  return list_tuples(*this, listing, context, {});
}

std::vector<scan::Totals> Reader::aggregate(TableId table, std::span<const scan::Aggregate> aggregates,
                                            const Context& context) const {
  return aggregate_lanes(*this, table, aggregates, context);
}

std::vector<Filter> Reader::reaching(TableId table, const Context& context) const {
  const std::vector<TableId> sources = context.graph->filtering(table);
  const auto reaches = [&](ColumnId column) { return std::ranges::contains(sources, model().columns[column].table); };
  std::vector<Filter> filters;
  for (const Filter& filter : context.filters) {
    if (std::ranges::any_of(filter.columns, reaches)) filters.push_back(filter);
  }
  return filters;
}

}  // namespace ck::semantic
