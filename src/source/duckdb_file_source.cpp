#include <map>

#include "base/memo.h"
#include "source/connectors.h"
#include "source/duckdb_source.h"
#include "source/folder.h"
#include "source/tables.h"
#include "sql/print/printer.h"

namespace ck::source {
namespace {

using sql::identifier;

class StoredTable final : public DividedTable {
 public:
  StoredTable(std::string relation, std::vector<sql::Field> fields, std::int64_t rows, std::vector<File> origins)
      : relation_(std::move(relation)), rows_(rows), origins_(std::move(origins)) {
    columns = std::move(fields);
  }

  Part whole(std::span<const sql::Range> /*ranges*/) const override {
    return {.relation = relation_, .origins = origins_};
  }

  std::vector<Part> parts(std::span<const sql::Range> ranges) const override {
    std::vector<std::int64_t> firsts;
    for (std::int64_t row = 0; row < rows_ && ranges.empty(); row += kPartRows) firsts.push_back(row);
    std::vector<Part> result;
    for (const std::string& filter : row_filters(*this, "rowid", firsts))
      result.push_back({.relation = format("(FROM {} WHERE {})", relation_, filter), .origins = origins_});
    if (result.empty()) result.push_back(whole(ranges));
    return result;
  }

 private:
  std::string relation_;
  std::int64_t rows_;
  std::vector<File> origins_;
};

class FileSource final : public DuckDbSource {
 public:
  FileSource(const std::string& path, const Location& location, const Access& access, std::vector<File> files)
      : DuckDbSource(access, location.properties, path), path_(path), files_(std::move(files)) {
    for (const DuckDb::Row& row : database().run(
             "FROM (SELECT database_name, schema_name, table_name, estimated_size, sql NOT ILIKE '%GENERATED ALWAYS%' "
             "FROM duckdb_tables() UNION ALL "
             "SELECT database_name, schema_name, view_name, 0, false FROM duckdb_views() WHERE NOT internal) WHERE "
             "database_name = current_database()")) {
      entries_[{name_key(row[1].text()), name_key(row[2].text())}] = {
          format("{}.{}.{}", identifier(row[0].text()), identifier(row[1].text()), identifier(row[2].text())),
          row[3].integer(), row[4].boolean()};
    }
  }

 private:
  struct Entry {
    std::string relation;
    std::int64_t rows = 0;   ///< An estimate; 0 for a view.
    bool is_stored = false;  ///< Unlike a view or a generated column, which may read other files or the clock.
  };

  /// `dbo` and DuckDB's `main` stand in for each other.
  std::shared_ptr<const sql::Table> find(const Table& table, const Job& job) override {
    const std::string schema = name_key(table.schema.empty() ? "main" : table.schema);
    auto found = entries_.find({schema, name_key(table.name)});
    if (found == entries_.end() && (schema == "dbo" || schema == "main")) {
      found = entries_.find({schema == "dbo" ? "main" : "dbo", name_key(table.name)});
    }
    if (found == entries_.end()) {
      fail(ErrorKind::Source, "The table '{}{}{}' does not exist in '{}'.", table.schema,
           table.schema.empty() ? "" : ".", table.name, path_);
    }
    const Entry& entry = found->second;
    return tables_.get(entry.relation, [&] {
      return std::make_shared<StoredTable>(entry.relation, database().describe(entry.relation, job), entry.rows,
                                           entry.is_stored ? files_ : std::vector<File>());
    });
  }

  std::string path_;
  std::vector<File> files_;  ///< The database and its log, as they were before it was attached.
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  Memo<std::string, std::shared_ptr<const sql::Table>> tables_;
};

}  // namespace

std::unique_ptr<Source> connect_duckdb_file(const std::string& path, const Location& location, const Access& access) {
  return std::make_unique<FileSource>(path, location, access, std::vector{file_at(path), file_at(path + ".wal")});
}

}  // namespace ck::source
