#include "runner/warehouse.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "support/folder.h"
#include "support/words.h"

namespace ck::runner {
namespace {

std::string identifier(std::string_view name) { return quote(name, '"', '"'); }

/// As PostgreSQL stores a name that was not quoted.
std::string folded(std::string_view name) { return identifier(ascii_lower(name)); }

std::string postgres_type(const std::string& type) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"DOUBLE", "float8"}, {"FLOAT", "float4"}, {"TINYINT", "int2"}, {"UTINYINT", "int2"}, {"BLOB", "bytea"}};
  for (const auto& [ours, theirs] : kTypes) {
    if (type == ours) return std::string(theirs);
  }
  return type;
}

const tools::Postgres& postgres_server() {
  static const tools::Postgres server;
  return server;
}

}  // namespace

Warehouse::Warehouse(std::string folder) : folder_(std::move(folder)) {
  check(::mkdir(folder_.c_str(), S_IRWXU) == 0, "the source folder can be made");
  duck_.run("SET threads = 1; ATTACH ':memory:' AS kept; SET file_search_path = " + tools::sql_text(folder_));
}

void Warehouse::run(const std::string& sql) {
  duck_.run(sql);
  changed_ = true;
}

void Warehouse::keep(std::string_view tables) {
  std::vector<std::string> names;
  for (const tools::Word& word : tools::words_of(tables)) names.push_back(word.value);
  if (names.empty()) {
    for (const auto& row : duck_.query("SHOW TABLES")) names.push_back(row[0].text());
  }
  for (const std::string& name : names)
    duck_.run(format("CREATE OR REPLACE TABLE kept.{0} AS FROM {0}", identifier(name)));
}

tools::Rows Warehouse::judge(const std::string& sql, bool on_kept_rows) {
  if (!on_kept_rows) return duck_.query(sql);
  duck_.run("USE kept");
  try {
    tools::Rows rows = duck_.query(sql);
    duck_.run("USE memory");
    return rows;
  } catch (const Error&) {
    duck_.run("USE memory");
    throw;
  }
}

void Warehouse::write_file(const std::string& name, const std::string& text) {
  tools::write_file(folder_ + "/" + name, text);
}

void Warehouse::set_kind(std::string_view kind) {
  constexpr std::string_view kKinds[] = {"parquet", "csv", "duckdb", "postgresql", "odbc"};
  if (!std::ranges::contains(kKinds, kind)) fail(ErrorKind::Invalid, "There is no source '{}'.", kind);
  for (const auto& [table, digest] : std::exchange(published_, {})) withdraw(table);
  kind_ = kind;
  postgres_.reset();
  if (kind == "postgresql" || kind == "odbc") postgres_ = postgres_server().create_database();
  changed_ = true;
}

std::string Warehouse::url() const {
  if (postgres_) return kind_ == "odbc" ? postgres_->odbc_url() : postgres_->url();
  return kind_ == "duckdb" ? file_of("warehouse") : folder_;
}

std::optional<std::vector<std::string>> Warehouse::logged_queries() const {
  if (!postgres_) return std::nullopt;
  std::vector<std::string> queries = postgres_->statements();
  // A fingerprint's query counts too, but not the trial of the hash functions on constants.
  std::erase_if(queries, [](const std::string& sql) {
    const bool is_probe = sql.contains("hashint4extended(") && !sql.contains("FROM (SELECT true, ");
    return !is_probe && !tools::Postgres::is_read(sql);
  });
  return queries;
}

void Warehouse::publish() {
  if (!std::exchange(changed_, false)) return;
  if (kind_ == "duckdb") {
    withdraw("warehouse");
    duck_.run(format("ATTACH {} AS copy; COPY FROM DATABASE memory TO copy; DETACH copy", tools::sql_text(url())));
    published_ = {{"warehouse", ""}};
    return;
  }
  Digests present = digests();
  for (const auto& [table, digest] : published_) {
    if (!present.contains(table)) withdraw(table);
  }
  for (const auto& [table, digest] : present) {
    if (published_[table] != digest) copy(table);
  }
  published_ = std::move(present);
}

Warehouse::Digests Warehouse::digests() {
  Digests result;
  for (const auto& row : duck_.query("SHOW TABLES")) {
    const std::string query = format(
        "SELECT concat_ws(' ', count(*), sum(hash(whole_row)), (SELECT string_agg(column_name || column_type) FROM "
        "(DESCRIBE {0}))) FROM {0} whole_row",
        identifier(row[0].text()));
    result[row[0].text()] = duck_.query(query)[0][0].text();
  }
  return result;
}

std::string Warehouse::file_of(const std::string& table) const { return format("{}/{}.{}", folder_, table, kind_); }

void Warehouse::withdraw(const std::string& table) {
  if (postgres_) postgres_->run("DROP TABLE IF EXISTS " + folded(table));
  std::remove(file_of(table).c_str());
}

void Warehouse::copy(const std::string& table) {
  withdraw(table);
  // DuckDB writes CSV to a file of any name that it does not know.
  duck_.run(format("COPY {} TO {}", identifier(table), tools::sql_text(file_of(table))));
  if (postgres_) copy_to_postgres(table);
}

void Warehouse::copy_to_postgres(const std::string& table) {
  std::vector<std::string> columns;
  for (const auto& column : duck_.query("DESCRIBE " + identifier(table)))
    columns.push_back(folded(column[0].text()) + " " + postgres_type(column[1].text()));
  postgres_->run(format("CREATE TABLE {} ({})", folded(table), join(columns, ", ")));
  postgres_->load_csv(folded(table), file_of(table));
}

}  // namespace ck::runner
