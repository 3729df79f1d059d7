#pragma once

#include "source/fixture.h"
#include "sql/print/printer.h"
#include "support/postgres.h"

namespace ck::source {

/// A new database of a server that the tests share.
inline tools::Postgres::Database new_database() {
  static const tools::Postgres server;
  return server.create_database();
}

/// Makes a table with the columns and rows of a Parquet file. `table` is SQL.
inline void copy_to_postgres(const std::string& file, tools::Postgres::Database& database, const std::string& table) {
  const test::Scratch scratch;
  DuckDb duck({{file.substr(0, file.rfind('/'))}, scratch.path()});
  const std::string rows = ck::format("read_parquet({})", sql::text_literal(file));
  std::vector<std::string> columns;
  for (const sql::Field& field : duck.describe(rows))
    columns.push_back(sql::identifier(ascii_lower(field.name)) + " " + sql::type_name(field.type));
  const std::string csv = duck.scratch_file("csv");
  duck.run(ck::format("COPY (FROM {}) TO {}", rows, sql::text_literal(csv)));
  database.run(ck::format("CREATE TABLE {} ({})", table, join(columns, ", ")));
  database.load_csv(table, csv);
}

}  // namespace ck::source
