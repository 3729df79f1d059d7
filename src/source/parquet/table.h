#pragma once

#include "source/duckdb.h"
#include "source/folder.h"
#include "source/tables.h"

namespace ck::source::parquet {

/// Parquet files as one table. A part is some small files, or some row groups of a large one. Files that a range rules
/// out are never given to DuckDB.
std::shared_ptr<sql::Table> table(DuckDb& database, std::span<const File> files, const Job& job);

/// Makes the stream of a part fail if one of its files has vanished, or has changed so that the rows cannot be trusted.
/// `subject` ends the message.
std::unique_ptr<Stream> watch_files(std::unique_ptr<Stream> stream, Part part, std::string subject);

}  // namespace ck::source::parquet
