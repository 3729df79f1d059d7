#include "source/trino/tables.h"

#include "base/text.h"

namespace ck::source::trino {
namespace {

using Kind = sql::Type::Kind;

/// A timestamp that has a zone or more than six places, in UTC and cut to six. A cast alone would keep the zone's own
/// clock, and round the last moment of 9999 into the next year.
std::string in_microseconds(const std::string& column, int places) {
  std::string moment = column + " AT TIME ZONE 'UTC'";
  if (places > 6) moment = format("substring(CAST({} AS VARCHAR), 1, 26)", moment);
  return sql::cast(moment, sql::kDateTime, engine());
}

/// Makes the field what T-SQL sees, and returns the SQL for that. Numbers and dates stay as they are, for pruning.
std::string see(sql::Field& field) {
  std::string column = sql::identifier(field.name);
  if (field.type.padded) return format("rpad(CAST({} AS VARCHAR), {}, ' ')", column, field.type.size);
  if (!field.type.is(Kind::DateTime2)) return column;
  return in_microseconds(column, std::exchange(field.type, sql::kDateTime).size);
}

}  // namespace

sql::Engine engine(const Collation& collation) { return {sql::Engine::Kind::Trino, collation}; }

std::string table_name(const Target& target, const std::string& schema, const std::string& name) {
  const std::string& usual = target.schema.empty() ? "dbo" : target.schema;
  const bool is_usual = schema.empty() || equals_ignoring_case(schema, "dbo");
  return sql::identifier(is_usual ? usual : schema) + "." + sql::identifier(name);
}

std::shared_ptr<const sql::Table> table(const Target& target, const std::string& schema, const std::string& name) {
  std::string relation = table_name(target, schema, name);
  std::vector<sql::Field> fields = target.describe("SELECT * FROM " + relation);
  std::vector<std::string> items;
  bool converts = false;
  for (sql::Field& field : fields) {
    const std::string value = see(field);
    converts = converts || value != sql::identifier(field.name);
    items.push_back(format("{} AS {}", value, sql::identifier(field.name)));
  }
  if (converts) relation = format("(SELECT {} FROM {})", join(items, ", "), relation);
  return std::make_shared<sql::FixedTable>(std::move(relation), std::move(fields));
}

bool is_comparable(const sql::Type& type) {
  if (type.is(Kind::Text)) return !type.padded;
  if (type.is(Kind::DateTime2)) return type.size <= 6;
  return type.is(Kind::Bit) || type.is_exact() || type.is(Kind::Float) || type.is(Kind::Date) ||
         type.is(Kind::DateTime);
}

std::string delivered(const sql::Field& field, sql::Dialect dialect) {
  std::string column = sql::identifier(field.name);
  const bool native = dialect == sql::Dialect::Native;
  switch (field.type.kind) {
    case Kind::Null:
    case Kind::Binary: return sql::cast("NULL", sql::kText, engine());
    case Kind::Time:
      return sql::cast(format("'1899-12-30 ' || substring(CAST({} AS VARCHAR), 1, 15)", column), sql::kDateTime,
                       engine());
    case Kind::DateTime2: return native ? in_microseconds(column, field.type.size) : column;
    case Kind::Text: return native && field.type.padded ? format("rtrim(CAST({} AS VARCHAR), ' ')", column) : column;
    default: return column;
  }
}

std::string deliver(const Query& query, std::span<const sql::Field> fields, std::string_view rows) {
  std::vector<std::string> items;
  bool distinct = query.distinct;
  for (std::size_t i = 0; i < query.select.size(); ++i) {
    items.push_back(format("{} AS {}", delivered(fields[i], query.dialect), sql::identifier(fields[i].name)));
    // Some of the other types cannot be compared.
    distinct = distinct && !fields[i].type.is(Kind::Other);
  }
  if (items.empty()) return format("SELECT 1 FROM ({}) AS s", rows);
  return format("SELECT {}{} FROM ({}) AS s", distinct ? "DISTINCT " : "", join(items, ", "), rows);
}

}  // namespace ck::source::trino
