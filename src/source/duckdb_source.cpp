#include "source/duckdb_source.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "source/changes/mentions.h"
#include "source/changes/row_set.h"
#include "source/changes/witness.h"
#include "source/compose.h"
#include "source/database/values.h"
#include "source/parquet/direct.h"
#include "source/parquet/table.h"
#include "sql/print/printer.h"
#include "sql/transact/reader.h"

namespace ck::source {
namespace {

using sql::identifier;

const DividedTable* divided(const sql::Source& source) { return dynamic_cast<const DividedTable*>(source.table.get()); }

/// Whether the condition only compares whole numbers and dates, of columns and literals.
bool is_plain(const sql::Expression& node) {
  using enum sql::Expression::Kind;
  if (node.is(Column) || node.is(Literal)) return node.type.is(sql::Type::Kind::Integer) || node.type.is_temporal();
  return node.kind >= Compare && !node.query && std::ranges::all_of(node.operands, is_plain);
}

/// Directly, or through derived tables.
bool reads_one_table(const sql::Query& query) {
  if (query.from.size() != 1) return false;
  const sql::Source& only = query.from.front();
  return only.kind == sql::Source::Kind::Derived ? reads_one_table(*only.query) : only.kind == sql::Source::Kind::Table;
}

bool is_plain(const sql::Query& query) {
  const auto is_column = [](const sql::Item& item) { return item.value.is(sql::Expression::Kind::Column); };
  const sql::Source& only = query.from.front();
  return query.row_wise && (!query.where || is_plain(*query.where)) && std::ranges::all_of(query.items, is_column) &&
         (!only.query || is_plain(*only.query));
}

/// The bound form of a query that means the same in DuckDB's SQL and in T-SQL: some columns of one table, within
/// limits. Only a query that we can read can be kept from opening every file of its table.
std::shared_ptr<sql::Query> read_plain_filter(const Table& table, const sql::Catalog& catalog) {
  // The two differ on `//`, on `[1]`, and on dates such as '1/2/2024'.
  if (table.query.find_first_of("/[") != std::string::npos) return nullptr;
  try {
    auto query = std::make_shared<sql::Query>(sql::transact::read_query(table.query));
    if (!reads_one_table(*query)) return nullptr;
    sql::bind(*query, catalog, table.name);
    return is_plain(*query) ? query : nullptr;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    return nullptr;  // DuckDB has the last word on it.
  }
}

std::string statement(const Query& query, const sql::Query& bound, const sql::Scan& scan) {
  std::vector<std::string> items;
  for (std::size_t i = 0; i < query.select.size(); ++i)
    items.push_back(format("{} AS {}", delivered(bound.columns[i]), identifier(query.select[i].column)));
  const std::string head = items.empty() ? "true" : (query.distinct ? "DISTINCT " : "") + join(items, ", ");
  return format("SELECT {} FROM ({})", head, sql::print(bound, {.collation = query.collation}, scan));
}

}  // namespace

DuckDbSource::DuckDbSource(const Access& access, const Properties& properties, const std::string& file)
    : opened_at_(now_utc()), database_(access, file), query_seconds_(properties.query_seconds) {}

sql::Source DuckDbSource::native_rows(const std::string& sql, const Job& job) {
  // Such SQL can call functions that change the database.
  database_.set_reusable(false);
  const std::string relation = single_select(sql);
  return {.table = std::make_shared<sql::FixedTable>(relation, database_.describe(relation, job))};
}

sql::Catalog DuckDbSource::catalog(const Job& job) {
  return [this, &job](const std::string& schema, const std::string& name) { return find({schema, name}, job); };
}

sql::Source DuckDbSource::rows_of(const Query& query, const Table& table, const Job& job) {
  if (table.query.empty()) return {.table = find(table, job)};
  if (query.dialect != sql::Dialect::Native) return translated_query(table, catalog(job));
  if (auto filter = read_plain_filter(table, catalog(job)))
    return {.kind = sql::Source::Kind::Derived, .query = std::move(filter)};
  prepare_native(table.query, job);
  return native_rows(table.query, job);
}

/// A bound query for some columns of one table, named calculations among them.
sql::Query DuckDbSource::columns_of(const Query& query, const Table& table, std::span<const std::string> columns,
                                    const Job& job, const sql::Expression* condition) {
  const bool native = query.dialect == sql::Dialect::Native;
  sql::Source from = rows_of(query, table, job);
  if (!native) return select_columns(std::move(from), table, columns, catalog(job), condition);

  // DuckDB computes the calculations, as further columns of the table.
  std::vector<std::string> names;
  std::string calculations;
  for (const std::string& column : columns) {
    const Origin origin = origin_of(table, column, from.table ? from.table->columns : from.query->columns);
    names.push_back(origin.expression.empty() ? origin.stored : format("({})", column_alias(names.size())));
    if (!origin.expression.empty())
      calculations += format(", ({}\n) AS {}", origin.expression, identifier(names.back()));
  }
  if (!calculations.empty()) {
    prepare_native("SELECT 1" + calculations, job);
    const std::string rows =
        from.query ? format("({})", sql::print(*from.query, {.collation = query.collation})) : from.table->scan({});
    from = native_rows(format("SELECT *{} FROM {} AS {}", calculations, rows, identifier(table.name)), job);
  }
  return select_columns(std::move(from), {.name = table.name}, names, catalog(job), condition);
}

sql::Query DuckDbSource::bind(const Query& query, const Job& job, const sql::Expression* condition) {
  return compose(query, [&](const Table& table, std::span<const std::string> columns) {
    return columns_of(query, table, columns, job, condition);
  });
}

std::vector<DataType> DuckDbSource::describe(const Query& query, const Job& job) {
  const sql::Query bound = bind(query, job);
  std::vector<DataType> types;
  try {
    for (const sql::Field& field : database_.describe(format("({})", statement(query, bound, {})), job))
      types.push_back(arrival_type(field.type));
  } catch (const Error& error) {
    fail_reading(error, subject_of(query));
  }
  types.resize(query.select.size());
  return types;
}

std::vector<std::unique_ptr<Stream>> DuckDbSource::read(const Query& query, const Job& job) {
  return run(query, bind(query, job), job);
}

std::vector<std::unique_ptr<Stream>> DuckDbSource::read_where(const Query& query, const sql::Expression& condition,
                                                              const Job& job) {
  return run(query, bind(query, job, &condition), job);
}

Relation DuckDbSource::relation(const Query& query, const sql::Expression* condition, const Job& job) {
  const sql::Query bound = bind(query, job, condition);
  return {Relation::Engine::DuckDb, sql::print(bound, {.collation = query.collation}), types_of(bound.columns),
          subject_of(query)};
}

std::unique_ptr<Stream> DuckDbSource::select(std::string sql, std::size_t columns, std::string subject,
                                             const Job& job) {
  return database_.stream(std::move(sql), {columns, query_seconds_, std::move(subject)}, job);
}

std::vector<Heading> DuckDbSource::headings(const Query& query, const Job& job) {
  try {
    return headings_of(rows_of(query, query.tables.at(0), job));
  } catch (const Error& error) {
    fail_reading(error, subject_of(query));
  }
}

std::vector<std::unique_ptr<Stream>> DuckDbSource::run(const Query& query, const sql::Query& bound, const Job& job) {
  const std::string subject = subject_of(query);

  std::vector<std::unique_ptr<Stream>> streams;
  Evidence evidence{.since = opened_at_};
  // Of DuckDB's own SQL, all but a plain filter becomes a table without origins.
  bool has_stamp = query.dialect == sql::Dialect::Native || tables_in_transact(query);
  const auto relation_of = [&](const Part& part) {
    has_stamp = has_stamp && !part.origins.empty();
    evidence.files.append_range(part.origins);
    return part.relation;
  };
  const auto plain = query.distinct ? nullptr : parquet::Selection::of(bound, query.select.size());
  // `scan` may add to the part's files.
  const auto add_stream = [&](Part& part, const sql::Scan& scan) {
    std::string sql = statement(query, bound, scan);
    evidence.question.add(sql);
    auto stream = database_.stream(sql, {query.select.size(), query_seconds_, subject}, job);
    if (plain && part.is_as_stored)
      stream = parquet::read_directly(plain, part, std::move(sql), std::move(stream), job);
    streams.push_back(parquet::watch_files(std::move(stream), std::move(part), subject));
  };
  try {
    const sql::Source* only = sql::divisible_table(bound);
    if (const DividedTable* table = only != nullptr ? divided(*only) : nullptr) {
      for (Part& part : table->parts(only->ranges))
        add_stream(part, [&](const sql::Source&) { return relation_of(part); });
    } else {
      Part all;
      add_stream(all, [&](const sql::Source& source) {
        const DividedTable* own = divided(source);
        const Part part = own != nullptr ? own->whole(source.ranges) : Part{source.table->scan(source.ranges)};
        all.files.append_range(part.files);
        return relation_of(part);
      });
    }
  } catch (const Error& error) {
    fail_reading(error, subject);
  }
  if (query.distinct) fingerprint_as_set(streams);
  if (has_stamp) attest(streams, std::move(evidence));
  return streams;
}

}  // namespace ck::source
