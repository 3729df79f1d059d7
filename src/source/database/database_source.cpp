#include <optional>

#include "base/memo.h"
#include "source/changes/row_versions.h"
#include "source/changes/server_hash.h"
#include "source/changes/tally.h"
#include "source/changes/witness.h"
#include "source/connectors.h"
#include "source/database/pool.h"
#include "source/database/values.h"
#include "sql/tree.h"

namespace ck::source {
namespace {

/// All the rows of a query, from one connection. It reads one batch ahead.
class DatabaseStream final : public Stream {
 public:
  /// What the server can tell of the rows without sending them.
  struct Probes {
    const ServerHash* hash = nullptr;  ///< Null if it can tell nothing.
    std::function<Stamp()> stamp;
    std::function<std::optional<Tally>()> tally;
  };

  DatabaseStream(Pool& pool, Select select, std::vector<std::string> names, Probes probes, const Job& job)
      : pool_(pool), select_(std::move(select)), names_(std::move(names)), probes_(std::move(probes)), job_(job) {}

  bool next_into(Batch& batch, Fingerprint& fingerprint) override {
    if (probes_.hash == nullptr) return Stream::next_into(batch, fingerprint);
    if (!next(batch)) return false;
    fingerprint += probes_.hash->fingerprint(batch);
    return true;
  }

  std::optional<Fingerprint> probe() override {
    const std::optional<Tally> tally = probes_.hash != nullptr ? probes_.tally() : std::nullopt;
    stamp_ = tally ? tally->stamp : kNoStamp;
    return tally ? std::optional(tally->fingerprint) : std::nullopt;
  }

  /// It takes a query. After a probe it is the one of the same rows, and rows that were sent have none.
  Stamp stamp() override {
    if (!stamp_) stamp_ = probes_.hash != nullptr ? probes_.stamp() : kNoStamp;
    return *stamp_;
  }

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
    stamp_ = kNoStamp;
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
  Probes probes_;
  std::optional<Stamp> stamp_;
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
    return run(query, nullptr, job);
  }

  std::vector<std::unique_ptr<Stream>> read_where(const Query& query, const sql::Expression& condition,
                                                  const Job& job) override {
    return run(query, &condition, job);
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

  Relation relation(const Query& query, const sql::Expression* condition, const Job& job) override {
    return print_relation(query, target(job), condition);
  }

  std::unique_ptr<Stream> select(std::string sql, std::size_t columns, std::string subject, const Job& job) override {
    std::vector<std::string> names;
    while (names.size() < columns) names.push_back(ck::format("number {}", names.size() + 1));
    return std::make_unique<DatabaseStream>(pool_, Select{plain(sql), std::move(subject)}, std::move(names),
                                            DatabaseStream::Probes(), job);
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

  /// What a stream reads.
  struct Asked {
    Query query;
    std::optional<sql::Expression> condition;
    Select select;
  };

  std::vector<std::unique_ptr<Stream>> run(const Query& query, const sql::Expression* condition, const Job& job) {
    const auto asked = std::make_shared<Asked>(query, std::nullopt, print(query, job, condition));
    if (condition != nullptr) asked->condition = *condition;
    std::vector<std::string> names;
    for (const ColumnRef& column : query.select) names.push_back(column.column);
    const ServerHash* hash = ServerHash::of(server(job).kind);
    DatabaseStream::Probes probes{hash, [this, hash, asked, &job] { return stamp(*hash, *asked, job); },
                                  [this, hash, asked, &job] { return tally(*hash, *asked, job); }};
    std::vector<std::unique_ptr<Stream>> streams;
    streams.push_back(std::make_unique<DatabaseStream>(pool_, asked->select, std::move(names), std::move(probes), job));
    return streams;
  }

  Stamp stamp(const ServerHash& hash, const Asked& asked, const Job& job) {
    if (!hashes_alike(hash, job)) return kNoStamp;
    const auto found = with_versions(asked, job, [](const Select& rows, const std::string& versions) {
      return ck::format("SELECT count(*){} FROM ({}) q", versions, rows.sql);
    });
    return found ? found->first : kNoStamp;
  }

  /// One statement gives both the fingerprint and the stamp, so they are of the same rows.
  std::optional<Tally> tally(const ServerHash& hash, const Asked& asked, const Job& job) {
    if (!hashes_alike(hash, job)) return std::nullopt;
    try {
      const std::vector<sql::Field>& described = fields(asked.select.sql, job);
      check(described.size() >= asked.query.select.size(), "a query has the columns that were asked for");
      const auto columns = std::span(described).first(asked.query.select.size());
      const auto both = with_versions(asked, job, [&](const Select& rows, const std::string& versions) {
        return hash.probe(rows, columns, versions);
      });
      if (both) return Tally{ServerHash::fingerprint_in(both->second), both->first};
      const std::string sql = hash.probe(asked.select, columns);
      if (sql.empty()) return std::nullopt;
      job.emit({.kind = Event::Kind::SourceQuery, .text = sql});
      return Tally{ServerHash::fingerprint_in(sums(sql, job))};
    } catch (const Error& error) {
      fail_reading(error, asked.select.subject);
    }
  }

  /// Runs a statement that begins with the count of the rows, and ends with the item for their versions that it is
  /// given. Returns the stamp and its row. Nothing if there are no versions, which an extension may tell by an error.
  std::optional<std::pair<Stamp, std::vector<std::string>>> with_versions(
      const Asked& asked, const Job& job,
      const std::function<std::string(const Select& rows, const std::string& versions)>& statement) {
    try {
      const auto versioned = print_versioned(asked.query, target(job), asked.condition ? &*asked.condition : nullptr);
      if (!versioned) return std::nullopt;
      const std::string sql = statement(versioned->select, ck::format(R"(, COALESCE(sum("{}"), 0))", kVersionColumn));
      job.emit({.kind = Event::Kind::SourceQuery, .text = sql});
      std::vector<std::string> row = sums(sql, job);
      const Stamp found =
          Digest().add(asked.select.sql).add(versioned->catalog).add(row.front()).add(row.back()).stamp();
      return std::pair(found, std::move(row));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Source) throw;
      return std::nullopt;
    }
  }

  /// A server that lacks the functions has its rows read, and so does one that fails for a cause which reading reports.
  bool hashes_alike(const ServerHash& hash, const Job& job) {
    return hashes_alike_.get({}, [&] {
      try {
        const ServerHash::Trial trial = hash.trial();
        return ServerHash::fingerprint_in(sums(trial.probe, job)) == trial.expected;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Source) throw;
        return false;
      }
    });
  }

  std::vector<std::string> sums(const std::string& probe, const Job& job) {
    const auto answer = ask<TextRows>(job, [probe](Session& session) { return session.rows(probe); });
    if (answer.size() != 1) fail(ErrorKind::Source, "The server gave {} rows for one sum.", answer.size());
    return answer.front();
  }

  Target target(const Job& job) {
    const Session::Server& about = server(job);
    return {.kind = about.kind,
            .quote = about.quote,
            .schema = about.schema,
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
