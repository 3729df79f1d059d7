#include "bench/pull.h"

#include <libpq-fe.h>
#include <sql.h>
#include <sqlext.h>

#include <bit>
#include <memory>
#include <vector>

#include "base/error.h"

namespace ck::bench {
namespace {

constexpr SQLULEN kBlockRows = 8192;

class Handle {
 public:
  Handle(SQLSMALLINT type, SQLHANDLE parent) : type_(type) { expect(SQLAllocHandle(type, parent, &handle_)); }
  ~Handle() {
    if (type_ == SQL_HANDLE_DBC) SQLDisconnect(handle_);
    SQLFreeHandle(type_, handle_);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  SQLHANDLE get() const { return handle_; }
  void expect(SQLRETURN status) const {
    if (SQL_SUCCEEDED(status)) return;
    SQLCHAR state[6] = {}, message[SQL_MAX_MESSAGE_LENGTH] = {};
    SQLGetDiagRec(type_, handle_, 1, state, nullptr, message, sizeof message, nullptr);
    fail(ErrorKind::Source, "ODBC: {}", reinterpret_cast<const char*>(message));
  }

 private:
  SQLSMALLINT type_;
  SQLHANDLE handle_ = nullptr;
};

SQLCHAR* characters(std::string& text) { return reinterpret_cast<SQLCHAR*>(text.data()); }
/// ODBC passes numbers in place of pointers.
SQLPOINTER attribute(SQLULEN value) { return std::bit_cast<SQLPOINTER>(value); }

}  // namespace

std::uint64_t pull_by_copy(const std::string& url, const std::string& sql) {
  const std::unique_ptr<PGconn, void (*)(PGconn*)> connection(PQconnectdb(url.c_str()), PQfinish);
  using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;
  const auto expect = [&](const Result& result, ExecStatusType status) {
    if (PQresultStatus(result.get()) != status)
      fail(ErrorKind::Source, "PostgreSQL: {}", PQerrorMessage(connection.get()));
  };
  const std::string copy = ck::format("COPY ({}) TO STDOUT (FORMAT binary)", sql);
  PGconn* const session = connection.get();
  expect({PQexec(session, copy.c_str()), PQclear}, PGRES_COPY_OUT);
  for (char* row = nullptr; PQgetCopyData(session, &row, 0) > 0;) PQfreemem(row);
  const Result end(PQgetResult(session), PQclear);
  expect(end, PGRES_COMMAND_OK);
  return std::stoull(PQcmdTuples(end.get()));
}

std::uint64_t pull_by_odbc(const std::string& url, const std::string& sql) {
  const Handle environment(SQL_HANDLE_ENV, nullptr);
  environment.expect(SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, attribute(SQL_OV_ODBC3), 0));
  const Handle connection(SQL_HANDLE_DBC, environment.get());
  // Without a cursor, the driver would hold the whole result in memory.
  std::string login = ck::format("UseDeclareFetch=1;Fetch={};{}", kBlockRows, url.substr(url.find(':') + 1));
  connection.expect(SQLDriverConnect(connection.get(), nullptr, characters(login), SQL_NTS, nullptr, 0, nullptr,
                                     SQL_DRIVER_NOPROMPT));

  const Handle statement(SQL_HANDLE_STMT, connection.get());
  SQLULEN fetched = 0;
  statement.expect(SQLSetStmtAttr(statement.get(), SQL_ATTR_ROW_ARRAY_SIZE, attribute(kBlockRows), 0));
  statement.expect(SQLSetStmtAttr(statement.get(), SQL_ATTR_ROWS_FETCHED_PTR, &fetched, 0));
  std::string text = sql;
  statement.expect(SQLExecDirect(statement.get(), characters(text), SQL_NTS));

  constexpr SQLLEN kWidth = 32;
  SQLSMALLINT columns = 0;
  statement.expect(SQLNumResultCols(statement.get(), &columns));
  std::vector<char> values(columns * kBlockRows * kWidth);
  std::vector<SQLLEN> lengths(columns * kBlockRows);
  for (SQLSMALLINT column = 0; column < columns; ++column) {
    SQLLEN type = 0;
    statement.expect(SQLColAttribute(statement.get(), column + 1, SQL_DESC_CONCISE_TYPE, nullptr, 0, nullptr, &type));
    const SQLSMALLINT target = type == SQL_INTEGER ? SQL_C_SLONG : type == SQL_BIGINT ? SQL_C_SBIGINT : SQL_C_CHAR;
    statement.expect(SQLBindCol(statement.get(), column + 1, target, &values[column * kBlockRows * kWidth], kWidth,
                                &lengths[column * kBlockRows]));
  }
  std::uint64_t rows = 0;
  for (SQLRETURN status = 0; (status = SQLFetch(statement.get())) != SQL_NO_DATA; rows += fetched)
    statement.expect(status);
  return rows;
}

}  // namespace ck::bench
