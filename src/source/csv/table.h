#pragma once

#include "source/csv/file.h"
#include "source/duckdb.h"
#include "source/folder.h"
#include "sql/tree.h"

namespace ck::source::csv {

/// CSV files as a table for SQL. They are read once, by our rules, into a Parquet file in the scratch folder.
std::shared_ptr<sql::Table> table(DuckDb& database, std::span<const File> files,
                                  const std::shared_ptr<const Declaration>& declaration, const Job& job);

}  // namespace ck::source::csv
