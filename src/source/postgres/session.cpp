#include "source/database/session.h"

#include <libpq-fe.h>

#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include "source/database/values.h"
#include "source/postgres/copy_decoder.h"
#include "source/postgres/transaction.h"

namespace ck::source {
namespace {

constexpr std::size_t kBatchRows = 8192;
constexpr std::size_t kBatchBytes = std::size_t{8} << 20;

template <auto kFree>
struct Free {
  void operator()(auto* pointer) const { kFree(pointer); }
};
using Result = std::unique_ptr<PGresult, Free<PQclear>>;

class PostgresSession final : public Session {
 public:
  PostgresSession(const Address& address, bool snapshot)
      : connection_(PQconnectdb(address.text.c_str())),
        transaction_([this](const std::string& sql) { require(PQexec(get(), sql.c_str())); }, snapshot) {
    if (PQstatus(get()) != CONNECTION_OK) fail_with_driver_words(PQerrorMessage(get()), "");
    PQsetNoticeProcessor(get(), [](void*, const char*) {}, nullptr);
    canceller_.reset(PQgetCancel(get()));
  }

  Server server() override {
    const int version = PQserverVersion(get());
    return {Target::Kind::PostgreSql, '"', ck::format("PostgreSQL {}.{}", version / 10'000, version % 10'000)};
  }

  std::vector<sql::Field> describe(const std::string& select) override {
    begin();
    const Result columns = prepare(select);
    std::vector<sql::Field> fields;
    for (int i = 0; i < PQnfields(columns.get()); ++i) {
      fields.push_back({PQfname(columns.get(), i), postgres_type(PQftype(columns.get(), i))});
    }
    end();
    return fields;
  }

  TextRows rows(const std::string& select) override {
    begin();
    const Result result = execute_one(select);
    TextRows rows(PQntuples(result.get()));
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int i = 0; i < PQnfields(result.get()); ++i) rows[row].emplace_back(PQgetvalue(result.get(), row, i));
    }
    end();
    return rows;
  }

  void change(const std::string& statement) override {
    working_ = true;
    transaction_.change(statement);
    working_ = false;
  }

  void start(const std::string& select, const std::vector<std::string>& names) override {
    begin();
    // Text that prepares as one whole statement cannot close the parenthesis of COPY. Preparing also locks the tables,
    // so their types stay as described.
    const Result columns = prepare(select);
    check(std::cmp_less_equal(names.size(), PQnfields(columns.get())), "a query has the columns that were asked for");
    std::vector<CopyDecoder::Field> fields;
    for (const std::string& name : names) fields.push_back({name, PQftype(columns.get(), fields.size())});
    decoder_.emplace(std::move(fields));
    execute_one(ck::format("COPY ({}\n) TO STDOUT (FORMAT binary)", select));
  }

  bool fetch(Batch& batch) override {
    if (!decoder_) return false;
    decoder_->reset(batch);
    for (std::size_t bytes = 0; batch.rows < kBatchRows && bytes < kBatchBytes;) {
      char* message = nullptr;
      const int length = PQgetCopyData(get(), &message, 0);
      if (length < 0) {
        finish_copy(length == -1);
        break;
      }
      const std::unique_ptr<char, Free<PQfreemem>> owner(message);
      decoder_->decode({message, static_cast<std::size_t>(length)}, batch);
      bytes += length;
    }
    for (Column& column : batch.columns) finish_column(column);
    return batch.rows > 0;
  }

  void interrupt() override {
    std::array<char, 256> ignored{};
    if (working_) PQcancel(canceller_.get(), ignored.data(), ignored.size());
  }

 private:
  PGconn* get() const { return connection_.get(); }

  Result require(PGresult* answer) const {
    Result result(answer);
    const ExecStatusType status = PQresultStatus(answer);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_OUT) return result;
    // The full message quotes SQL that the user never wrote.
    const char* primary = PQresultErrorField(answer, PG_DIAG_MESSAGE_PRIMARY);
    const char* state = PQresultErrorField(answer, PG_DIAG_SQLSTATE);
    std::string words = primary != nullptr ? primary : PQerrorMessage(get());
    for (const char part : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
      if (const char* text = PQresultErrorField(answer, part)) words += ck::format("; {}", text);
    }
    fail_with_driver_words(words, state != nullptr ? state : "");
  }

  void begin() {
    working_ = true;
    transaction_.begin();
  }

  void end() {
    transaction_.end();
    working_ = false;
  }

  /// The extended protocol takes one statement only.
  Result execute_one(const std::string& sql) const {
    return require(PQexecParams(get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
  }

  Result prepare(const std::string& select) const {
    require(PQprepare(get(), "", select.c_str(), 0, nullptr));
    return require(PQdescribePrepared(get(), ""));
  }

  /// Only the server's word that the command is complete ends the rows.
  void finish_copy(bool orderly) {
    if (!orderly) fail_with_driver_words(PQerrorMessage(get()), "");
    require(PQgetResult(get()));
    decoder_.reset();
    end();
  }

  std::unique_ptr<PGconn, Free<PQfinish>> connection_;
  std::unique_ptr<PGcancel, Free<PQfreeCancel>> canceller_;
  ReadOnlyTransaction transaction_;
  std::optional<CopyDecoder> decoder_;
  std::atomic<bool> working_ = false;
};

}  // namespace

std::unique_ptr<Session> open_postgres(const Address& address, bool snapshot) {
  return std::make_unique<PostgresSession>(address, snapshot);
}

}  // namespace ck::source
