#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/duck.h"
#include "support/postgres.h"

namespace ck::runner {

/// A script's source. Its rows live in DuckDB, which also judges answers, and are copied to where the server reads.
class Warehouse {
 public:
  /// Makes the folder.
  explicit Warehouse(std::string folder);

  tools::Duck& duck() { return duck_; }
  /// The server's copy, if the source is PostgreSQL.
  tools::Postgres::Database& postgres() { return postgres_.value(); }
  void run(const std::string& sql);
  /// Copies the tables that are named, or else all, into the database `kept`.
  void keep(std::string_view tables);
  tools::Rows judge(const std::string& sql, bool on_kept_rows);

  const std::string& folder() const { return folder_; }
  void write_file(const std::string& name, const std::string& text);
  void set_kind(std::string_view kind);
  std::string url() const;
  /// Brings the server's copy up to date. Tables that have not changed are left alone.
  void publish();
  /// The queries whose rows were fetched so far, by the source's own log. Files have none.
  std::optional<std::vector<std::string>> logged_queries() const;

 private:
  using Digests = std::map<std::string, std::string>;

  Digests digests();
  std::string file_of(const std::string& table) const;
  void withdraw(const std::string& table);
  void copy(const std::string& table);
  void copy_to_postgres(const std::string& table);

  std::string folder_;
  tools::Duck duck_;
  std::string kind_ = "parquet";
  std::optional<tools::Postgres::Database> postgres_;
  bool changed_ = false;
  Digests published_;
};

}  // namespace ck::runner
