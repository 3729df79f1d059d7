#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/folder.h"
#include "support/programs.h"
#include "support/table.h"

struct pg_conn;

namespace ck::tools {

/// A real PostgreSQL server on a free loopback port, with its files in a temporary folder. Both end with this object,
/// or with the process if that is killed. Starting takes about a second, so tests share one and each make a database.
/// Its text is UTF-8 and sorts by bytes.
class Postgres {
 public:
  /// The login in the URLs. It may read everything and change nothing.
  static constexpr std::string_view kReader = "reader";

  /// Whether the statement fetches a query's rows by `COPY` or by a cursor.
  static bool is_read(const std::string& sql) { return sql.starts_with("COPY (") || sql.contains(" CURSOR FOR "); }

  Postgres();
  ~Postgres();
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;

  /// One database, and a superuser's session in it for one thread at a time. The session is opened anew if the server
  /// has restarted. PostgreSQL's errors are thrown with its own message.
  class Database {
   public:
    const std::string& name() const { return name_; }
    /// `postgresql://reader:PASSWORD@127.0.0.1:PORT/NAME`
    std::string url() const;
    /// The same login through psqlODBC: `odbc:Driver=...;Server=...`
    std::string odbc_url() const;

    /// Runs one or more statements.
    void run(const std::string& sql) { query(sql); }
    /// The rows of the last statement. Every value is text or null.
    Rows query(const std::string& sql);
    /// Appends the rows of a CSV file with a header to `table`, which is SQL and may be followed by a list of columns.
    /// An empty field is null, and `""` is empty text.
    void load_csv(const std::string& table, const std::string& path);

    /// Every statement that the reader has sent to this database so far, in order.
    std::vector<std::string> statements() const;
    /// Of those, the reads.
    std::vector<std::string> reads() const;

   private:
    friend class Postgres;
    Database(const Postgres& server, std::string name) : server_(&server), name_(std::move(name)) {}
    pg_conn* session();

    const Postgres* server_;
    std::string name_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> session_{nullptr, nullptr};
    int generation_ = 0;
  };

  /// A new, empty database with a name of its own.
  Database create_database() const;
  /// Another session in an existing database.
  Database open(const std::string& name) const { return {*this, name}; }

  int port() const { return port_; }
  const std::string& reader_password() const { return reader_password_; }

  /// Ends the server at once, as a crash would, dropping its connections.
  void stop();
  /// Starts it again, with the same port and data.
  void start();
  /// Restarts it so that it accepts the reader only over TLS. Returns the path of its self-signed certificate, which is
  /// for the address 127.0.0.1.
  std::string require_tls();

 private:
  bool try_start();
  std::string log() const;

  TemporaryFolder folder_;
  std::string owner_password_;
  std::string reader_password_;
  int port_ = 0;
  int generation_ = 0;  ///< How many times it has started.
  std::optional<KeptProgram> server_;
};

}  // namespace ck::tools
