#pragma once

// Stamps for plain tables of PostgreSQL. Each version of a row bears the ID of the transaction that wrote it, and no
// ended transaction writes again. So while the IDs of a query's rows stay the same, in number too, so do the rows.
// Adding them up costs the server little more than finding the rows, however wide those are.

#include <optional>
#include <string>
#include <string_view>

#include "source/select.h"

namespace ck::source {

/// A hash of a row's transaction and table. `age` is the one cheap way from an ID to a number, and counts from now.
inline constexpr std::string_view kVersionHash =
    "hashint4extended(tableoid::int4, (age(xmin) - (SELECT age('3'::xid)::int8)) & 4294967295)";
inline constexpr std::string_view kVersionColumn = "(version)";

struct VersionedSelect {
  Select select;        ///< With one more column, `kVersionColumn`.
  std::string catalog;  ///< Changes with whatever alters the table's values while its row versions stay.
};

/// Nothing unless the query is T-SQL that only filters and computes the rows of one plain table, and asks for no time.
std::optional<VersionedSelect> print_versioned(const Query& query, const Target& target,
                                               const sql::Expression* condition);

/// As `VersionedSelect::catalog`, for a table's quoted name. Empty if its row versions do not decide its rows.
std::string catalog_state(const Target& target, const std::string& table);

}  // namespace ck::source
