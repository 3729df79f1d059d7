#pragma once

#include "source/duckdb.h"
#include "sql/bind.h"

namespace ck::source {

/// A source whose queries DuckDB runs. Subclasses say where its tables are.
class DuckDbSource : public Source {
 public:
  std::vector<std::unique_ptr<Stream>> read(const Query& query, const Job& job) override;
  std::vector<std::unique_ptr<Stream>> read_where(const Query& query, const sql::Expression& condition,
                                                  const Job& job) override;
  std::vector<Heading> headings(const Query& query, const Job& job) override;
  std::vector<DataType> describe(const Query& query, const Job& job) override;
  Relation relation(const Query& query, const sql::Expression* condition, const Job& job) override;
  std::unique_ptr<Stream> select(std::string sql, std::size_t columns, std::string subject, const Job& job) override;

 protected:
  DuckDbSource(const Access& access, const Properties& properties, const std::string& file = "");

  /// Fails if it does not exist. Of `table`, the columns are empty where only a query names it.
  virtual std::shared_ptr<const sql::Table> find(const Table& table, const Job& job) = 0;
  /// Lets SQL that is passed on as it is find the tables that it names.
  virtual void prepare_native(const std::string& /*sql*/, const Job& /*job*/) {}

  DuckDb& database() { return database_; }
  /// Before any file was read.
  DateTime opened_at() const { return opened_at_; }

 private:
  sql::Source native_rows(const std::string& sql, const Job& job);
  sql::Catalog catalog(const Job& job);
  sql::Source rows_of(const Query& query, const Table& table, const Job& job);
  std::vector<std::unique_ptr<Stream>> run(const Query& query, const sql::Query& bound, const Job& job);
  sql::Query bind(const Query& query, const Job& job, const sql::Expression* condition = nullptr);
  sql::Query columns_of(const Query& query, const Table& table, std::span<const std::string> columns, const Job& job,
                        const sql::Expression* condition);

  DateTime opened_at_;
  DuckDb database_;
  int query_seconds_;
};

}  // namespace ck::source
