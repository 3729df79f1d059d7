#include "source/postgres_catalog.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text.h"
#include "source/folder.h"

namespace ck::source {
namespace {

using Kind = sql::Type::Kind;
using sql::identifier;
using sql::text_literal;
using Row = std::vector<std::string>;

/// What T-SQL takes a `numeric` without limits for.
constexpr sql::Type kAnyDecimal = sql::decimal(sql::Type::kMaxPrecision, 10);

/// PostgreSQL adds this to a length or a precision.
constexpr int kModifierOffset = 4;

sql::Type decimal_type(int modifier) {
  const sql::Type type = sql::decimal(modifier >> 16, modifier & 0xFFFF);
  if (modifier < 0 || type.size > sql::Type::kMaxPrecision || type.scale > type.size) return kAnyDecimal;
  return type.size == sql::kMoney.size && type.scale == sql::kMoney.scale ? sql::kMoney : type;
}

/// A column as T-SQL sees it, and the SQL that makes it so. Numbers and dates stay as they are, for their indexes.
struct SeenColumn {
  sql::Type type;
  std::string sql;
};

/// The row is: name, type, type modifier, whether the type is an enum, whether the column has its own collation.
SeenColumn seen_column(const Row& row) {
  static constexpr auto kPlain = std::to_array<std::pair<std::string_view, sql::Type>>({
      {"bool", sql::kBit},
      {"int2", sql::kSmallInt},
      {"int4", sql::kInt},
      {"int8", sql::kBigInt},
      {"float4", sql::kReal},
      {"float8", sql::kFloat},
      {"date", sql::kDate},
      {"time", sql::kTime},
      {"timestamp", sql::kDateTime},
      {"timestamptz", sql::kDateTime},
      {"bytea", sql::kBinary},
  });
  const std::string name = identifier(row[0]);
  const std::string& type = row[1];
  const int modifier = std::stoi(row[2]) - kModifierOffset;
  const auto* plain = std::ranges::find(kPlain, type, &decltype(kPlain)::value_type::first);
  if (plain != kPlain.end()) return {plain->second, name};
  if (type == "numeric") return {decimal_type(modifier), name};
  if (type == "money") return {sql::kMoney, sql::cast(name, sql::kMoney)};

  const bool varying = type == "text" || type == "varchar";
  std::string text = varying ? name : sql::cast(name, sql::kText);
  if (row[4] == "true") text = format(R"(({} COLLATE "default"))", text);
  if (varying) return {{Kind::Text, std::max(modifier, 0)}, text};
  if (type == "bpchar" && modifier > 0)
    return {{.kind = Kind::Text, .size = modifier, .padded = true}, format("rpad({}, {})", text, modifier)};
  const bool textual = row[3] == "true" || std::ranges::contains(std::array{"bpchar", "citext", "name", "uuid"}, type);
  return {textual ? sql::kText : sql::Type{Kind::Other}, text};
}

/// The spelling that was asked for comes first, and then the one that PostgreSQL makes of it without quotes.
int distance(const std::string& asked, const std::string& found) {
  return found == asked ? 0 : found == ascii_lower(asked) ? 1 : 2;
}

}  // namespace

std::string find_postgres_table(const Target& target, const std::string& schema, const std::string& name) {
  const bool searches = schema.empty() || equals_ignoring_case(schema, "dbo");
  std::vector<std::pair<std::tuple<int, int, int>, std::string>> ranked;
  // The server may know the case of ASCII letters only, so names with others are compared here.
  for (const Row& row : target.rows(format(
           "SELECT n.nspname::text, c.relname::text, coalesce(array_position(current_schemas(false), n.nspname), "
           "0)::text "
           "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') "
           R"(AND (lower(c.relname::text) = lower({} COLLATE "C") OR octet_length(c.relname) > length(c.relname)))",
           text_literal(name)))) {
    const int on_path = searches ? std::stoi(row[2]) : 0;
    const bool named = name_key(row[0]) == name_key(schema.empty() ? "dbo" : schema);
    if (name_key(row[1]) != name_key(name) || (!named && on_path == 0)) continue;
    const int place = schema.empty() ? (on_path > 0 ? on_path : INT32_MAX) : named ? 0 : on_path;
    ranked.push_back({{place, named ? distance(schema, row[0]) : 0, distance(name, row[1])},
                      identifier(row[0]) + "." + identifier(row[1])});
  }
  std::ranges::sort(ranked);
  const std::string asked = schema.empty() ? name : schema + "." + name;
  if (ranked.empty()) {
    fail(ErrorKind::Source, "The table '{}' does not exist{}.", asked,
         searches ? " in the schema dbo or on the login's search path" : "");
  }
  if (ranked.size() > 1 && ranked[0].first == ranked[1].first) {
    fail(ErrorKind::Source, "The table '{}' could be {} or {}. Spell it as one of them.", asked, ranked[0].second,
         ranked[1].second);
  }
  return ranked.front().second;
}

std::shared_ptr<const sql::Table> postgres_table(const Target& target, const std::string& schema,
                                                 const std::string& name, const std::string& hidden) {
  std::string relation = find_postgres_table(target, schema, name);
  std::vector<sql::Field> fields;
  std::vector<std::string> items;
  bool converts = false;
  // `d` is a domain, and `t` the type behind it. A login may have the right to some of the columns only.
  for (const Row& row : target.rows(format(
           "SELECT a.attname::text, t.typname::text, greatest(a.atttypmod, d.typtypmod)::text, (t.typtype = "
           "'e')::text, "
           "(a.attcollation NOT IN (0, 100))::text FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid "
           "JOIN pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid) "
           "WHERE a.attrelid = {}::regclass AND a.attnum > 0 AND NOT a.attisdropped AND (has_column_privilege("
           "a.attrelid, a.attnum, 'SELECT') OR NOT has_any_column_privilege(a.attrelid, 'SELECT')) ORDER BY a.attnum",
           text_literal(relation)))) {
    const SeenColumn column = seen_column(row);
    fields.push_back({row[0], column.type});
    converts = converts || column.sql != identifier(row[0]);
    items.push_back(format("{} AS {}", column.sql, identifier(row[0])));
  }
  if (!hidden.empty()) items.push_back(hidden);
  if (converts || !hidden.empty()) relation = format("(SELECT {} FROM {})", join(items, ", "), relation);
  return std::make_shared<sql::FixedTable>(std::move(relation), std::move(fields));
}

sql::Engine postgres_engine(const Target& target, const Collation& collation) {
  const std::string_view locale = collation.locale();
  const std::string alphabet = format("{}-x-icu", locale.substr(0, locale.find_first_of("_@")));
  sql::Engine engine{sql::Engine::Kind::PostgreSql, collation};
  // The best for letters comes last. The function finds only those that suit the database's encoding.
  for (const Row& row : target.rows(format(
           "SELECT name FROM unnest(ARRAY[{}, 'und-x-icu', 'en_US.utf8', 'C.utf8', 'pg_c_utf8']) WITH ORDINALITY "
           "AS c(name, place) WHERE to_regcollation(quote_ident(name)) IS NOT NULL ORDER BY place",
           text_literal(alphabet)))) {
    (row[0] == alphabet ? engine.alphabet : engine.letters) = row[0];
  }
  return engine;
}

}  // namespace ck::source
