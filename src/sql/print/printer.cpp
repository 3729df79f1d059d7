#include "sql/print/printer.h"

#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/print/spelling.h"

namespace ck::sql {
namespace {

using namespace spelling;
using Kind = Expression::Kind;

constexpr std::size_t kMaxOperandBytes = std::size_t{4} << 20;
constexpr int kMaxGroupings = 20;  // Each level doubles the time that DuckDB takes to plan.
constexpr int kMaxRecursion = 100;
constexpr std::string_view kDepth = R"sql("(depth)")sql";
constexpr std::string_view kSide = R"sql("(side)")sql";

/// Some translations repeat their operand, so that nesting them multiplies the text. `BETWEEN` and the simple `CASE`
/// are written out, because DuckDB would repeat theirs with no such limit.
void require_modest(const std::string& sql) {
  if (sql.size() > kMaxOperandBytes) {
    fail(ErrorKind::Limit, "A SQL expression translates to more than {} MB. Nest fewer conversions.",
         kMaxOperandBytes >> 20);
  }
}

template <typename Items, typename Print>
std::string list(const Items& items, std::string_view separator, Print print) {
  std::string sql;
  for (const auto& item : items) {
    if (!sql.empty()) sql += separator;
    sql += print(item);
  }
  return sql;
}

Operand field_of(std::string_view table, const Field& field) {
  return {format("{}.{}", table, identifier(field.name)), field.type};
}

std::string names_of(const Query& query) {
  return list(query.columns, ", ", [](const Field& field) { return identifier(field.name); });
}

class Printer {
 public:
  Printer(const Engine& engine, const Scan& scan) : engine_(engine), scan_(scan) {}

  std::string print(const Query& query) const {
    const bool groups = query.distinct || !query.group.empty() || query.kind > Query::Kind::UnionAll;
    if (groups && ++open_groupings_ > kMaxGroupings) {
      fail(ErrorKind::Limit, "The SQL nests more than {} queries that group rows or drop duplicates.", kMaxGroupings);
    }
    std::string sql;
    if (!query.with.empty()) {
      const bool recursive =
          std::ranges::any_of(query.with, [](const CommonTable& table) { return table.query->recursive; });
      sql = format("WITH {}{} ", recursive ? "RECURSIVE " : "",
                   list(query.with, ", ", [&](const CommonTable& table) { return common_table(table); }));
    }
    sql += body(query);
    if (!query.order.empty()) sql += " " + order_by(query.order);
    const std::string limit = query.limit ? " LIMIT " + row_count(*query.limit) : "";
    const std::string offset = query.offset ? " OFFSET " + row_count(*query.offset) : "";
    sql += engine_.trino() ? offset + limit : limit + offset;
    if (groups) --open_groupings_;
    return sql;
  }

 private:
  std::string row_count(const Expression& count) const {
    if (!engine_.trino()) return print(count);
    if (!count.is(Kind::Literal) || count.value.type() != DataType::Integer)
      fail(ErrorKind::Unsupported, "TOP, OFFSET and FETCH can be translated for Trino only with a plain number.");
    return to_text(count.value);
  }

  /// SQL Server stops a recursion after 100 rounds, which also ends one that runs in a circle.
  std::string common_table(const CommonTable& table) const {
    const Query& query = *table.query;
    if (!query.recursive) return format("{} AS ({})", table.label, print(query));
    const Query& step = query.operands.back();
    const auto self = std::ranges::find_if(step.from, [&](const Source& source) {
      return source.kind == Source::Kind::Common && source.name == table.label;
    });
    const std::string message = format("The query '{}' recurs more than {} times.", table.name, kMaxRecursion);
    const std::string depth = format(", CASE WHEN {0}.{1} < {2} THEN {0}.{1} + 1 ELSE {3} END", self->label, kDepth,
                                     kMaxRecursion, raised(text_literal(message), kInt, engine_));
    // PostgreSQL wants exactly the same types from both halves.
    const std::string typed = list(
        query.columns, ", ", [&](const Field& field) { return cast(identifier(field.name), field.type, engine_); });
    return format(
        "{0}({1}, {2}) AS (SELECT {3}, 0 FROM ({4}) AS a({1}) UNION ALL SELECT {3}, {2} FROM ({5}) AS a({1}, {2}))",
        table.label, names_of(query), kDepth, typed,
        union_all(std::span(query.operands).first(query.operands.size() - 1)), select(step, depth));
  }

  std::string body(const Query& query) const {
    using enum Query::Kind;
    if (query.kind == Select && !query.distinct) return select(query);
    if (query.kind == Except || query.kind == Intersect) return without_duplicates(query, sided(query));
    const std::string rows = query.kind == Select ? select(query) : union_all(query.operands);
    if (query.kind != UnionAll) return without_duplicates(query, rows);
    return format("SELECT * FROM ({}) AS {}({})", rows, Query::kResult, names_of(query));
  }

  /// The rows of all operands, each ending with the position of its operand.
  std::string sided(const Query& query) const {
    return union_all(query.operands, [&](const Query& operand) {
      return format("SELECT *, {} AS {} FROM ({}) AS r", &operand - query.operands.data(), kSide, print(operand));
    });
  }

  /// Of rows that differ only in the spelling of text, the one that is least by bytes stays.
  std::string without_duplicates(const Query& query, std::string_view rows) const {
    const bool is_sided = query.kind > Query::Kind::Union;
    const std::string filter = is_sided ? format(" FILTER (WHERE {} = 0)", kSide) : "";
    const std::string items = list(query.columns, ", ", [&](const Field& field) {
      const std::string value = field_of(Query::kResult, field).sql;
      return field.type.is(Type::Kind::Text) ? least_by_bytes(value, filter) : value;
    });
    std::string grouping = list(query.columns, ", ", [&](const Field& field) {
      return equality_key(field_of(Query::kResult, field), engine_);
    });
    if (query.kind == Query::Kind::Except) grouping += format(" HAVING max({}) = 0", kSide);
    if (query.kind == Query::Kind::Intersect)
      grouping += format(" HAVING count(DISTINCT {}) = {}", kSide, query.operands.size());
    return format("SELECT * FROM (SELECT {0} FROM ({1}) AS {2}({3}{5}) GROUP BY {4}) AS {2}({3})", items, rows,
                  Query::kResult, names_of(query), grouping, is_sided ? format(", {}", kSide) : "");
  }

  std::string least_by_bytes(std::string_view text, std::string_view filter = "") const {
    return spell(engine_, {"min({}){}", R"((min({} COLLATE "C"){} COLLATE "default"))", "min({}){}"}, text, filter);
  }

  /// As a balanced tree, because DuckDB limits the depth of a chain.
  template <typename Print>
  static std::string union_all(std::span<const Query> operands, Print print) {
    if (operands.size() == 1) return print(operands.front());
    const std::size_t half = operands.size() / 2;
    return format("({}) UNION ALL ({})", union_all(operands.first(half), print),
                  union_all(operands.subspan(half), print));
  }

  std::string union_all(std::span<const Query> operands) const {
    return union_all(operands, [&](const Query& operand) { return print(operand); });
  }

  std::string select(const Query& query, std::string_view more_items = "") const {
    std::string sql = "SELECT ";
    for (std::size_t i = 0; i < query.items.size(); ++i) {
      sql += format("{}{} AS {}", i > 0 ? ", " : "", print(query.items[i].value), identifier(query.columns[i].name));
    }
    sql += more_items;
    if (!query.from.empty()) sql += " FROM " + joined(query.from);
    if (query.where) sql += " WHERE " + print(*query.where);
    if (!query.group.empty()) sql += " GROUP BY " + equality_keys(query.group);
    if (query.having) sql += " HAVING " + print(*query.having);
    return sql;
  }

  std::string joined(const std::vector<Source>& sources) const {
    static constexpr std::array<std::string_view, 7> kJoins = {
        " CROSS JOIN ",       " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ", " CROSS JOIN LATERAL ",
        " LEFT JOIN LATERAL "};
    std::string sql;
    for (const Source& source : sources) {
      if (!sql.empty()) sql += kJoins[static_cast<std::size_t>(source.join)];
      switch (source.kind) {
        case Source::Kind::Table: sql += scan_ ? scan_(source) : source.table->scan(source.ranges); break;
        case Source::Kind::Derived: sql += format("({})", print(*source.query)); break;
        case Source::Kind::Group: sql += format("({})", joined(source.group)); break;
        case Source::Kind::Common: sql += source.name; break;
      }
      if (source.kind != Source::Kind::Group) sql += " AS " + source.label;
      if (source.on) sql += " ON " + print(*source.on);
      if (source.join == Source::Join::OuterApply) sql += " ON true";
    }
    return sql;
  }

  std::string order_by(const std::vector<Order>& keys) const {
    return "ORDER BY " + list(keys, ", ", [&](const Order& order) {
             return order_key(operand(order.key), engine_) + (order.descending ? " DESC NULLS LAST" : " NULLS FIRST");
           });
  }

  std::string over(const Window& window) const {
    std::vector<std::string> clauses;
    if (!window.partition.empty()) clauses.push_back("PARTITION BY " + equality_keys(window.partition));
    if (!window.order.empty()) clauses.push_back(order_by(window.order));
    if (!window.frame.empty()) clauses.push_back(window.frame);
    return format(" OVER ({})", join(clauses, " "));
  }

  std::string equality_keys(std::span<const Expression> values) const {
    return list(values, ", ", [&](const Expression& value) { return equality_key(operand(value), engine_); });
  }

  Operand operand(const Expression& node) const {
    Operand result{print(node), node.type, node.is(Kind::Literal) ? &node.value : nullptr};
    require_modest(result.sql);
    return result;
  }

  std::string print(const Expression& node) const {
    std::vector<Operand> operands;
    operands.reserve(node.operands.size());
    for (const Expression& child : node.operands) operands.push_back(operand(child));
    return node.kind >= Kind::Compare ? condition(node, operands) : value(node, operands);
  }

  std::string value(const Expression& node, const std::vector<Operand>& operands) const {
    switch (node.kind) {
      case Kind::Literal: return typed_literal(node.value, node.type, engine_);
      case Kind::Column: return field_of(node.qualifier.front(), {node.name}).sql;
      case Kind::Call: return call(node, operands, node.window ? over(*node.window) : "", engine_);
      case Kind::Convert: return convert(operands[0], node, engine_);
      case Kind::Arithmetic: return arithmetic(node.name.front(), operands[0], operands[1], node.type, engine_);
      case Kind::Prefix:
        if (node.type.is(Type::Kind::Bit)) return format("(NOT {})", operands[0].sql);
        if (node.name == "~" && engine_.trino()) return format("bitwise_not({})", operands[0].sql);
        return format("({} {})", node.name,
                      node.name == "-" && node.type.is(Type::Kind::Integer) ? cast(operands[0].sql, kBigInt, engine_)
                                                                            : operands[0].sql);
      case Kind::Subquery: return format("({})", print(*node.query));
      case Kind::Grouped: return least_by_bytes(operands[0].sql);
      default: return case_expression(node, operands);
    }
  }

  std::string case_expression(const Expression& node, const std::vector<Operand>& operands) const {
    const bool simple = node.is(Kind::SimpleCase);
    const std::string subject = simple ? equality_key(operands[0], engine_) + " = " : "";
    std::string sql = "CASE";
    for (std::size_t i = simple ? 1 : 0; i + 1 < operands.size(); i += 2) {
      sql += format(" WHEN {}{} THEN {}", subject, equality_key(operands[i], engine_), operands[i + 1].sql);
      require_modest(sql);
    }
    return format("{} ELSE {} END", sql, operands.back().sql);
  }

  std::string condition(const Expression& node, std::span<const Operand> operands) const {
    const bool ordered = node.is(Kind::Between) || (node.is(Kind::Compare) && node.name != "=" && node.name != "<>");
    const auto key = [&](const Operand& value) { return (ordered ? order_key : equality_key)(value, engine_); };
    switch (node.kind) {
      case Kind::Compare: return format("({} {} {})", key(operands[0]), node.name, key(operands[1]));
      case Kind::Between:
        return format("({0} >= {1} AND {0} <= {2})", key(operands[0]), key(operands[1]), key(operands[2]));
      case Kind::In:
        return format("({} IN ({}))", key(operands[0]),
                      node.query ? format("SELECT {} FROM ({}) AS r", key(field_of("r", node.query->columns.front())),
                                          print(*node.query))
                                 : list(operands.subspan(1), ", ", key));
      case Kind::Like: return like(operands, engine_);
      case Kind::IsNull: return format("({} IS NULL)", operands[0].sql);
      case Kind::Exists: return format("EXISTS ({})", print(*node.query));
      case Kind::Not: return format("(NOT {})", operands[0].sql);
      default: return format("({})", list(operands, node.is(Kind::And) ? " AND " : " OR ", key));
    }
  }

  const Engine& engine_;
  const Scan& scan_;
  mutable int open_groupings_ = 0;
};

}  // namespace

std::string print(const Query& query, const Engine& engine, const Scan& scan) {
  return Printer(engine, scan).print(query);
}

std::string identifier(std::string_view name) { return quote(name, '"', '"'); }
std::string text_literal(std::string_view text) { return quote(text, '\'', '\''); }

std::string type_name(const Type& type, const Engine& engine) {
  switch (type.kind) {
    case Type::Kind::Null: return "INTEGER";
    case Type::Kind::Binary: return engine.trino() ? "VARBINARY" : "BYTEA";
    case Type::Kind::Bit: return "BOOLEAN";
    case Type::Kind::Integer: return type == kBigInt ? "BIGINT" : type == kInt ? "INTEGER" : "SMALLINT";
    case Type::Kind::Money:
    case Type::Kind::Decimal: return format("DECIMAL({},{})", type.size, type.scale);
    case Type::Kind::Real: return "REAL";
    case Type::Kind::Float: return engine.trino() ? "DOUBLE" : "FLOAT8";
    case Type::Kind::Time: return engine.trino() ? "TIME(6)" : "TIME";
    case Type::Kind::Date: return "DATE";
    case Type::Kind::DateTime:
    case Type::Kind::DateTime2: return engine.trino() ? "TIMESTAMP(6)" : "TIMESTAMP";
    default: return engine.trino() ? "VARCHAR" : "TEXT";
  }
}

std::string cast(std::string_view sql, const Type& type, const Engine& engine) {
  return format("CAST({} AS {})", sql, type_name(type, engine));
}

/// PostgreSQL would guess the type of bare text or a bare `NULL` from its place, and a bare number would name a column
/// in `ORDER BY`.
std::string typed_literal(const Value& value, const Type& type, const Engine& engine) {
  if (value.is_null()) return cast("NULL", type, engine);
  std::string text = to_text(value);
  if (value.type() == DataType::Text) return engine.postgres() ? cast(text_literal(text), kText) : text_literal(text);
  if (value.type() == DataType::DateTime && engine.trino()) {
    std::ranges::replace(text, 'T', ' ');
    if (type.is(Type::Kind::Date)) text.erase(text.find(' '));
  }
  return cast(text_literal(text), type, engine);
}

}  // namespace ck::sql
