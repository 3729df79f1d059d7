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
  enum class Kind : std::uint8_t { DuckDb, PostgreSql };

  Kind kind = Kind::DuckDb;
  Collation collation;
  /// PostgreSQL's names for a collation that knows the case of all letters, and for one that sorts as `collation`
  /// does. Without the second, text sorts by its letters without accents, and then by bytes.
  std::string letters = "default";
  std::string alphabet;

  bool postgres() const { return kind == Kind::PostgreSql; }
};

/// What stands for a table in a `FROM` clause.
using Scan = std::function<std::string(const Source& table)>;

/// A bound query in the engine's SQL, with T-SQL's meaning. Text compares under the collation, ignoring trailing
/// spaces. Without `scan`, each table is asked itself.
std::string print(const Query& query, const Engine& engine, const Scan& scan = {});

// Both engines read these.
std::string identifier(std::string_view name);
std::string text_literal(std::string_view text);
/// Of the type that holds values of the type.
std::string type_name(const Type& type);
std::string cast(std::string_view sql, const Type& type);

}  // namespace ck::sql
