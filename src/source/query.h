#pragma once

#include <string>
#include <vector>

#include "base/collation.h"
#include "base/value.h"
#include "sql/dialect.h"

namespace ck::source {

/// What a model says about using a data source, besides where it is.
struct Properties {
  std::string managed_provider;  ///< Such as `System.Data.SqlClient`; empty for OLE DB.
  std::string account;           ///< The Windows account that `ImpersonateAccount` names.
  std::string password;
  int max_connections = 10;
  int query_seconds = 0;  ///< How long a query may take; 0 leaves it to the server's default.
  bool snapshot_isolation = false;
  bool operator==(const Properties&) const = default;
};

/// A column as a data source view declares it.
struct DeclaredColumn {
  std::string name;
  DataType type = DataType::Text;  ///< Decides how a text file's field is read. `Null` for binary columns.
  std::string expression;          ///< Set for a named calculation over the table's other columns.
  std::string stored_name;         ///< The name in the source, where that differs.
  bool operator==(const DeclaredColumn&) const = default;
};

/// A table or view of the source, or else a query.
struct Table {
  std::string schema;
  std::string name;  ///< For a query, only what messages call it.
  std::string query;
  std::vector<DeclaredColumn> columns;
  bool operator==(const Table&) const = default;
};

struct ColumnRef {
  std::size_t table = 0;  ///< A position in `Query::tables`.
  std::string column;
  bool operator==(const ColumnRef&) const = default;
};

struct Equality {
  ColumnRef left;
  ColumnRef right;
};

/// Columns of one table, or of the inner join of several. It is plain data: each connector prints its own SQL.
struct Query {
  sql::Dialect dialect = sql::Dialect::Native;  ///< Of the tables' queries and expressions.
  Collation collation;                          ///< How translated SQL compares text.
  std::vector<Table> tables;
  std::vector<Equality> joins;
  std::vector<ColumnRef> select;  ///< May be empty, to count rows.
  bool distinct = false;          ///< Permits, but does not require, dropping rows that repeat exactly.
};

}  // namespace ck::source
