#pragma once

// From a `Query` to SQL: the steps that all kinds of source share. Each table is first read by itself, as columns named
// by `column_alias`, and the tables are then joined.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "source/source.h"
#include "sql/bind.h"

namespace ck::source {

std::string column_alias(std::size_t position);

/// A query in terms of its tables' aliased columns.
struct Outline {
  explicit Outline(const Query& query);

  std::vector<std::vector<std::string>> columns;  ///< What to read from each table.
  std::vector<ColumnRef> select;
  std::vector<Equality> joins;
};

/// Where a column of a table comes from: one of these is set.
struct Origin {
  std::string stored;
  std::string expression;
};

/// `own` are the columns that the source gives for the table.
Origin origin_of(const Table& table, const std::string& column, std::span<const sql::Field> own);
/// The column's name in the source.
std::string stored_name(const Table& table, const std::string& column);
bool is_calculated(const Table& table, const std::string& column);

/// Those of a table or bound query.
std::vector<Heading> headings_of(const sql::Source& rows);

/// A table's T-SQL query, bound.
sql::Source translated_query(const Table& table, const sql::Catalog& catalog);

/// A bound query for some columns of the table whose rows `from` gives. Its named calculations are T-SQL.
sql::Query select_columns(sql::Source from, const Table& table, std::span<const std::string> columns,
                          const sql::Catalog& catalog, const sql::Expression* condition = nullptr);

/// A bound query whose first columns are those of `query.select`, from one for each table.
sql::Query compose(const Query& query,
                   const std::function<sql::Query(const Table&, std::span<const std::string> columns)>& select);

/// A column, in DuckDB's or PostgreSQL's SQL, as one of the few types that a `Batch` is filled from.
std::string delivered(const sql::Field& field);

std::vector<sql::Type> types_of(std::span<const sql::Field> fields);

/// What messages call the rows.
std::string subject_of(const Table& table);
std::string subject_of(const Query& query);

}  // namespace ck::source
