#include "scan/tabular/scanner.h"

#include <algorithm>

#include "base/date.h"
#include "data/tabular/derived.h"
#include "data/tabular/links.h"
#include "scan/tabular/aggregated.h"
#include "scan/tabular/hybrid.h"
#include "scan/tabular/table_cache.h"

namespace ck::scan {
namespace {

using tabular::ColumnId;
using tabular::Member;
using tabular::TableId;

/// Fails or warns where data is missing. It runs before the cache is asked, so that a repeated query warns too.
class Requirement {
 public:
  Requirement(const data::Tables& tables, const TableRequest& request, const Job& job) : tables_(tables), job_(job) {
    require(request.table);
    for (const TableRequest::Grouping& grouping : request.group_by) require(grouping.column);
    for (const TableRequest::Filter& filter : request.filters) {
      for (const Reach& column : filter.columns) require(column);
    }
    for (const Aggregate& aggregate : request.aggregates) {
      if (aggregate.function != Aggregate::Function::CountRows) require(aggregate.term);
    }
  }

 private:
  void require(const Term& term) {
    if (term.kind == Term::Kind::Column) require(term.column);
    for (const Term& operand : term.operands) require(operand);
  }

  void require(const Reach& reach) {
    for (const tabular::Hop& hop : reach.path) {
      tables_.require(hop.relationship);
      require(tables_.model().columns[hop.to].table);
    }
    tables_.require(reach.column);
  }

  void require(TableId id) {
    if (std::ranges::contains(seen_, id)) return;
    seen_.push_back(id);
    const data::Table& table = tables_.table(id);
    const tabular::Table& definition = table.definition();
    tables_.require(definition.row_number);
    if (table.is_remote() && table.remote() == nullptr) {
      fail(ErrorKind::Unsupported, "The rows of table '{}' stay in the source, and cannot be read here.",
           definition.name);
    }
    if (table.unloaded() == 0) return;
    std::size_t first = 0;
    while (table.partitions()[first] || !definition.partitions[first].is_stored()) ++first;
    job_.emit(
        {Event::Kind::Warning, definition.name,
         format("Results from table '{}' leave out {} of its {} partitions, such as '{}': not refreshed.",
                definition.name, table.unloaded(), table.partitions().size(), definition.partitions[first].name)});
  }

  const data::Tables& tables_;
  const Job& job_;
  std::vector<TableId> seen_;
};

bool is_never_blank(const data::Tables& tables, const data::Table& table, const Term& term) {
  if (term.kind != Term::Kind::Column || !term.column.path.empty() || table.is_remote()) return false;
  const ColumnId column = term.column.column;
  return *tables.derived().get<bool>({"never blank", {table.shared_from_this()}, {column}},
                                     [&] { return !data::has_blank(table, column, table.parts()); });
}

/// So that equal questions are equal requests, and the cheapest ones.
TableRequest simplified(const data::Tables& tables, TableRequest request) {
  const data::Table& table = tables.table(request.table);
  request.with_blank_row = request.with_blank_row && data::has_blank_row(tables, request.table);
  for (Aggregate& aggregate : request.aggregates) {
    const bool counts_rows = aggregate.function == Aggregate::Function::CountRows ||
                             (aggregate.function == Aggregate::Function::Count && !request.with_blank_row &&
                              is_never_blank(tables, table, aggregate.term));
    if (counts_rows) aggregate = {};
  }
  return request;
}

/// The values of one column, which every filter on it starts from, are kept with the table.
std::shared_ptr<const Result> known_members(const data::Table& table, const TableRequest& request) {
  if (request.group_by.size() != 1 || !request.group_by[0].column.path.empty() || !request.aggregates.empty())
    return nullptr;
  if (table.is_remote()) return nullptr;
  const Reach& column = request.group_by[0].column;
  const auto is_on_column = [&](const TableRequest::Filter& filter) { return filter.columns[0] == column; };
  if (column.column == table.definition().row_number || !std::ranges::all_of(request.filters, is_on_column))
    return nullptr;
  std::vector<Member> members(std::from_range, table.live_members(column.column));
  if (request.with_blank_row && (members.empty() || members[0] != tabular::kBlank)) {
    members.insert(members.begin(), tabular::kBlank);
  }
  for (const TableRequest::Filter& filter : request.filters) {
    std::vector<Member> kept;
    std::ranges::set_intersection(members, filter.members, std::back_inserter(kept));
    members = std::move(kept);
  }
  Result result{members.size()};
  result.members.push_back(std::move(members));
  return std::make_shared<const Result>(std::move(result));
}

struct Scanned {
  std::shared_ptr<const Result> result;
  std::uint64_t rows_read = 0;
};

Scanned scan(const data::Tables& tables, const TableRequest& request, const Aggregated* aggregated, const Job& job) {
  TablePass pass(tables, request.table);
  for (const TableRequest::Filter& filter : request.filters) pass.keep(filter.columns, filter.members);
  for (const TableRequest::Grouping& grouping : request.group_by) {
    if (grouping.wanted) pass.keep({&grouping.column, 1}, *grouping.wanted);
    pass.group_by(grouping);
  }
  for (const Aggregate& aggregate : request.aggregates) {
    aggregated != nullptr ? aggregated->add(tables, aggregate, pass) : add_from_rows(aggregate, pass);
  }
  const data::Table& table = tables.table(request.table);
  Result result = aggregated != nullptr ? pass.run(aggregated->parts(), false, job)
                                        : pass.run(table.parts(), request.with_blank_row, job);
  job.emit({aggregated != nullptr ? Event::Kind::ScanAggregation : Event::Kind::ScanFacts, table.definition().name,
            aggregated != nullptr ? aggregated->shape().name : "", pass.rows_read()});
  return {std::make_shared<const Result>(std::move(result)), pass.rows_read()};
}

Scanned scan_best(const data::Tables& tables, const TableRequest& request, bool use_aggregations, const Job& job) {
  const auto aggregated = use_aggregations ? Aggregated::best_for(tables, request) : std::nullopt;
  if (!aggregated) return scan(tables, request, nullptr, job);
  try {
    return scan(tables, request, &*aggregated, job);
  } catch (const Overflow&) {
    return scan(tables, request, nullptr, job);  // A group's product can be too large where no row's is.
  }
}

}  // namespace

TableScanner::TableScanner(std::shared_ptr<const data::Tables> tables, const Settings& settings, Observer observer,
                           std::shared_ptr<const TableRemote> remote)
    : tables_(std::move(tables)),
      settings_(settings),
      cache_(std::make_unique<TableCache>(settings.cache_bytes)),
      observer_(std::move(observer)),
      remote_(std::move(remote)) {}

TableScanner::~TableScanner() = default;

void TableScanner::clear_cache() const { cache_->clear(); }

std::size_t TableScanner::cache_bytes() const { return cache_->bytes(); }

std::shared_ptr<const Result> TableScanner::run(const TableRequest& asked, const Job& job) const {
  const DateTime started = now_utc();
  const Requirement requirement(*tables_, asked, job);
  TableRequest request = simplified(*tables_, asked);
  const data::Table& table = tables_->table(request.table);
  if (auto members = known_members(table, request)) return members;
  if (auto cached = cache_->find(*tables_, request)) {
    job.emit({Event::Kind::CacheHit, table.definition().name});
    return cached;
  }
  // Leaving out a few groups saves less than testing each row costs, and the whole result serves more requests.
  for (auto& [column, wanted, stand_ins] : request.group_by) {
    const data::Table& owner = tables_->table(tables_->model().columns[column.column].table);
    if (wanted && wanted->size() * 2 >= owner.member_count(column.column)) wanted = nullptr;
  }
  const auto scan_stored = [&](const TableRequest& part) {
    return scan_best(*tables_, part, settings_.use_aggregations, job);
  };
  const auto scan_live = [&] {
    Result whole =
        scan_hybrid(*tables_, request, *remote_, [&](const TableRequest& part) { return *scan_stored(part).result; });
    return Scanned{std::make_shared<const Result>(std::move(whole)), UINT64_MAX};
  };
  const auto [result, rows_read] = table.is_remote() ? scan_live() : scan_stored(request);
  if (observer_) observer_(tables_->model(), request, started);
  cache_->add(std::move(request), result, rows_read);
  return result;
}

}  // namespace ck::scan
