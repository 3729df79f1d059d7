#include <optional>

#include "base/memo.h"
#include "source/changes/server_hash.h"
#include "source/connectors.h"
#include "source/database/pool.h"
#include "source/database/values.h"

namespace ck::source {
namespace {

/// All the rows of a query, from one connection. It reads one batch ahead.
class DatabaseStream final : public Stream {
 public:
  using Probe = std::function<std::optional<Fingerprint>(const Select&)>;

  /// `hash` is null if the server has none.
  DatabaseStream(Pool& pool, Select select, std::vector<std::string> names, const ServerHash* hash, Probe probe,
                 const Job& job)
      : pool_(pool),
        select_(std::move(select)),
        names_(std::move(names)),
        hash_(hash),
        probe_(std::move(probe)),
        job_(job) {}

  bool next_into(Batch& batch, Fingerprint& fingerprint) override {
    if (hash_ == nullptr) return Stream::next_into(batch, fingerprint);
    if (!next(batch)) return false;
    fingerprint += hash_->fingerprint(batch);
    return true;
  }

  std::optional<Fingerprint> probe() override { return hash_ != nullptr ? probe_(select_) : std::nullopt; }

  bool next(Batch& batch) override {
    batch.rows = 0;
    if (failure_) std::rethrow_exception(failure_);
    if (done_) return false;
    try {
      return advance(batch);
    } catch (...) {
      failure_ = std::current_exception();
      lease_.reset();
      throw;
    }
  }

 private:
  struct Ahead {
    Batch batch;
    bool filled = false;
  };

  bool advance(Batch& batch) {
    job_.cancellation.poll();
    if (!lease_) open();
    try {
      lease_->await();
    } catch (const Error& error) {
      fail_reading(error, select_.subject);
    }
    if (!ahead_->filled) {
      lease_->release();
      lease_.reset();
      ahead_.reset();
      done_ = true;
      return false;
    }
    std::swap(batch, ahead_->batch);
    lease_->begin([ahead = ahead_](Session& session) { ahead->filled = session.fetch(ahead->batch); });
    return true;
  }

  void open() {
    lease_.emplace(pool_, job_);
    job_.emit({.kind = Event::Kind::SourceQuery, .text = select_.sql});
    ahead_ = std::make_shared<Ahead>();
    lease_->begin([ahead = ahead_, sql = select_.sql, names = names_](Session& session) {
      session.start(sql, names);
      ahead->filled = session.fetch(ahead->batch);
    });
  }

  Pool& pool_;
  Select select_;
  std::vector<std::string> names_;
  const ServerHash* hash_;
  Probe probe_;
  const Job& job_;
  std::shared_ptr<Ahead> ahead_;
  std::optional<Pool::Lease> lease_;
  std::exception_ptr failure_;
  bool done_ = false;
};

class DatabaseSource final : public Source {
 public:
  DatabaseSource(Address address, const Properties& properties, std::string subject)
      : pool_(std::move(address), properties, std::move(subject)) {}

  std::vector<std::unique_ptr<Stream>> read(const Query& query, const Job& job) override {
    return run(query, print(query, job), job);
  }

  std::vector<std::unique_ptr<Stream>> read_where(const Query& query, const sql::Expression& condition,
                                                  const Job& job) override {
    return run(query, print(query, job, &condition), job);
  }

  std::vector<Heading> headings(const Query& query, const Job& job) override {
    return find_headings(query, target(job));
  }

  std::vector<DataType> describe(const Query& query, const Job& job) override {
    const Select select = print(query, job);
    std::vector<DataType> types;
    try {
      for (const sql::Field& field : fields(select.sql, job)) types.push_back(arrival_type(field.type));
      // PostgreSQL checks the right to read a table only when a query runs.
      if (server(job).kind == Target::Kind::PostgreSql)
        rows(ck::format("SELECT FROM ({}\n) q LIMIT 0", select.sql), job);
    } catch (const Error& error) {
      fail_reading(error, select.subject);
    }
    types.resize(query.select.size());
    return types;
  }

  void set_flags(const Flagging& flagging, const Job& job) override {
    ask<std::monostate>(job, [sql = plain(print_update(flagging, target(job)))](Session& session) {
      session.change(sql);
      return std::monostate();
    });
  }

  std::string identify(const Job& job) override { return server(job).product; }
  std::size_t concurrency() const override { return pool_.limit(); }

 private:
  /// Makes one call on a free connection.
  template <typename T>
  T ask(const Job& job, std::function<T(Session&)> question) {
    Pool::Lease lease(pool_, job);
    const auto answer = std::make_shared<T>();
    lease.begin([answer, question = std::move(question)](Session& session) { *answer = question(session); });
    lease.await();
    lease.release();
    return std::move(*answer);
  }

  const Session::Server& server(const Job& job) {
    return server_.get({}, [&] { return ask<Session::Server>(job, &Session::server); });
  }

  const std::vector<sql::Field>& fields(const std::string& select, const Job& job) {
    return fields_.get(select, [&] {
      return ask<std::vector<sql::Field>>(job,
                                          [sql = plain(select)](Session& session) { return session.describe(sql); });
    });
  }

  const TextRows& rows(const std::string& select, const Job& job) {
    return rows_.get(select, [&] {
      return ask<TextRows>(job, [sql = plain(select)](Session& session) { return session.rows(sql); });
    });
  }

  /// Drivers would take a NUL for the end.
  static std::string plain(const std::string& sql) {
    if (sql.contains('\0')) fail(ErrorKind::Invalid, "The SQL holds a NUL character.");
    return sql;
  }

  std::vector<std::unique_ptr<Stream>> run(const Query& query, Select select, const Job& job) {
    std::vector<std::string> names;
    for (const ColumnRef& column : query.select) names.push_back(column.column);
    std::vector<std::unique_ptr<Stream>> streams;
    const ServerHash* hash = ServerHash::of(server(job).kind);
    const auto in_server = [this, hash, columns = names.size(), &job](const Select& rows) {
      return probe(*hash, rows, columns, job);
    };
    streams.push_back(
        std::make_unique<DatabaseStream>(pool_, std::move(select), std::move(names), hash, in_server, job));
    return streams;
  }

  std::optional<Fingerprint> probe(const ServerHash& hash, const Select& select, std::size_t columns, const Job& job) {
    if (!hashes_alike(hash, job)) return std::nullopt;
    try {
      const std::vector<sql::Field>& described = fields(select.sql, job);
      check(described.size() >= columns, "a query has the columns that were asked for");
      const std::string sql = hash.probe(select, std::span(described).first(columns));
      if (sql.empty()) return std::nullopt;
      job.emit({.kind = Event::Kind::SourceQuery, .text = sql});
      return fingerprint_by(sql, job);
    } catch (const Error& error) {
      fail_reading(error, select.subject);
    }
  }

  /// A server that lacks the functions has its rows read, and so does one that fails for a cause which reading reports.
  bool hashes_alike(const ServerHash& hash, const Job& job) {
    return hashes_alike_.get({}, [&] {
      try {
        const ServerHash::Trial trial = hash.trial();
        return fingerprint_by(trial.probe, job) == trial.expected;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Source) throw;
        return false;
      }
    });
  }

  Fingerprint fingerprint_by(const std::string& probe, const Job& job) {
    const auto answer = ask<TextRows>(job, [probe](Session& session) { return session.rows(probe); });
    if (answer.size() != 1) fail(ErrorKind::Source, "The server gave {} rows for one sum.", answer.size());
    return ServerHash::fingerprint_in(answer.front());
  }

  Target target(const Job& job) {
    const Session::Server& about = server(job);
    return {.kind = about.kind,
            .quote = about.quote,
            .describe = [this, &job](const std::string& sql) { return fields(sql, job); },
            .rows = [this, &job](const std::string& sql) { return rows(sql, job); }};
  }

  Select print(const Query& query, const Job& job, const sql::Expression* condition = nullptr) {
    Select select = print_select(query, target(job), condition);
    plain(select.sql);
    return select;
  }

  Pool pool_;
  Memo<std::monostate, Session::Server> server_;
  Memo<std::string, std::vector<sql::Field>> fields_;
  Memo<std::string, TextRows> rows_;
  Memo<std::monostate, bool> hashes_alike_;
};

std::string subject_of(const Location& location) {
  if (location.name.empty()) return "the data source";
  return ck::format("the data source '{}' (ID '{}')", location.name, location.id);
}

}  // namespace

std::unique_ptr<Source> connect_database(const Location& location, const Access& access) {
  const std::string subject = subject_of(location);
  try {
    return std::make_unique<DatabaseSource>(resolve(location, access, this_machine()), location.properties, subject);
  } catch (const Error& error) {
    fail(error.kind(), "Cannot connect to {}. {} `cubekiln deploy MODEL --source URL` gives it another connection.",
         subject, error.what());
  }
}

}  // namespace ck::source
