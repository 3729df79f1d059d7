#include <fcntl.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "base/memo.h"
#include "base/text.h"
#include "source/changes/deferred.h"
#include "source/changes/mentions.h"
#include "source/changes/witness.h"
#include "source/compose.h"
#include "source/connectors.h"
#include "source/csv/table.h"
#include "source/duckdb_source.h"
#include "source/folder.h"
#include "source/parquet/table.h"
#include "sql/print/printer.h"

namespace ck::source {
namespace {

using sql::identifier;
using Declaration = std::shared_ptr<const csv::Declaration>;
using Streams = std::vector<std::unique_ptr<Stream>>;

/// How a query on CSV files is divided, before its rows are known.
constexpr std::int64_t kBytesPerShare = 4 << 20;
constexpr std::int64_t kMostShares = 16;

std::string table_key(const Table& table) {
  return name_key(table.schema.empty() ? "dbo" : table.schema) + '\0' + name_key(table.name);
}

/// Columns of one name and different types are left out.
Declaration declare(std::span<const Table> tables, bool borrowed) {
  csv::Declaration declaration{.borrowed = borrowed};
  std::set<std::string> disputed;
  for (const Table& table : tables) {
    for (const DeclaredColumn& column : table.columns) {
      if (!column.expression.empty()) continue;
      const std::string key = name_key(column.stored_name.empty() ? column.name : column.stored_name);
      if (declaration.types.emplace(key, column.type).first->second != column.type) disputed.insert(key);
    }
  }
  for (const std::string& key : disputed) declaration.types.erase(key);
  return std::make_shared<csv::Declaration>(std::move(declaration));
}

class FolderSource final : public DuckDbSource {
 public:
  FolderSource(const std::string& path, const Location& location, const Access& access)
      : DuckDbSource(access, location.properties),
        access_(access),
        folder_(path, access_),
        borrowed_(declare(location.declared_tables, true)) {
    database().set_reusable(true);
    for (const Table& table : location.declared_tables) {
      if (table.query.empty() && !table.columns.empty()) declared_[table_key(table)].push_back(table);
    }
  }

  Streams read(const Query& query, const Job& job) override {
    if (!is_plain_csv(query)) return read_by_sql(query, std::nullopt, job);
    const Table& table = query.tables.front();
    std::vector<std::string> columns;
    columns.reserve(query.select.size());
    for (const ColumnRef& reference : query.select) columns.push_back(stored_name(table, reference.column));
    const Declaration declaration = declaration_of(table);
    Streams streams;
    for (const File& file : files_of(table).files) streams.push_back(csv::read(file.path, declaration, columns, job));
    if (auto evidence = evidence_for(query, std::nullopt, query.tables)) attest(streams, *std::move(evidence));
    return streams;
  }

  Streams read_where(const Query& query, const sql::Expression& condition, const Job& job) override {
    return read_by_sql(query, condition, job);
  }

  std::vector<Heading> headings(const Query& query, const Job& job) override {
    if (!is_plain_csv(query)) return DuckDbSource::headings(query, job);
    std::vector<Heading> headings;
    for (const std::string& name : csv::find_header(files_of(query.tables.front()).files.front().path))
      headings.push_back({{name, {.kind = sql::Type::Kind::Text, .undeclared = true}}});
    return headings;
  }

  /// Of CSV files it reads the first rows, which cost no more than their headers.
  std::vector<DataType> describe(const Query& query, const Job& job) override {
    if (!is_plain_csv(query)) return DuckDbSource::describe(query, job);
    const Job unheard{Cancellation(&job.cancellation)};
    Batch batch;
    for (auto& stream : read(query, unheard)) std::exchange(stream, nullptr)->next(batch);
    std::vector<DataType> types;
    types.reserve(batch.columns.size());
    for (const Column& column : batch.columns) types.push_back(column.type);
    return types;
  }

 private:
  using Types = std::map<std::string, DataType>;

  using Condition = std::optional<sql::Expression>;
  using Tables = std::optional<std::vector<Table>>;

  /// Binding a query reads its CSV files whole, so it is put off until more than the stamp is wanted.
  Streams read_by_sql(const Query& query, const Condition& condition, const Job& job) {
    const auto open = [this, query, condition, &job] {
      return condition ? DuckDbSource::read_where(query, *condition, job) : DuckDbSource::read(query, job);
    };
    const bool is_native = query.dialect == sql::Dialect::Native;
    const Tables named = tables_in_transact(query);
    const bool has_csv = named && std::ranges::any_of(*named, [&](const Table& table) {
                           const TableFiles* found = try_files_of(table);
                           return found != nullptr && found->format == TableFiles::Format::Csv;
                         });
    Streams streams;
    if (!has_csv) {
      streams = open();
      if (!is_native || streams.front()->stamp() != kNoStamp) return streams;
    }
    auto evidence = evidence_for(query, condition, is_native ? tables_in_native(query, database(), job) : named);
    if (!evidence) return has_csv ? open() : std::move(streams);
    if (has_csv) {
      std::int64_t bytes = 0;
      for (const File& file : evidence->files) bytes += file.stamp.size;
      streams = defer(std::min(1 + bytes / kBytesPerShare, kMostShares), open);
    }
    attest(streams, *std::move(evidence));
    return streams;
  }

  /// With all files of the tables. Nothing unless they are known, and are all in the folder.
  std::optional<Evidence> evidence_for(const Query& query, const Condition& condition, const Tables& tables) {
    if (!tables) return std::nullopt;
    Evidence evidence{.since = opened_at()};
    evidence.question.add(query);
    if (condition) evidence.question.add(*condition);
    for (const Table& table : *tables) {
      const TableFiles* found = try_files_of(table);
      if (found == nullptr) return std::nullopt;
      evidence.files.append_range(found->files);
      evidence.question.add(found->files.size());
      const Declaration declaration = declaration_of(table);
      evidence.question.add(declaration->borrowed ? 1 : 0);
      for (const auto& [name, type] : declaration->types) evidence.question.add(name).add(std::to_underlying(type));
    }
    return evidence;
  }

  /// Null where `files_of` fails. Reading the table reports that, if the name does stand for one.
  const TableFiles* try_files_of(const Table& table) {
    try {
      return &files_of(table);
    } catch (const Error&) {
      return nullptr;
    }
  }

  /// Stored columns of CSV files need no SQL, and go straight to the caller.
  bool is_plain_csv(const Query& query) {
    const Table& table = query.tables.at(0);
    const auto calculated = [&](const ColumnRef& reference) { return is_calculated(table, reference.column); };
    return query.tables.size() == 1 && query.joins.empty() && table.query.empty() &&
           std::ranges::none_of(query.select, calculated) && files_of(table).format == TableFiles::Format::Csv;
  }

  const TableFiles& files_of(const Table& table) {
    const std::string path = folder_.locate(table.schema, table.name);
    if (path.empty()) folder_.fail_missing(table.schema, table.name);
    return files_.get(path, [&] { return folder_.files(path); });
  }

  Declaration declaration_of(const Table& table) const {
    if (!table.columns.empty()) return declare({&table, 1}, false);
    const auto found = declared_.find(table_key(table));
    return found == declared_.end() ? borrowed_ : declare(found->second, false);
  }

  std::shared_ptr<const sql::Table> find(const Table& table, const Job& job) override {
    const TableFiles& found = files_of(table);
    if (found.format == TableFiles::Format::Parquet) {
      return tables_.get({found.path, {}}, [&] { return parquet::table(database(), found.files, job); });
    }
    const Declaration declaration = declaration_of(table);
    return tables_.get({found.path, declaration->types},
                       [&] { return csv::table(database(), found.files, declaration, job); });
  }

  /// DuckDB's own parser lists the tables, and each gets a view when it is first named.
  void prepare_native(const std::string& sql, const Job& job) override {
    database().set_reusable(false);
    for (const Table& table : native_table_names(sql, database(), job)) {
      if (table.name.empty() || folder_.locate(table.schema, table.name).empty()) continue;
      const std::string schema = identifier(table.schema.empty() ? "main" : table.schema);
      const std::string view = schema + "." + identifier(table.name);
      const auto source = find(table, job);
      const std::scoped_lock lock(views_mutex_);
      if (views_.contains(view)) continue;
      database().run("CREATE SCHEMA IF NOT EXISTS " + schema);
      database().run(format("CREATE VIEW IF NOT EXISTS {} AS FROM {}", view, source->scan({})), job);
      views_.insert(view);
    }
  }

  Access access_;
  Folder folder_;
  Declaration borrowed_;
  std::map<std::string, std::vector<Table>> declared_;
  Memo<std::string, TableFiles> files_;
  Memo<std::pair<std::string, Types>, std::shared_ptr<const sql::Table>> tables_;
  std::mutex views_mutex_;
  std::set<std::string> views_;
};

class ParquetSource final : public DuckDbSource {
 public:
  explicit ParquetSource(const Access& access) : DuckDbSource(access, {}), access_(access) {
    database().set_reusable(true);
  }

 private:
  std::shared_ptr<const sql::Table> find(const Table& table, const Job& job) override {
    return tables_.get(table.name, [&] {
      const std::string path = allowed_path(table.name, access_);
      return parquet::table(database(), std::array{File{path, stamp_of(AT_FDCWD, path.c_str())}}, job);
    });
  }

  Access access_;
  Memo<std::string, std::shared_ptr<const sql::Table>> tables_;
};

}  // namespace

std::unique_ptr<Source> connect_parquet_files(const Access& access) {
  return std::make_unique<ParquetSource>(resolved(access));
}

std::unique_ptr<Source> connect_folder(const std::string& path, const Location& location, const Access& access) {
  return std::make_unique<FolderSource>(path, location, access);
}

}  // namespace ck::source
