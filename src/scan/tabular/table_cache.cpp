#include "scan/tabular/table_cache.h"

#include <algorithm>

#include "base/memory.h"
#include "data/tabular/aggregation.h"
#include "scan/accumulator.h"
#include "scan/filters.h"
#include "scan/group_table.h"
#include "scan/tabular/table_pass.h"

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

/// Whether `fine` keeps apart all members that `coarse` does.
bool refines(const Grouping& fine, const Grouping& coarse) {
  if (!fine.stand_ins || !coarse.stand_ins) return !fine.stand_ins;
  for (Member member = 0; member < std::max(fine.stand_ins->size(), coarse.stand_ins->size()); ++member) {
    if (coarse.stand_in(fine.stand_in(member)) != coarse.stand_in(member)) return false;
  }
  return true;
}

bool serves(const TableRequest& known, const TableRequest& request) {
  const auto has_groups = [&](const Grouping& grouping) {
    const std::size_t place = place_of(known, grouping.column);
    return place < known.group_by.size() && refines(known.group_by[place], grouping);
  };
  const auto is_grouped = [&](const Reach& column) { return has_groups({column}); };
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
         std::ranges::all_of(request.group_by, has_groups) && std::ranges::all_of(request.aggregates, is_computed) &&
         std::ranges::all_of(request.filters, can_apply) && std::ranges::all_of(known.filters, drops_nothing) &&
         std::ranges::all_of(known.group_by, has_all);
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
  for (const auto& [column, wanted, stand_ins] : request.group_by) {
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

/// A known request as if it had also grouped by related columns that another needs. Each is paired with a grouping that
/// starts from the same key, and so may determine it.
struct Widened {
  Widened(const TableRequest& known, const TableRequest& needing) : request(known) {
    for (const Grouping& grouping : needing.group_by) {
      if (grouping.column.path.empty() || place_of(known, grouping.column) < known.group_by.size()) continue;
      const auto source = std::ranges::find_if(known.group_by, [&](const Grouping& other) {
        return !other.column.path.empty() && start_of(other.column) == start_of(grouping.column);
      });
      if (source == known.group_by.end()) continue;
      sources.push_back(source - known.group_by.begin());
      request.group_by.push_back({grouping.column, nullptr, grouping.stand_ins});
    }
  }

  /// Null unless each does.
  std::shared_ptr<const Result> result(const data::Tables& tables, const Result& known) const {
    std::vector<std::vector<Member>> added;
    for (const std::size_t source : sources) {
      const auto members = data::determined(*map_for(tables, request.group_by[source]),
                                            *map_for(tables, request.group_by[known.members.size() + added.size()]));
      if (!members) return nullptr;
      added.push_back(pick(*members, known.members[source]));
    }
    auto whole = std::make_shared<Result>(known);
    whole->members.append_range(std::move(added));
    return whole;
  }

  TableRequest request;
  std::vector<std::size_t> sources;
};

}  // namespace

std::shared_ptr<const Result> TableCache::find(const data::Tables& tables, const TableRequest& request) {
  constexpr std::size_t kMostTried = 8;  // The latest, since each try compares two maps.
  const auto is_on_related = [](const Grouping& grouping) { return !grouping.column.path.empty(); };
  const bool may_widen = std::ranges::any_of(request.group_by, is_on_related);
  std::unique_lock lock(mutex_);
  auto best = items_.end();
  std::vector<std::shared_ptr<const Item>> near;
  for (auto item = items_.begin(); item != items_.end(); ++item) {
    const TableRequest& known = (*item)->request;
    if (known.table != request.table) continue;
    const std::size_t rows = (*item)->result->rows;
    const bool is_small = rows <= kFewGroups || rows * kRowsPerGroup <= (*item)->rows_read;
    if ((is_small || known.group_by.size() == request.group_by.size()) &&
        (best == items_.end() || rows < (*best)->result->rows) && serves(known, request)) {
      best = item;
    } else if (is_small && may_widen && !tables.table(request.table).is_remote() && near.size() < kMostTried) {
      near.push_back(*item);
    }
  }
  if (best != items_.end()) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): once unlocked, the list may drop it.
    const std::shared_ptr<const Item> found = *best;
    items_.splice(items_.begin(), items_, best);
    lock.unlock();
    return derive(found->request, found->result, request);
  }
  lock.unlock();
  for (const std::shared_ptr<const Item>& item : near) {
    const Widened widened(item->request, request);
    if (widened.sources.empty() || !serves(widened.request, request)) continue;
    if (const auto result = widened.result(tables, *item->result)) return derive(widened.request, result, request);
  }
  return nullptr;
}

void TableCache::add(TableRequest request, std::shared_ptr<const Result> result, std::uint64_t rows_read) {
  std::size_t bytes = size_of(*result);
  for (const TableRequest::Filter& filter : request.filters) bytes += filter.members.capacity() * sizeof(Member);
  for (const Grouping& grouping : request.group_by) {
    for (const auto& members : {grouping.wanted, grouping.stand_ins})
      bytes += members ? members->capacity() * sizeof(Member) : 0;
  }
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
