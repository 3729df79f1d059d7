#include "source/database/session.h"

#include <malloc.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <optional>

#include "base/text.h"
#include "source/odbc/cursor.h"
#include "source/postgres/transaction.h"

namespace ck::source {
namespace {

using odbc::attribute;
using odbc::Handle;
using Kind = Target::Kind;
using Columns = std::vector<odbc::Description>;

/// Without it, each connection of PostgreSQL's driver sets the process's locale, and reads a name that the next frees.
/// It is set before any thread starts.
[[maybe_unused]] const int kEncodingSet = ::setenv("PGCLIENTENCODING", "UTF8", 0);

class Connection {
 public:
  explicit Connection(const Address& address) : handle_(SQL_HANDLE_DBC, environment_) {
    SQLSetConnectAttrW(handle_.get(), SQL_ATTR_LOGIN_TIMEOUT, attribute(address.connect_seconds), 0);
    std::u16string text = odbc::to_utf16(address.text);
    handle_.require(SQLDriverConnectW(handle_.get(), nullptr, odbc::wide(text.data()), SQL_NTS, nullptr, 0, nullptr,
                                      SQL_DRIVER_NOPROMPT));
  }
  ~Connection() {
    SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_ROLLBACK);
    SQLDisconnect(handle_.get());
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const Handle& handle() const { return handle_; }

  std::string info(SQLUSMALLINT what) const {
    std::array<char16_t, 128> text{};
    SQLSMALLINT length = 0;
    handle_.require(SQLGetInfoW(handle_.get(), what, text.data(), sizeof text - sizeof(char16_t), &length));
    return odbc::to_utf8(text.data());
  }

 private:
  Handle environment_;
  Handle handle_;
};

/// psqlODBC holds a whole result in memory unless it comes from a cursor. Its own cursors (`UseDeclareFetch`) cannot be
/// cancelled after their first rows, so on PostgreSQL this session declares one itself.
class OdbcSession final : public Session {
 public:
  OdbcSession(const Address& address, bool snapshot)
      : connection_(address), statement_(SQL_HANDLE_STMT, connection_.handle()), snapshot_(snapshot) {
    const std::string product = connection_.info(SQL_DBMS_NAME);
    const std::string quote = connection_.info(SQL_IDENTIFIER_QUOTE_CHAR);
    server_ = {product == "PostgreSQL"             ? Kind::PostgreSql
               : product == "Microsoft SQL Server" ? Kind::SqlServer
                                                   : Kind::Other,
               quote.empty() ? ' ' : quote.front(),
               ck::format("{} {} by ODBC", product, connection_.info(SQL_DBMS_VER))};
    if (server_.kind == Kind::PostgreSql) {
      postgres_.emplace([this](const std::string& sql) { execute(sql); }, snapshot);
    } else {
      set_up_transactions();
    }
  }

  Server server() override { return server_; }

  std::vector<sql::Field> describe(const std::string& select) override {
    begin();
    std::vector<sql::Field> fields;
    for (odbc::Description& column : prepare(select)) fields.push_back(std::move(column.field));
    end();
    return fields;
  }

  TextRows rows(const std::string& select) override {
    begin();
    execute(select);
    const Columns columns = result_columns();
    TextRows rows;
    if (!columns.empty()) cursor_.emplace(statement_, columns, std::vector<std::string>(columns.size()));
    for (Batch batch; cursor_ && (cursor_->fetch(batch), batch.rows > 0);) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        rows.emplace_back();
        for (const Column& column : batch.columns) rows.back().push_back(to_text(column.view().value(row)));
      }
    }
    end();
    return rows;
  }

  void change(const std::string& statement) override {
    working_ = true;
    if (postgres_) {
      postgres_->change(statement);
    } else {
      const Handle& connection = connection_.handle();
      SQLSetConnectAttrW(connection.get(), SQL_ATTR_ACCESS_MODE, attribute(SQL_MODE_READ_WRITE), 0);
      execute(statement);
      connection.require(SQLEndTran(SQL_HANDLE_DBC, connection.get(), SQL_COMMIT));
      SQLSetConnectAttrW(connection.get(), SQL_ATTR_ACCESS_MODE, attribute(SQL_MODE_READ_ONLY), 0);
    }
    working_ = false;
  }

  void start(const std::string& select, const std::vector<std::string>& names) override {
    begin();
    if (postgres_) {
      cursor_.emplace(statement_, open_postgres_cursor(select), names);
    } else {
      execute(select);
      cursor_.emplace(statement_, result_columns(), names);
    }
  }

  bool fetch(Batch& batch) override {
    cursor_->fetch(batch);
    if (batch.rows == 0 && postgres_) {
      execute(kFetch);
      cursor_->fetch(batch);
    }
    if (batch.rows > 0) return true;
    // SQL Server may report an error only after the last row.
    if (server_.kind == Kind::SqlServer) require_unless_no_data(SQLMoreResults(statement_.get()));
    cursor_.reset();
    if (postgres_) execute("CLOSE cubekiln");
    end();
    return false;
  }

  void interrupt() override {
    if (working_) SQLCancel(statement_.get());
  }

 private:
  static constexpr const char* kFetch = "FETCH 8192 FROM cubekiln";

  Columns result_columns() const { return odbc::describe_result(statement_, postgres_.has_value()); }

  Columns prepare(const std::string& select) const {
    std::u16string text = odbc::to_utf16(select);
    statement_.require(SQLPrepareW(statement_.get(), odbc::wide(text.data()), text.size()));
    return result_columns();
  }

  /// psqlODBC turns infinite dates, and those after the year 9999, into others. So dates are sent as text.
  Columns open_postgres_cursor(const std::string& select) const {
    Columns columns = prepare(select);
    std::vector<std::string> aliases;
    std::vector<std::string> items;
    for (odbc::Description& column : columns) {
      column.spelled = column.field.type.is_temporal() && !column.field.type.is(sql::Type::Kind::Time);
      aliases.push_back(ck::format("c{}", aliases.size()));
      items.push_back(aliases.back() + (column.spelled ? "::text" : ""));
    }
    execute(ck::format("DECLARE cubekiln NO SCROLL CURSOR FOR SELECT {} FROM ({}\n) q ({})", join(items, ", "), select,
                       join(aliases, ", ")));
    execute(kFetch);
    return columns;
  }

  /// ODBC has no read-only transactions, so whatever a query might change is rolled back.
  void set_up_transactions() {
    const Handle& connection = connection_.handle();
    if (server_.kind == Kind::SqlServer) {
      // A smaller limit, from the driver's own settings, would cut long text without a word.
      execute(snapshot_ ? "SET TEXTSIZE 2147483647; SET TRANSACTION ISOLATION LEVEL SNAPSHOT"
                        : "SET TEXTSIZE 2147483647");
      SQLFreeStmt(statement_.get(), SQL_CLOSE);
    } else if (snapshot_) {
      fail(ErrorKind::Unsupported,
           "Snapshot isolation is not supported for {}. Set the data source's Isolation to ReadCommitted.",
           server_.product);
    }
    SQLUSMALLINT transactions = SQL_TC_NONE;
    SQLGetInfoW(connection.get(), SQL_TXN_CAPABLE, &transactions, sizeof transactions, nullptr);
    SQLSetConnectAttrW(connection.get(), SQL_ATTR_ACCESS_MODE, attribute(SQL_MODE_READ_ONLY), 0);
    if (transactions == SQL_TC_NONE) return;
    connection.require(SQLSetConnectAttrW(connection.get(), SQL_ATTR_AUTOCOMMIT, attribute(SQL_AUTOCOMMIT_OFF), 0));
    rolls_back_ = !snapshot_;
  }

  void require_unless_no_data(SQLRETURN status) const {
    if (status != SQL_NO_DATA) statement_.require(status);
  }

  void execute(const std::string& sql) const {
    SQLFreeStmt(statement_.get(), SQL_CLOSE);
    std::u16string text = odbc::to_utf16(sql);
    require_unless_no_data(SQLExecDirectW(statement_.get(), odbc::wide(text.data()), text.size()));
  }

  void begin() {
    working_ = true;
    if (postgres_) postgres_->begin();
    SQLFreeStmt(statement_.get(), SQL_CLOSE);
  }

  void end() {
    cursor_.reset();
    SQLFreeStmt(statement_.get(), SQL_CLOSE);
    if (postgres_) postgres_->end();
    if (rolls_back_) connection_.handle().require(SQLEndTran(SQL_HANDLE_DBC, connection_.handle().get(), SQL_ROLLBACK));
    working_ = false;
  }

  Connection connection_;
  Handle statement_;
  bool snapshot_;
  bool rolls_back_ = false;
  Server server_;
  std::optional<ReadOnlyTransaction> postgres_;
  std::optional<odbc::Cursor> cursor_;
  std::atomic<bool> working_ = false;
};

}  // namespace

std::unique_ptr<Session> open_odbc(const Address& address, bool snapshot) {
  // A driver allocates each block of rows in small pieces and frees them all. By default the C library would hand that
  // memory back to the kernel every time. Any setting stops it from raising the second limit by itself.
  ::mallopt(M_TOP_PAD, 16 << 20);
  ::mallopt(M_MMAP_THRESHOLD, 16 << 20);
  return std::make_unique<OdbcSession>(address, snapshot);
}

}  // namespace ck::source
