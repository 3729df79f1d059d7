#pragma once

// Relationships, as arrays. Each is derived when first used, and kept while the tables that it joins stay as they are.
// The columns must be readable; the relationships need not be ready.

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "data/runs.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"

namespace ck::data {

using MemberMap = std::shared_ptr<const std::vector<Member>>;

/// For each member of the hop's first column, the row that it refers to, which is the blank row for an orphan.
MemberMap link(const Tables& tables, const tabular::Hop& hop);
/// The same for values of that column.
std::vector<Member> rows_for(const Tables& tables, const tabular::Hop& hop, const ColumnView& values);

/// For each member of the hop's first column, the equal one of its second, or `kNoMember`.
MemberMap translation(const Tables& tables, const tabular::Hop& hop);
/// Where a relationship ignores the time of day, several members of its column can be equal. `translation` gives one,
/// and this leads from each to the next, then to `kNoMember`. Null for any other relationship.
MemberMap next_of_same_day(const Tables& tables, const tabular::Hop& hop);
/// The rows at the path's end that these rows at its start refer to.
std::vector<Member> follow(const Tables& tables, std::span<const tabular::Hop> path, std::span<const Member> rows);
/// For each member of the path's first column, the member of a column at its end.
std::shared_ptr<const Runs> runs_along(const Tables& tables, const tabular::Path& path, tabular::ColumnId column);
/// The objects that those runs are derived from, for `Derived`.
std::vector<std::shared_ptr<const void>> basis_of(const Tables& tables, const tabular::Path& path);

/// The rows of these parts that the hop leads to the blank row. Segments are read only where their bounds allow one,
/// and until `enough` are found.
std::uint64_t count_orphans(const Tables& tables, const tabular::Hop& hop, std::span<const Table::Part> parts,
                            std::uint64_t enough = UINT64_MAX);
/// The same of all rows, remembered.
std::uint64_t count_orphans(const Tables& tables, const tabular::Hop& hop, std::uint64_t enough = UINT64_MAX);
/// Whether an orphan refers to the table, directly or through the blank rows of others. Inactive relationships count
/// too, but only those whose two columns `counts` accepts.
bool has_blank_row(const Tables& tables, tabular::TableId table, const std::function<bool(tabular::ColumnId)>& counts);
bool has_blank_row(const Tables& tables, tabular::TableId table);

}  // namespace ck::data
