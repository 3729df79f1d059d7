#include "refresh/policy/rows.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/wording.h"
#include "model/cube/annotations.h"
#include "model/tabular/policies.h"
#include "refresh/policy/filter.h"
#include "sql/embedding.h"

namespace ck::refresh::policy {
namespace {

using Condition = sql::Filtered::Part;

bool is_cut(const Part& part) { return part.annotations.find(assl::kRange) != nullptr; }

Origin fact_table_of(const Table& table, const star::Schema& schema) {
  const star::Table& own = schema.tables[schema.facts[table.index].table];
  return {own.source, false, {own.definition.schema, own.definition.name, own.definition.query}};
}

bool is_structured(const std::string& name, const model::Database& model) {
  const auto is_it = [&](const m::DataSource& source) { return Collation().equal(source.name, name); };
  return model.tabular && std::ranges::any_of(model.tabular->section->sources, is_it);
}

Origin query_of(const std::string& source, std::string query, const Sources& sources) {
  if (is_structured(source, sources.model)) return {{}, true, {.query = tmsl::native_query(source, query)}};
  return {sources.find(source), false, {.query = std::move(query)}};
}

std::string annotation_of(const Origin& origin, const std::string& partition, const Table& table,
                          const star::Schema& schema) {
  assl::SharedRows rows{partition};
  const auto is_same = [&](const Origin& other) { return other.source == origin.source && other.rows == origin.rows; };
  if (origin.is_m) {
    rows.expression = origin.rows.query;
  } else if (table.kind != Table::Kind::MeasureGroup || !is_same(fact_table_of(table, schema))) {
    rows.data_source = schema.sources[origin.source].id;
    rows.query = origin.rows.query;
    if (rows.query.empty()) rows.schema = origin.rows.schema;
    if (rows.query.empty()) rows.table = origin.rows.name;
  }
  return rows.write();
}

/// Whether it tests that column, and no other.
bool is_about(const Condition& condition, std::span<const std::string> column) {
  constexpr auto kKeywords =
      std::to_array<std::string_view>({"and", "or", "not", "between", "in", "is", "null", "as", "from", "n", "date",
                                       "datetime", "datetime2", "timestamp", "int", "year", "month"});
  const auto is_it = [&](const std::string& name) { return std::ranges::contains(column, ascii_lower(name)); };
  // A keyword that stands first is more likely a column of that name.
  const auto is_keyword = [&](const std::string& name) {
    return std::ranges::contains(kKeywords, ascii_lower(name)) &&
           (&name != condition.names.data() || equals_ignoring_case(name, "not"));
  };
  return std::ranges::any_of(condition.names, is_it) &&
         std::ranges::all_of(condition.names, [&](const std::string& name) { return is_it(name) || is_keyword(name); });
}

struct Guess {
  Origin origin;
  bool is_sure = false;
};

/// The query that the partitions have in common. It is sure if they differ only in conditions on the column.
std::optional<Guess> common_query(std::span<const Origin> origins, std::span<const std::string> column,
                                  const star::Schema& schema) {
  const bool is_transact = schema.sources[origins.front().source].dialect == sql::Dialect::TransactSql;
  std::vector<sql::Filtered> queries;
  for (const Origin& origin : origins) {
    if (origin.rows.query.empty() || origin.source != origins.front().source) return std::nullopt;
    auto query = sql::split_filter(origin.rows.query, is_transact ? sql::Lexis::TransactSql : sql::Lexis::PostgreSql);
    if (!query || (!queries.empty() && query->rows.key != queries.front().rows.key)) return std::nullopt;
    queries.push_back(*std::move(query));
  }
  std::vector<Condition> common = queries.front().conditions;
  for (const sql::Filtered& query : queries) {
    std::erase_if(common, [&](const Condition& one) {
      return !std::ranges::contains(query.conditions, one.key, &Condition::key);
    });
  }
  Guess guess{{origins.front().source, false, {.query = queries.front().rows.text}}, true};
  for (const Condition& condition : common)
    guess.origin.rows.query += (&condition == common.data() ? " WHERE " : " AND ") + condition.text;
  for (const sql::Filtered& query : queries) {
    for (const Condition& condition : query.conditions)
      guess.is_sure &= std::ranges::contains(common, condition.key, &Condition::key) || is_about(condition, column);
  }
  return guess;
}

/// In lower case: as the policy gives it, and as the source has it.
std::vector<std::string> spellings_of(const std::string& column, const Table& table, const model::Database& model) {
  std::vector<std::string> names{ascii_lower(column)};
  if (table.kind != Table::Kind::Tabular) return names;
  for (const tabular::ColumnId id : model.tabular->tables[table.index].columns) {
    const tabular::Column& own = model.tabular->columns[id];
    if (equals_ignoring_case(own.name, column)) names.push_back(ascii_lower(own.source_column));
  }
  return names;
}

Origin whole_of(std::span<const Origin> origins, const Table& table, const Policy& policy, const Sources& sources,
                Cost& cost) {
  const auto refuse = [&](const std::string& reason) {
    fail(ErrorKind::Invalid,
         "The policy of {} cannot tell which rows its {} are parts of: {}. Give the policy a 'query' for all rows.",
         table.describe(), count_of(origins.size(), "partition"), reason);
  };
  if (std::ranges::any_of(origins, &Origin::is_m)) refuse("they are written in M");
  const star::Schema& schema = sources.model.schema;
  std::optional<Guess> guess = common_query(origins, spellings_of(policy.column, table, sources.model), schema);
  if (!guess && table.kind == Table::Kind::MeasureGroup) guess = {fact_table_of(table, schema)};
  if (!guess) refuse("their queries differ in more than their WHERE clauses");
  if (guess->is_sure) return guess->origin;
  std::uint64_t parts = 0;
  for (const Origin& origin : origins) parts += Relation(table, origin, sources).count("", cost);
  const std::uint64_t whole = Relation(table, guess->origin, sources).count("", cost);
  if (parts != whole) {
    refuse(format("they differ in more than conditions on '{}', and read {} of the {} that they seem to share",
                  policy.column, with_commas(parts), count_of(whole, "row")));
  }
  return guess->origin;
}

Origin given_rows(const Table& table, const Policy& policy, const Sources& sources) {
  if (!policy.data_source.empty()) return query_of(policy.data_source, policy.query, sources);
  Origin like;
  if (!table.parts.empty()) {
    like = origin_of(sources.model, table.parts.back());
  } else if (table.kind == Table::Kind::MeasureGroup) {
    like = fact_table_of(table, sources.model.schema);
  } else if (sources.model.schema.sources.empty()) {
    like.is_m = true;
  } else {
    like.source = sources.find("");
  }
  return {like.source, like.is_m, {.query = policy.query}};
}

}  // namespace

std::optional<Origin> recorded_rows(const Table& table, const Sources& sources) {
  const std::string* text = table.annotations.find(assl::kRows);
  if (text == nullptr) return std::nullopt;
  const assl::SharedRows rows = assl::SharedRows::read(*text);
  const source::Table given{rows.schema, rows.table, rows.query};
  if (table.kind == Table::Kind::MeasureGroup && rows.data_source.empty()) {
    const Origin own = fact_table_of(table, sources.model.schema);
    return given == source::Table() ? own : Origin{own.source, false, given};
  }
  if (table.kind == Table::Kind::Tabular && !rows.expression.empty())
    return Origin{{}, true, {.query = rows.expression}};
  if (!rows.query.empty()) return query_of(rows.data_source, rows.query, sources);
  return rows.table.empty() ? std::nullopt : std::optional(Origin{sources.find(rows.data_source), false, given});
}

SharedRows shared_rows(const Table& table, const Policy& policy, const Sources& sources, Cost& cost) {
  const star::Schema& schema = sources.model.schema;
  const auto described = [&](const Origin& origin, const std::string& partition = "") {
    return SharedRows{origin, annotation_of(origin, partition, table, schema)};
  };
  if (!policy.query.empty()) return described(given_rows(table, policy, sources));

  std::vector<const Part*> parts;
  for (const Part& part : table.parts) {
    if (!is_cut(part) && !part.is_frozen) parts.push_back(&part);
  }
  if (parts.empty() || std::ranges::any_of(table.parts, is_cut)) {
    if (auto recorded = recorded_rows(table, sources))
      return {*std::move(recorded), *table.annotations.find(assl::kRows)};
  }
  if (parts.empty()) {
    if (table.kind == Table::Kind::MeasureGroup && std::ranges::none_of(table.parts, is_cut))
      return described(fact_table_of(table, schema));
    fail(ErrorKind::Invalid, "The policy of {} has no partition to take its rows from. Give it a 'query' for all rows.",
         table.describe());
  }
  std::vector<Origin> origins;
  for (const Part* part : parts) {
    const Origin& origin = origins.emplace_back(origin_of(sources.model, *part));
    const auto is_derived = [](const source::DeclaredColumn& one) {
      return !one.expression.empty() || !one.stored_name.empty();
    };
    if (part->is_policy_range || (origin.rows.query.empty() && origin.rows.name.empty()) ||
        std::ranges::any_of(origin.rows.columns, is_derived)) {
      fail(ErrorKind::Invalid,
           "The policy cannot take its rows from {}, which has no query that stands alone. Give the policy a 'query' "
           "for all rows.",
           part->describe());
    }
  }
  if (parts.size() == 1) return described(origins.front(), parts.front()->id);
  return described(whole_of(origins, table, policy, sources, cost));
}

}  // namespace ck::refresh::policy
