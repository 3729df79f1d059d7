#include "source/select.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "source/changes/mentions.h"
#include "source/changes/row_versions.h"
#include "source/compose.h"
#include "source/folder.h"
#include "source/postgres_catalog.h"
#include "source/trino/tables.h"
#include "sql/embedding.h"

namespace ck::source {
namespace {

using TypeKind = sql::Type::Kind;

/// The outermost `SELECT` on PostgreSQL, where text under the collation "C" is equal only to the same bytes.
std::string deliver_from_postgres(const Query& query, std::span<const sql::Field> fields, std::string_view rows) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < query.select.size(); ++i) {
    const sql::Type& type = fields[i].type;
    // A `numeric` may have more places than T-SQL takes it for.
    const bool exact = type.is(TypeKind::Decimal) || type.is(TypeKind::Money);
    std::string item = exact ? format("CAST({} AS DECIMAL)", sql::identifier(fields[i].name)) : delivered(fields[i]);
    if (query.distinct && (type.is(TypeKind::Text) || type.is(TypeKind::Other))) item += R"( COLLATE "C")";
    items.push_back(format("{} AS {}", item, sql::identifier(query.select[i].column)));
  }
  if (items.empty()) return format("SELECT 1 FROM ({}) AS s", rows);
  return format("SELECT {}{} FROM ({}) AS s", query.distinct ? "DISTINCT " : "", join(items, ", "), rows);
}

bool translates(const Query& query, const Target& target) {
  return (target.kind == Target::Kind::PostgreSql || target.kind == Target::Kind::Trino) &&
         query.dialect == sql::Dialect::TransactSql;
}

sql::Catalog catalog_of(const Target& target) {
  return [&](const std::string& schema, const std::string& name) {
    return target.kind == Target::Kind::Trino ? trino::table(target, schema, name)
                                              : postgres_table(target, schema, name);
  };
}

sql::Source translated_rows(const Table& table, const sql::Catalog& catalog) {
  return table.query.empty() ? sql::Source{.table = catalog(table.schema, table.name)}
                             : translated_query(table, catalog);
}

sql::Query translated(const Query& query, const sql::Catalog& catalog, const sql::Expression* condition) {
  return compose(query, [&](const Table& table, std::span<const std::string> columns) {
    return select_columns(translated_rows(table, catalog), table, columns, catalog, condition);
  });
}

sql::Engine engine_of(const Query& query, const Target& target) {
  return target.kind == Target::Kind::Trino ? trino::engine(query.collation) : postgres_engine(target, query.collation);
}

Relation relation_of(const Query& query, const Target& target, const std::string& select,
                     std::span<const sql::Field> fields) {
  using enum Relation::Engine;
  if (target.kind != Target::Kind::Trino) {
    const bool is_sql_server = target.kind == Target::Kind::SqlServer;
    return {target.kind == Target::Kind::PostgreSql ? PostgreSql
            : is_sql_server                         ? SqlServer
                                                    : Other,
            select, types_of(fields), subject_of(query)};
  }
  Relation rows{Trino, trino::deliver(query, fields, select), types_of(fields), subject_of(query)};
  for (sql::Type& type : rows.types) type = type.is(TypeKind::Time) ? sql::kDateTime : type;
  return rows;
}

std::string translate(const Query& query, const Target& target, const sql::Expression* condition) {
  const sql::Query bound = translated(query, catalog_of(target), condition);
  try {
    const std::string rows = sql::print(bound, engine_of(query, target));
    return target.kind == Target::Kind::Trino ? trino::deliver(query, bound.columns, rows)
                                              : deliver_from_postgres(query, bound.columns, rows);
  } catch (const Error& error) {
    fail_reading(error, subject_of(query));
  }
}

/// Writes a statement around SQL that is passed on as it is. Tables take their aliases without `AS`, for Oracle.
class Passer {
 public:
  Passer(const Query& query, const Target& target, const sql::Expression* condition = nullptr)
      : query_(query), target_(target), condition_(condition), outline_(query) {}

  std::vector<Heading> headings() {
    std::vector<Heading> headings;
    for (const sql::Field& field : describe(relation(query_.tables.at(0)))) {
      // Other databases each write dates and text in their own way, and PostgreSQL compares `money` only with itself.
      const bool comparable =
          on(Target::Kind::Other) ? field.type.is(TypeKind::Integer) : !field.type.is(TypeKind::Money);
      headings.push_back({field, on(Target::Kind::Trino) ? trino::is_comparable(field.type) : comparable});
    }
    return headings;
  }

  Select print() {
    const std::string rows = joined();
    try {
      const std::string select = deliver(rows);
      const auto [with, hints] = clauses();
      return {with + select + hints, subject_of(query_), with.size(), hints.size()};
    } catch (const Error& error) {
      fail_reading(error, subject_of(query_));
    }
  }

  Relation relation() {
    const std::string select = "SELECT " + joined();
    const auto [with, hints] = clauses();
    try {
      Relation rows = relation_of(query_, target_, select, describe(format("({}) s", select)));
      rows.with = with;
      rows.hints = hints;
      return rows;
    } catch (const Error& error) {
      fail_reading(error, subject_of(query_));
    }
  }

  std::string print(const Flagging& flagging) {
    const std::string table = relation(flagging.table);
    const std::vector<sql::Field> own = describe(table);
    const auto column = [&](const std::string& name) { return identifier(spelled(name, own)); };
    std::vector<std::string> rows;
    for (const std::vector<Value>& key : flagging.keys) {
      std::vector<std::string> tests;
      for (std::size_t k = 0; k < key.size(); ++k) {
        const std::string text = (on(Target::Kind::SqlServer) ? "N" : "") + sql::text_literal(to_text(key[k]));
        tests.push_back(column(flagging.key_columns[k]) + (key[k].is_null() ? " IS NULL" : " = " + text));
      }
      rows.push_back(format("({})", join(tests, " AND ")));
    }
    // In quotes, a digit suits a number, a bit and a boolean alike.
    return format("UPDATE {} SET {} = '{:d}'{} WHERE {}", table, column(flagging.flag_column), flagging.flag,
                  flagging.time_column.empty() ? "" : format(", {} = CURRENT_TIMESTAMP", column(flagging.time_column)),
                  rows.empty() ? "1 = 0" : join(rows, " OR "));
  }

 private:
  bool on(Target::Kind kind) const { return target_.kind == kind; }

  sql::Lexis lexis() const {
    if (on(Target::Kind::Other) && query_.dialect == sql::Dialect::TransactSql) {
      fail(ErrorKind::Unsupported,
           "The model's SQL is T-SQL, which is translated only for PostgreSQL, Trino and files. Write it in the "
           "database's own SQL, and give the data source that database's provider.");
    }
    return on(Target::Kind::SqlServer)    ? sql::Lexis::TransactSql
           : on(Target::Kind::PostgreSql) ? sql::Lexis::PostgreSql
                                          : sql::Lexis::Standard;
  }

  std::string identifier(const std::string& name) const {
    if (on(Target::Kind::SqlServer) || target_.quote == '[') return quote(name, '[', ']');
    if (on(Target::Kind::PostgreSql)) return sql::identifier(name);
    if (target_.quote != ' ') return quote(name, target_.quote, target_.quote);
    if (ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
      fail(ErrorKind::Unsupported, "The name '{}' needs quotes, which the ODBC driver does not have.", name);
    return name;
  }

  /// A stored table keeps its name, since calculations may say `dbo.Product.Color`.
  std::string relation(const Table& table) {
    if (!table.query.empty()) {
      const sql::Embedded& embedded = queries_.emplace_back(sql::embed_query(table.query, lexis()));
      return format("({}) {}", embedded.body, identifier(table.name.empty() ? "q" : table.name));
    }
    if (on(Target::Kind::PostgreSql)) return find_postgres_table(target_, table.schema, table.name);
    if (on(Target::Kind::Trino)) return trino::table_name(target_, table.schema, table.name);
    return (table.schema.empty() ? "" : identifier(table.schema) + ".") + identifier(table.name);
  }

  std::string table_rows(const Table& table, std::span<const std::string> columns) {
    const std::string from = relation(table);
    // Trino ignores the case of names by itself, as SQL Server usually does.
    const bool described = !table.query.empty() || !(on(Target::Kind::SqlServer) || on(Target::Kind::Trino));
    const std::vector<sql::Field> own = described && !columns.empty() ? describe(from) : std::vector<sql::Field>();
    std::vector<std::string> items;
    for (const std::string& column : columns) {
      const Origin origin = origin_of(table, column, own);
      items.push_back(format("{} AS {}",
                             origin.expression.empty() ? identifier(spelled(origin.stored, own))
                                                       : sql::embed_expression(origin.expression, lexis()),
                             column_alias(items.size())));
    }
    return format("SELECT {} FROM {}{}", items.empty() ? "1 AS one" : join(items, ", "), from,
                  condition_ != nullptr ? " WHERE " + condition(*condition_) : "");
  }

  std::string condition(const sql::Expression& node) const {
    using enum sql::Expression::Kind;
    if (node.is(Column)) return identifier(node.name);
    if (node.is(Literal)) return literal(node);
    std::vector<std::string> parts;
    for (const sql::Expression& operand : node.operands) parts.push_back(condition(operand));
    if (node.is(And) || node.is(Or)) return format("({})", join(parts, node.is(And) ? " AND " : " OR "));
    if (node.is(Not)) return format("NOT ({})", parts[0]);
    if (node.is(IsNull)) return parts[0] + " IS NULL";
    // SQL Server cannot compare its `text` and `ntext`.
    if (on(Target::Kind::SqlServer) && node.operands[1].type.is(TypeKind::Text) && node.operands[0].type.size == 0)
      parts[0] = format("CAST({} AS nvarchar(max))", parts[0]);
    if (node.is(In)) return format("{} IN ({})", parts[0], join(std::span(parts).subspan(1), ", "));
    return format("{} {} {}", parts[0], node.name, parts[1]);
  }

  std::string literal(const sql::Expression& node) const {
    std::string text = to_text(node.value);
    if (node.type.is_number()) return text;
    if (on(Target::Kind::Trino)) return sql::typed_literal(node.value, node.type, trino::engine());
    if (!on(Target::Kind::SqlServer)) return sql::cast(sql::text_literal(text), node.type);
    if (node.type.is(TypeKind::Bit)) return node.value.boolean() ? "1" : "0";
    return node.type.is_temporal() ? format("CAST('{}' AS datetime2)", text) : "N" + sql::text_literal(text);
  }

  /// As the source spells it. The source reports a name that it lacks.
  static std::string spelled(const std::string& name, std::span<const sql::Field> own) {
    if (std::ranges::contains(own, name, &sql::Field::name)) return name;
    const auto found =
        std::ranges::find(own, name_key(name), [](const sql::Field& field) { return name_key(field.name); });
    return found == own.end() ? name : found->name;
  }

  /// All that follows `SELECT`.
  std::string joined() {
    std::vector<std::string> tables;
    for (std::size_t i = 0; i < query_.tables.size(); ++i) {
      try {
        tables.push_back(format("({}) t{}", table_rows(query_.tables[i], outline_.columns[i]), i));
      } catch (const Error& error) {
        fail_reading(error, subject_of(query_.tables[i]));
      }
    }
    try {
      refuse_hidden_tables();
    } catch (const Error& error) {
      fail_reading(error, subject_of(query_));
    }
    const auto column = [](const ColumnRef& reference) { return format("t{}.{}", reference.table, reference.column); };
    std::vector<std::string> items;
    for (const ColumnRef& reference : outline_.select)
      items.push_back(format("{} AS {}", column(reference), column_alias(items.size())));
    std::string rows = format("{} FROM {}", items.empty() ? "1 AS one" : join(items, ", "), join(tables, ", "));
    for (const Equality& equality : outline_.joins) {
      rows += format(" {} {} = {}", &equality == outline_.joins.data() ? "WHERE" : "AND", column(equality.left),
                     column(equality.right));
    }
    return rows;
  }

  std::string deliver(const std::string& rows) const {
    const bool converts = on(Target::Kind::PostgreSql) || on(Target::Kind::Trino);
    if (outline_.select.empty() || (!query_.distinct && !converts)) return "SELECT " + rows;
    const std::vector<sql::Field> fields = describe(format("(SELECT {}) s", rows));
    check(fields.size() == outline_.select.size(), "the source describes each column");
    if (on(Target::Kind::PostgreSql)) return deliver_from_postgres(query_, fields, "SELECT " + rows);
    if (on(Target::Kind::Trino)) return trino::deliver(query_, fields, "SELECT " + rows);
    // These databases may take texts for equal that differ in case, width or trailing spaces.
    const bool exact = std::ranges::all_of(fields, [](const sql::Field& field) {
      return field.type.is(TypeKind::Bit) || field.type.is_number() || field.type.is_temporal();
    });
    return (exact ? "SELECT DISTINCT " : "SELECT ") + rows;
  }

  std::vector<sql::Field> describe(const std::string& relation) const {
    const auto [with, hints] = clauses();
    return target_.describe(format("{}SELECT * FROM {} WHERE 1 = 0{}", with, relation, hints));
  }

  /// The queries' `WITH` clauses, to go before a `SELECT`, and their hints, to go after it.
  std::pair<std::string, std::string> clauses() const {
    std::vector<std::string> tables;
    std::vector<std::string> hints;
    std::set<std::string_view> written;
    for (const sql::Embedded& query : queries_) {
      for (const auto& table : query.with) {
        if (written.insert(table.definition).second) tables.push_back(table.definition);
      }
      if (!query.hints.empty() && written.insert(query.hints).second) hints.push_back(query.hints);
    }
    return {tables.empty() ? "" : format("WITH {} ", join(tables, ", ")),
            hints.empty() ? "" : format(" OPTION ({})", join(hints, ", "))};
  }

  /// One query's `WITH` clause would come to stand for a table of that name in the others.
  void refuse_hidden_tables() const {
    std::set<std::string> common;
    for (const sql::Embedded& query : queries_) {
      for (const auto& table : query.with) common.insert(name_key(table.name));
    }
    const auto refuse_if_in = [](const std::set<std::string>& names, const std::string& name) {
      if (!names.contains(name_key(name))) return;
      fail(ErrorKind::Unsupported,
           "The name '{}' is used both by a query's WITH clause and by a table that is joined to it. Rename it in "
           "the WITH clause.",
           name);
    };
    if (common.empty()) return;
    for (const Table& table : query_.tables) {
      if (table.query.empty() && table.schema.empty()) refuse_if_in(common, table.name);
    }
    for (const sql::Embedded& query : queries_) {
      std::set<std::string> foreign = common;
      for (const auto& table : query.with) foreign.erase(name_key(table.name));
      for (const std::string& name : query.names) refuse_if_in(foreign, name);
    }
  }

  const Query& query_;
  const Target& target_;
  const sql::Expression* condition_;
  Outline outline_;
  std::vector<sql::Embedded> queries_;
};

}  // namespace

Select print_select(const Query& query, const Target& target, const sql::Expression* condition) {
  if (!translates(query, target)) return Passer(query, target, condition).print();
  return {translate(query, target, condition), subject_of(query)};
}

Relation print_relation(const Query& query, const Target& target, const sql::Expression* condition) {
  if (!translates(query, target)) return Passer(query, target, condition).relation();
  const sql::Query bound = translated(query, catalog_of(target), condition);
  try {
    return relation_of(query, target, sql::print(bound, engine_of(query, target)), bound.columns);
  } catch (const Error& error) {
    fail_reading(error, subject_of(query));
  }
}

std::string print_update(const Flagging& flagging, const Target& target) {
  if (target.kind == Target::Kind::Other || target.kind == Target::Kind::Trino) {
    fail(ErrorKind::Unsupported, "The table '{}' can be written only in PostgreSQL or SQL Server.",
         flagging.table.name);
  }
  return Passer(Query{}, target).print(flagging);
}

std::optional<VersionedSelect> print_versioned(const Query& query, const Target& target,
                                               const sql::Expression* condition) {
  if (target.kind != Target::Kind::PostgreSql) return std::nullopt;
  if (!translates(query, target) || query.distinct || query.select.empty()) return std::nullopt;
  const auto tables = tables_in_transact(query);
  if (!tables || tables->size() != 1) return std::nullopt;
  std::string state = catalog_state(target, find_postgres_table(target, tables->front().schema, tables->front().name));
  if (state.empty()) return std::nullopt;

  const std::string version(kVersionColumn);
  const auto catalog = [&](const std::string& schema, const std::string& name) {
    return postgres_table(target, schema, name, format("{} AS {}", kVersionHash, sql::identifier(version)));
  };
  sql::Query bound = translated(query, catalog, condition);
  if (sql::divisible_table(bound) == nullptr) return std::nullopt;
  for (sql::Query* level = &bound; level != nullptr; level = level->from.front().query.get()) {
    level->items.push_back({sql::column(level->from.front().label, version)});
    level->columns.push_back({version, sql::kBigInt});
  }
  Query wider = query;
  wider.select.push_back({0, version});
  const std::string rows = sql::print(bound, postgres_engine(target, query.collation));
  return VersionedSelect{{deliver_from_postgres(wider, bound.columns, rows), subject_of(query)}, std::move(state)};
}

std::vector<Heading> find_headings(const Query& query, const Target& target) {
  try {
    if (!translates(query, target)) return Passer(query, target).headings();
    return headings_of(translated_rows(query.tables.at(0), catalog_of(target)));
  } catch (const Error& error) {
    fail_reading(error, subject_of(query));
  }
}

}  // namespace ck::source
