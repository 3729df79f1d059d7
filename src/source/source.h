#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/column.h"
#include "base/events.h"
#include "source/fingerprint.h"
#include "source/query.h"
#include "sql/type.h"

namespace ck::sql {
struct Expression;
}

namespace ck::source {

/// Some rows of a result, one column for each entry of `Query::select`, in the type that the source has for it.
/// Decimals stay exact, and their scale may differ between batches. Binary values arrive as null text.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;
};

/// One share of a query's rows. It holds no connection before the first `next` or after the last. The first `next` may
/// wait until another stream ends, so a thread finishes or destroys one stream before it starts another.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Refills the batch, reusing its memory. False at the end.
  virtual bool next(Batch& batch) = 0;

  /// In place of `next`, for all of its rows: also adds them to a fingerprint, in the way that `probe` would.
  virtual bool next_into(Batch& batch, Fingerprint& fingerprint);
  /// In place of reading: the fingerprint of its rows, which the source computes. Nothing if only reading tells.
  virtual std::optional<Fingerprint> probe() { return std::nullopt; }
  /// Before the first `next`, it stands for the rows to come. After the last, it stands for those that came, and is
  /// absent if what they came from may have changed meanwhile.
  virtual Stamp stamp() { return kNoStamp; }
};

/// A column of a table or query, as the source has it.
struct Heading {
  sql::Field field;
  bool comparable = false;  ///< Whether `Source::read_where` may compare it with a literal.
};

/// The one change that is ever made to a source: setting a flag in some rows of a table.
struct Flagging {
  Table table;
  std::string flag_column;
  bool flag = false;
  std::string time_column;  ///< Gets the server's present time. It may be empty.
  std::vector<std::string> key_columns;
  std::vector<std::vector<Value>> keys;  ///< Of the rows. With none, only the right to do it is tried.
};

/// The rows of a query, as SQL on which a larger statement can be built.
struct Relation {
  enum class Engine : std::uint8_t { DuckDb, PostgreSql, SqlServer, Trino, Other };

  Engine engine = Engine::Other;
  std::string sql;               ///< A `SELECT` of the columns `c0`, `c1` and so on, as the source has them.
  std::vector<sql::Type> types;  ///< Of those.
  std::string subject;           ///< What is read, for messages.
  std::string with;              ///< What SQL Server takes only before the whole statement,
  std::string hints;             ///< and only after it.
};

/// A connection to a data source. Several threads may use it at once.
class Source {
 public:
  virtual ~Source() = default;
  /// Disjoint streams that together give the query's rows, such as one per file, to be read in parallel.
  /// The source and the job outlive them. Errors name the missing table or column, or the file, line and value.
  virtual std::vector<std::unique_ptr<Stream>> read(const Query& query, const Job& job) = 0;
  /// The same for the rows of the query's one table that meet a condition. That is unbound, and made of `And`, `Or`,
  /// `Not`, and of `IsNull`, `Compare` and `In` on a column of the table and literals. Text may be taken for equal
  /// that differs in case, accents or trailing spaces.
  virtual std::vector<std::unique_ptr<Stream>> read_where(const Query& query, const sql::Expression& condition,
                                                          const Job& job) = 0;
  /// All columns of the query's one table. Those of a text file are `undeclared`.
  virtual std::vector<Heading> headings(const Query& query, const Job& job) = 0;
  /// Fails where `read` would before its first row, but reads none. The types in which the columns would arrive.
  virtual std::vector<DataType> describe(const Query& query, const Job& job) = 0;
  /// What `read_where` would read, or with no condition `read`.
  virtual Relation relation(const Query& query, const sql::Expression* condition, const Job& job) = 0;
  /// Runs a `SELECT` that is built on relations, and has so many columns. They have the types that `delivered` gives.
  virtual std::unique_ptr<Stream> select(std::string sql, std::size_t columns, std::string subject, const Job& job) = 0;
  /// Commits the change. Only PostgreSQL and SQL Server can, and not under snapshot isolation.
  virtual void set_flags(const Flagging& flagging, const Job& job);
  /// Logs in, where there is a server, and says what the source is, such as `PostgreSQL 16.4`.
  virtual std::string identify(const Job& /*job*/) { return "Files"; }
  /// How many streams are worth reading at once. 0 means one for each core.
  virtual std::size_t concurrency() const { return 0; }
};

struct Location {
  std::string url;  ///< A folder of Parquet or CSV files, a `.duckdb` file, a server's URL or a connection string.
  /// The tables that the model declares for this source. Text files are read with these types, also inside queries.
  std::vector<Table> declared_tables;
  Properties properties;
  std::string id;  ///< Of the data source; this and the name are for messages.
  std::string name;
};

struct Access {
  std::vector<std::string> allowed_folders;  ///< Files outside these are refused.
  std::string scratch_folder;                ///< For spilled sorts and converted files.
  std::vector<std::string> allowed_hosts;    ///< `Web.Contents` reaches only these, each `host` or `host:port`.
  /// If present, database servers and DSNs are reached only if they are among these, in lower case, or the hosts above.
  std::optional<std::vector<std::string>> approved_servers;
  bool all_cores = false;  ///< A statement on files may use them, as it is not one of many streams.
};

/// Sees the source as it is now. A location that cannot be used is an error that says how to redirect it. No error
/// repeats a password.
std::unique_ptr<Source> connect(const Location& location, const Access& access);

/// The absolute path that a URL or path names; empty if it is some other kind of location.
std::string local_path(const std::string& url);

}  // namespace ck::source
