#pragma once

#include <memory>
#include <string>

#include "source/select.h"
#include "sql/print/printer.h"

namespace ck::source {

/// The quoted name of a table or view, found without regard to case. One that has no schema, or that is not in `dbo`,
/// is sought along the search path. Fails if there is none, or if only case tells two apart and neither is spelled so.
std::string find_postgres_table(const Target& target, const std::string& schema, const std::string& name);

/// That table as T-SQL sees it. `hidden` is an item of a `SELECT`, which its relation has but its columns lack.
std::shared_ptr<const sql::Table> postgres_table(const Target& target, const std::string& schema,
                                                 const std::string& name, const std::string& hidden = "");

/// With the best collations that the server has.
sql::Engine postgres_engine(const Target& target, const Collation& collation);

}  // namespace ck::source
