#include "scan/tabular/table_cache.h"

#include <algorithm>

#include "base/memory.h"
#include "scan/accumulator.h"
#include "scan/filters.h"
#include "scan/group_table.h"

namespace ck::scan {
namespace {

using tabular::Member;
using Grouping = TableRequest::Grouping;

/// Each look-up goes through all of them.
constexpr std::size_t kMaxItems = 256;
/// Regrouping a result costs about as much as scanning this many rows for each of its own.
constexpr std::uint64_t kRowsPerGroup = 8;
constexpr std::uint64_t kFewGroups = 4096;

std::size_t place_of(const TableRequest& request, const Reach& column) {
  return std::ranges::find(request.group_by, column, &Grouping::column) - request.group_by.begin();
}

/// Whether the request needs no rows but those with one of the members.
bool stays_within(const TableRequest& request, const Reach& column, const std::vector<Member>& members) {
  const std::size_t place = place_of(request, column);
  const auto* wanted = place < request.group_by.size() ? request.group_by[place].wanted.get() : nullptr;
  if (wanted != nullptr && std::ranges::includes(members, *wanted)) return true;
  return std::ranges::any_of(request.filters, [&](const TableRequest::Filter& filter) {
    return filter.columns.size() == 1 && filter.columns[0] == column && std::ranges::includes(members, filter.members);
  });
}

bool serves(const TableRequest& known, const TableRequest& request) {
  const auto is_grouped = [&](const Reach& column) { return place_of(known, column) < known.group_by.size(); };
  const auto is_computed = [&](const Aggregate& aggregate) {
    return std::ranges::contains(known.aggregates, aggregate) &&
           (aggregate.function != Aggregate::Function::DistinctCount ||
            known.group_by.size() == request.group_by.size());
  };
  const auto can_apply = [&](const TableRequest::Filter& filter) {
    return std::ranges::all_of(filter.columns, is_grouped) || std::ranges::contains(known.filters, filter);
  };
  const auto drops_nothing = [&](const TableRequest::Filter& filter) {
    return std::ranges::contains(request.filters, filter) ||
           (filter.columns.size() == 1 && stays_within(request, filter.columns[0], filter.members));
  };
  const auto has_all = [&](const Grouping& grouping) {
    return !grouping.wanted || stays_within(request, grouping.column, *grouping.wanted);
  };
  return known.table == request.table && known.with_blank_row == request.with_blank_row &&
         std::ranges::all_of(request.group_by, is_grouped, &Grouping::column) &&
         std::ranges::all_of(request.aggregates, is_computed) && std::ranges::all_of(request.filters, can_apply) &&
         std::ranges::all_of(known.filters, drops_nothing) && std::ranges::all_of(known.group_by, has_all);
}

/// Nothing if all pass.
std::optional<std::vector<std::uint32_t>> passing_groups(const TableRequest& known, const Result& result,
                                                         const TableRequest& request) {
  std::optional<std::vector<std::uint32_t>> rows;
  const auto apply = [&](std::span<const Reach> columns, const std::vector<Member>& tuples) {
    MemberColumns members;
    for (const Reach& column : columns) members.emplace_back(result.members[place_of(known, column)]);
    std::vector<std::uint32_t> passing = passing_rows({std::vector<star::Field>(columns.size()), tuples}, members);
    if (rows) std::erase_if(passing, [&](std::uint32_t row) { return !std::ranges::binary_search(*rows, row); });
    rows = std::move(passing);
  };
  for (const TableRequest::Filter& filter : request.filters) {
    if (!std::ranges::contains(known.filters, filter)) apply(filter.columns, filter.members);
  }
  for (const auto& [column, wanted] : request.group_by) {
    const bool may_be_few = wanted && request.group_by.size() == 1 && wanted->size() * kRowsPerGroup < result.rows;
    if (may_be_few) apply({&column, 1}, *wanted);
  }
  return rows;
}

std::shared_ptr<const Result> derive(const TableRequest& known, const std::shared_ptr<const Result>& result,
                                     const TableRequest& request) {
  const auto passing = passing_groups(known, *result, request);
  if (!passing && known.aggregates == request.aggregates &&
      std::ranges::equal(known.group_by, request.group_by, {}, &Grouping::column, &Grouping::column)) {
    return result;
  }
  const std::vector<std::uint32_t> rows = passing ? *passing : sequence(result->rows);
  Result derived{rows.size()};
  for (const Grouping& grouping : request.group_by) {
    derived.members.push_back(pick(result->members[place_of(known, grouping.column)], rows));
  }
  std::vector<std::uint32_t> groups;
  const bool joins_groups = known.group_by.size() > request.group_by.size();
  if (joins_groups) {
    groups = number_rows({derived.members.begin(), derived.members.end()}, rows.size());
    const std::vector<std::uint32_t> firsts = first_rows(groups);
    derived.rows = firsts.size();
    for (std::vector<Member>& members : derived.members) members = pick(members, firsts);
  }
  for (const Aggregate& aggregate : request.aggregates) {
    const Totals& totals = result->totals[std::ranges::find(known.aggregates, aggregate) - known.aggregates.begin()];
    if (!joins_groups) {
      derived.totals.push_back(pick(totals, rows));
      continue;
    }
    Accumulator accumulator(combining(aggregate.function), totals.type, NumberFormat::of(totals));
    accumulator.resize(derived.rows);
    accumulator.merge(groups, totals, rows);
    derived.totals.push_back(std::move(accumulator.totals));
  }
  return std::make_shared<const Result>(std::move(derived));
}

}  // namespace

std::shared_ptr<const Result> TableCache::find(const TableRequest& request) {
  std::unique_lock lock(mutex_);
  auto best = items_.end();
  for (auto item = items_.begin(); item != items_.end(); ++item) {
    const std::size_t rows = (*item)->result->rows;
    const bool is_quick = (*item)->request.group_by.size() == request.group_by.size() || rows <= kFewGroups ||
                          rows * kRowsPerGroup <= (*item)->rows_read;
    if (is_quick && (best == items_.end() || rows < (*best)->result->rows) && serves((*item)->request, request))
      best = item;
  }
  if (best == items_.end()) return nullptr;
  const std::shared_ptr<const Item> found = *best;
  items_.splice(items_.begin(), items_, best);
  lock.unlock();
  return derive(found->request, found->result, request);
}

void TableCache::add(TableRequest request, std::shared_ptr<const Result> result, std::uint64_t rows_read) {
  std::size_t bytes = size_of(*result);
  for (const TableRequest::Filter& filter : request.filters) bytes += filter.members.capacity() * sizeof(Member);
  for (const Grouping& grouping : request.group_by)
    bytes += grouping.wanted ? grouping.wanted->capacity() * sizeof(Member) : 0;
  const auto item = std::make_shared<const Item>(std::move(request), std::move(result), rows_read, bytes);
  const std::scoped_lock lock(mutex_);
  const std::size_t capacity = memory::cache_capacity(capacity_, bytes_);
  if (bytes <= capacity) {
    items_.push_front(item);
    bytes_ += bytes;
  }
  for (; bytes_ > capacity || items_.size() > kMaxItems; items_.pop_back()) bytes_ -= items_.back()->bytes;
}

std::size_t TableCache::bytes() {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

void TableCache::clear() {
  const std::scoped_lock lock(mutex_);
  items_.clear();
  bytes_ = 0;
}

}  // namespace ck::scan
