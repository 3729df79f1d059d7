#pragma once

// What a query reads, as far as its text tells. Nothing is bound for this, so no file is opened.

#include <optional>
#include <string>
#include <vector>

#include "source/duckdb.h"

namespace ck::source {

/// The stored tables that the query reads, if its SQL is taken for T-SQL. Nothing if it is none, or asks for the time.
std::optional<std::vector<Table>> tables_in_transact(const Query& query);

/// The same for DuckDB's SQL, in which the names of a `WITH` clause count as tables. Nothing if it reads anything else,
/// or calls a function that is not known to give the same each time.
std::optional<std::vector<Table>> tables_in_native(const Query& query, DuckDb& database, const Job& job);

/// All names that stand for a table in a statement of DuckDB's.
std::vector<Table> native_table_names(const std::string& sql, DuckDb& database, const Job& job);

}  // namespace ck::source
