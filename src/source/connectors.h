#pragma once

#include "source/source.h"

namespace ck::source {

// The path is absolute, exists, and is allowed.
std::unique_ptr<Source> connect_folder(const std::string& path, const Location& location, const Access& access);
std::unique_ptr<Source> connect_duckdb_file(const std::string& path, const Location& location, const Access& access);

/// Each table is the Parquet file whose path is its name.
std::unique_ptr<Source> connect_parquet_files(const Access& access);
/// With only the allowed folders that exist, and their links resolved.
Access resolved(const Access& access);
/// PostgreSQL, Trino, or a server that ODBC reaches. The first connection is made when it is needed.
std::unique_ptr<Source> connect_database(const Location& location, const Access& access);

}  // namespace ck::source
