#include "source/compose.h"

#include <algorithm>

#include "base/text.h"
#include "source/select.h"
#include "sql/print/printer.h"
#include "sql/transact/reader.h"

namespace ck::source {
namespace {

const DeclaredColumn* find_declared(const Table& table, const std::string& column) {
  const auto found = std::ranges::find_if(
      table.columns, [&](const DeclaredColumn& declared) { return equals_ignoring_case(declared.name, column); });
  return found == table.columns.end() ? nullptr : &*found;
}

sql::Expression read_calculation(const std::string& expression, const std::string& name) {
  try {
    return sql::transact::read_expression(expression);
  } catch (const Error& error) {
    fail(error.kind(), "{} It is in the named calculation '{}'.", error.what(), name);
  }
}

}  // namespace

std::string column_alias(std::size_t position) { return format("c{}", position); }

Outline::Outline(const Query& query) : columns(query.tables.size()) {
  const auto use = [&](const ColumnRef& reference) {
    std::vector<std::string>& names = columns.at(reference.table);
    names.push_back(reference.column);
    return ColumnRef{reference.table, column_alias(names.size() - 1)};
  };
  for (const ColumnRef& reference : query.select) select.push_back(use(reference));
  for (const Equality& equality : query.joins) joins.push_back({use(equality.left), use(equality.right)});
}

std::string stored_name(const Table& table, const std::string& column) {
  const DeclaredColumn* declared = find_declared(table, column);
  return declared != nullptr && !declared->stored_name.empty() ? declared->stored_name : column;
}

bool is_calculated(const Table& table, const std::string& column) {
  const DeclaredColumn* declared = find_declared(table, column);
  return declared != nullptr && !declared->expression.empty();
}

Origin origin_of(const Table& table, const std::string& column, std::span<const sql::Field> own) {
  // The designer of Analysis Services writes a table's calculations into the queries of its partitions.
  const bool in_query = !table.query.empty() && std::ranges::any_of(own, [&](const sql::Field& field) {
    return equals_ignoring_case(field.name, column);
  });
  if (in_query) return {.stored = column};
  if (is_calculated(table, column)) return {.expression = find_declared(table, column)->expression};
  return {.stored = stored_name(table, column)};
}

std::vector<Heading> headings_of(const sql::Source& rows) {
  std::vector<Heading> headings;
  for (const sql::Field& field : rows.table ? rows.table->columns : rows.query->columns)
    headings.push_back({field, !field.type.undeclared});
  return headings;
}

sql::Source translated_query(const Table& table, const sql::Catalog& catalog) {
  auto query = std::make_shared<sql::Query>(sql::transact::read_query(table.query));
  sql::bind(*query, catalog, table.name);
  return {.kind = sql::Source::Kind::Derived, .query = std::move(query)};
}

sql::Query select_columns(sql::Source from, const Table& table, std::span<const std::string> columns,
                          const sql::Catalog& catalog, const sql::Expression* condition) {
  sql::Query result;
  if (condition != nullptr) result.where = *condition;
  for (const std::string& name : columns) {
    const Origin origin = origin_of(table, name, from.table ? from.table->columns : from.query->columns);
    result.items.push_back(
        {origin.expression.empty() ? sql::column(table.name, origin.stored) : read_calculation(origin.expression, name),
         column_alias(result.items.size())});
  }
  if (columns.empty()) result.items.push_back({sql::literal(1, sql::kInt)});
  from.alias = table.name;
  result.from.push_back(std::move(from));
  sql::bind(result, catalog);
  return result;
}

sql::Query compose(const Query& query,
                   const std::function<sql::Query(const Table&, std::span<const std::string> columns)>& select) {
  const Outline outline(query);
  const auto column = [](const ColumnRef& reference) {
    return sql::column(std::to_string(reference.table), reference.column);
  };
  sql::Query joined;
  for (std::size_t i = 0; i < query.tables.size(); ++i) {
    try {
      auto rows = std::make_shared<sql::Query>(select(query.tables[i], outline.columns[i]));
      joined.from.push_back({.kind = sql::Source::Kind::Derived, .alias = std::to_string(i), .query = std::move(rows)});
    } catch (const Error& error) {
      fail_reading(error, subject_of(query.tables[i]));
    }
  }
  if (joined.from.size() == 1 && outline.joins.empty()) return std::move(*joined.from.front().query);
  for (const ColumnRef& reference : outline.select)
    joined.items.push_back({column(reference), column_alias(joined.items.size())});
  if (outline.select.empty()) joined.items.push_back({sql::literal(1, sql::kInt)});
  for (const Equality& equality : outline.joins) {
    if (!joined.where) joined.where = {.kind = sql::Expression::Kind::And};
    joined.where->operands.push_back({.kind = sql::Expression::Kind::Compare,
                                      .name = "=",
                                      .operands = {column(equality.left), column(equality.right)}});
  }
  sql::bind(joined, {});
  return joined;
}

std::string delivered(const sql::Field& field) {
  using enum sql::Type::Kind;
  std::string column = sql::identifier(field.name);
  switch (field.type.kind) {
    case Null:
    case Binary: return sql::cast("NULL", sql::kText);
    case Time: return "DATE '1899-12-30' + " + column;
    case Date: return sql::cast(column, sql::kDateTime);
    case Bit:
    case Integer: return column;
    default: return sql::cast(column, field.type);
  }
}

std::vector<sql::Type> types_of(std::span<const sql::Field> fields) {
  std::vector<sql::Type> types;
  for (const sql::Field& field : fields) types.push_back(field.type);
  return types;
}

std::string subject_of(const Table& table) {
  return format("the {} '{}'", table.query.empty() ? "table" : "query of", table.name);
}

std::string subject_of(const Query& query) {
  std::vector<std::string> subjects;
  subjects.reserve(query.tables.size());
  for (const Table& table : query.tables) subjects.push_back(subject_of(table));
  return join(subjects, " joined to ");
}

void fail_reading(const Error& error, std::string_view subject) {
  if (subject.empty() || error.kind() == ErrorKind::Cancelled) fail(error.kind(), "{}", error.what());
  fail(error.kind(), "{} (Reading {}.)", error.what(), subject);
}

}  // namespace ck::source
