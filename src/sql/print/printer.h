#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/collation.h"
#include "sql/tree.h"

namespace ck::sql {

/// What will run a translation, and how text is to compare there.
struct Engine {
  enum class Kind : std::uint8_t { DuckDb, PostgreSql, Trino };

  Kind kind = Kind::DuckDb;
  Collation collation;
  /// PostgreSQL's names for a collation that knows the case of all letters, and for one that sorts as `collation`
  /// does. Without the second, text sorts by its letters without accents, and then by bytes.
  std::string letters = "default";
  std::string alphabet;

  bool duckdb() const { return kind == Kind::DuckDb; }
  bool postgres() const { return kind == Kind::PostgreSql; }
  bool trino() const { return kind == Kind::Trino; }
};

/// What stands for a table in a `FROM` clause.
using Scan = std::function<std::string(const Source& table)>;

/// A bound query in the engine's SQL, with T-SQL's meaning. Text compares under the collation, ignoring trailing
/// spaces. Without `scan`, each table is asked itself.
std::string print(const Query& query, const Engine& engine, const Scan& scan = {});

// All engines read these.
std::string identifier(std::string_view name);
std::string text_literal(std::string_view text);

// DuckDB and PostgreSQL have the same names for types, so only Trino needs to be named here.
/// Of the type that holds values of the type.
std::string type_name(const Type& type, const Engine& engine = {});
std::string cast(std::string_view sql, const Type& type, const Engine& engine = {});
std::string typed_literal(const Value& value, const Type& type, const Engine& engine);
/// The microseconds from one timestamp to another.
std::string elapsed(std::string_view from, std::string_view to, const Engine& engine);

}  // namespace ck::sql
