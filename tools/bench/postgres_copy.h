#pragma once

#include <string>

#include "support/duck.h"
#include "support/postgres.h"

namespace ck::bench {

/// Copies tables of DuckDB by way of a file in `folder`. `tables` selects each one's name, and the statements that make
/// it in PostgreSQL.
void copy_to_postgres(tools::Duck& from, const std::string& tables, tools::Postgres::Database& to,
                      const std::string& folder);

}  // namespace ck::bench
