#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "source/source.h"
#include "sql/type.h"

namespace ck::source {

/// A database server, as much of it as writing SQL for it needs. The callbacks fail with the server's words.
struct Target {
  enum class Kind : std::uint8_t {
    /// By any driver. T-SQL is translated. Sessions need `TimeZone=UTC` and `standard_conforming_strings=on`.
    PostgreSql,
    SqlServer,
    Trino,  ///< T-SQL is translated. Sessions need the time zone UTC and the language en-US.
    Other,  ///< Reached by ODBC. T-SQL is refused.
  };

  Kind kind = Kind::Other;
  /// For `Other`: the driver's `SQL_IDENTIFIER_QUOTE_CHAR`. A space means that names are not quoted.
  char quote = '"';
  /// For `Trino`: the schema that `dbo` stands for. It may be empty.
  std::string schema;
  /// The columns of a `SELECT` that gives no rows. Only the kinds of their types matter: `Other` for whatever should
  /// arrive as text but is not text, such as JSON.
  std::function<std::vector<sql::Field>(const std::string& select)> describe;
  /// For `PostgreSql`: the rows of a small query of its catalog, whose values are all text and never null.
  std::function<std::vector<std::vector<std::string>>(const std::string& select)> rows;
};

struct Select {
  /// One statement without a semicolon. It has a column for each entry of `Query::select`, or a constant if there is
  /// none. On PostgreSQL it may stand inside `COPY (...)`, and its columns are all `boolean`, `smallint`, `integer`,
  /// `bigint`, `real`, `double precision`, `numeric`, `text`, `date` or `timestamp`.
  std::string sql;
  std::string subject;  ///< What is read, for `fail_reading`.
  // The lengths of the `WITH` clause at its start and the `OPTION` clause at its end, which SQL Server cannot nest.
  std::size_t with = 0;
  std::size_t hints = 0;
};

/// The query in the target's SQL. It says `DISTINCT` only where that drops nothing but exact repeats, whatever the
/// source's collation. Nothing is remembered between calls, so the callbacks may cache for as long as a source lives.
/// `condition` is as for `Source::read_where`.
Select print_select(const Query& query, const Target& target, const sql::Expression* condition = nullptr);

/// As `Source::relation`.
Relation print_relation(const Query& query, const Target& target, const sql::Expression* condition);

/// The statement for `Source::set_flags`.
std::string print_update(const Flagging& flagging, const Target& target);

/// As `Source::headings`.
std::vector<Heading> find_headings(const Query& query, const Target& target);

/// Ends an error's message with what was being read.
[[noreturn]] void fail_reading(const Error& error, std::string_view subject);

}  // namespace ck::source
