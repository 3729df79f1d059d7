#pragma once

// What writing SQL for Trino needs to know of its tables and types.

#include <memory>
#include <span>
#include <string>

#include "source/select.h"
#include "sql/print/printer.h"

namespace ck::source::trino {

sql::Engine engine(const Collation& collation = {});

/// With its schema, and quoted. Trino ignores case even in quotes.
std::string table_name(const Target& target, const std::string& schema, const std::string& name);
/// That table as T-SQL sees it. It takes one statement.
std::shared_ptr<const sql::Table> table(const Target& target, const std::string& schema, const std::string& name);

/// Whether a column that Trino describes so compares with a literal as the values that arrive would.
bool is_comparable(const sql::Type& type);

/// A column as the value that arrives. Its type is one that Trino describes, or else one of translated T-SQL.
std::string delivered(const sql::Field& field, sql::Dialect dialect);
/// The outermost `SELECT`, around rows that have these fields.
std::string deliver(const Query& query, std::span<const sql::Field> fields, std::string_view rows);

}  // namespace ck::source::trino
