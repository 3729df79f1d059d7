#include "source/changes/mentions.h"

#include <algorithm>

#include "base/text.h"
#include "source/compose.h"
#include "sql/functions.h"
#include "sql/print/printer.h"
#include "sql/transact/reader.h"

namespace ck::source {
namespace {

/// DuckDB's catalog cannot stand in for this list: it calls `age` and `current_localtimestamp` consistent.
constexpr std::string_view kRepeatableFunctions =
    " abs avg ceil ceiling concat concat_ws contains count count_star date_add date_diff date_part date_sub date_trunc"
    " datediff datepart day dayname dayofweek dayofyear dense_rank ends_with floor format generate_series greatest hour"
    " last_day least left len length lower lpad ltrim make_date make_timestamp max md5 min minute month monthname "
    "nullif"
    " position printf quarter range rank regexp_extract regexp_matches regexp_replace replace right round rpad rtrim"
    " second sign split_part starts_with strftime strpos strptime substr substring sum to_days to_months to_years trim"
    " trunc unnest upper week year ";

/// The expressions of the named calculations that the query uses.
std::vector<std::string> calculations_of(const Query& query) {
  const Outline outline(query);
  std::vector<std::string> expressions;
  for (std::size_t t = 0; t < query.tables.size(); ++t) {
    for (const std::string& column : outline.columns[t]) {
      if (is_calculated(query.tables[t], column))
        expressions.push_back(origin_of(query.tables[t], column, {}).expression);
    }
  }
  return expressions;
}

std::vector<Table> stored_tables(const Query& query) {
  std::vector<Table> tables = query.tables;
  std::erase_if(tables, [](const Table& table) { return !table.query.empty(); });
  return tables;
}

class TransactWalk {
 public:
  void visit(const sql::Query& query) {
    const std::size_t outer = common_.size();
    for (const sql::CommonTable& table : query.with) {
      visit(*table.query);
      common_.push_back(table.name);
    }
    for (const sql::Query& operand : query.operands) visit(operand);
    for (const sql::Item& item : query.items) visit(item.value);
    for (const sql::Source& source : query.from) visit(source);
    for (const sql::Expression& key : query.group) visit(key);
    for (const sql::Order& order : query.order) visit(order.key);
    for (const auto* clause : {&query.where, &query.having, &query.limit, &query.offset}) {
      if (*clause) visit(**clause);
    }
    common_.resize(outer);
  }

  void visit(const sql::Expression& node) {
    if (node.function != nullptr && node.function->constant != nullptr) asks_time = true;
    for (const sql::Expression& operand : node.operands) visit(operand);
    if (node.query) visit(*node.query);
    if (!node.window) return;
    for (const sql::Expression& key : node.window->partition) visit(key);
    for (const sql::Order& order : node.window->order) visit(order.key);
  }

  std::vector<Table> tables;
  bool asks_time = false;

 private:
  void visit(const sql::Source& source) {
    const auto is_named = [&](const std::string& name) { return equals_ignoring_case(name, source.name); };
    const bool is_common = source.schema.empty() && std::ranges::any_of(common_, is_named);
    if (source.kind == sql::Source::Kind::Table && !is_common) tables.push_back({source.schema, source.name});
    if (source.query) visit(*source.query);
    for (const sql::Source& member : source.group) visit(member);
    if (source.on) visit(*source.on);
  }

  std::vector<std::string> common_;  ///< The names of `WITH` clauses that are in scope.
};

/// Selects from `tree`, which is the statement as DuckDB's parser sees it.
std::vector<DuckDb::Row> select_from_tree(std::string_view items, const std::string& sql, DuckDb& database,
                                          const Job& job) {
  return database.run(format("SELECT {} FROM (SELECT json_serialize_sql({}) AS tree)", items, sql::text_literal(sql)),
                      job);
}

bool is_repeatable(const std::string& sql, DuckDb& database, const Job& job) {
  // `current_date` and its like are parsed as columns. The `+` gives a row to a statement that calls nothing.
  constexpr std::string_view kItems =
      R"(unnest(list_append(tree ->> '$..function_name', '+')), )"
      R"sql(regexp_matches(tree, '(?i)"error":true|"sample":\{|"SHOW_REF"|"catalog_name":"[^"]|\["(current_|localtime)'))sql";
  const auto is_steady = [](const DuckDb::Row& row) {
    const std::string name = ascii_lower(to_text(row[0]));
    const bool is_operator = name.find_first_not_of("+-*/%|&^~!<>=") == std::string::npos;
    return !row[1].boolean() && (is_operator || kRepeatableFunctions.contains(format(" {} ", name)));
  };
  return std::ranges::all_of(select_from_tree(kItems, sql, database, job), is_steady);
}

}  // namespace

std::optional<std::vector<Table>> tables_in_transact(const Query& query) {
  TransactWalk walk;
  walk.tables = stored_tables(query);
  try {
    for (const Table& table : query.tables) {
      if (!table.query.empty()) walk.visit(sql::transact::read_query(table.query));
    }
    for (const std::string& text : calculations_of(query)) walk.visit(sql::transact::read_expression(text));
  } catch (const Error&) {
    return std::nullopt;
  }
  return walk.asks_time ? std::nullopt : std::optional(std::move(walk.tables));
}

std::optional<std::vector<Table>> tables_in_native(const Query& query, DuckDb& database, const Job& job) {
  std::vector<std::string> statements;
  for (const Table& table : query.tables) {
    if (!table.query.empty()) statements.push_back(table.query);
  }
  for (const std::string& text : calculations_of(query)) statements.push_back(format("SELECT ({}\n)", text));
  std::vector<Table> tables = stored_tables(query);
  for (const std::string& sql : statements) {
    if (!is_repeatable(sql, database, job)) return std::nullopt;
    tables.append_range(native_table_names(sql, database, job));
  }
  return tables;
}

std::vector<Table> native_table_names(const std::string& sql, DuckDb& database, const Job& job) {
  std::vector<Table> tables;
  for (const DuckDb::Row& row :
       select_from_tree("unnest(tree ->> '$..schema_name'), unnest(tree ->> '$..table_name')", sql, database, job))
    tables.push_back({to_text(row[0]), to_text(row[1])});
  return tables;
}

}  // namespace ck::source
