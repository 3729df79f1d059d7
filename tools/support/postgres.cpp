#include "support/postgres.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <random>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"

namespace ck::tools {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr uid_t kNobody = 65534;

constexpr const char* kSettings = R"(
  listen_addresses = '127.0.0.1'
  unix_socket_directories = ''
  dynamic_shared_memory_type = mmap
  fsync = off
  full_page_writes = off
  wal_level = minimal
  max_wal_senders = 0
  max_wal_size = 4GB
  timezone = 'UTC'
  log_line_prefix = '%u %d '
)";

std::string random_password() {
  std::random_device random;
  return ck::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

/// PostgreSQL refuses to run as root, so root runs it as `nobody`. That user keeps one of root's rights, to pass file
/// permissions, since the programs may lie in root's private home folder.
std::vector<std::string> unprivileged(std::vector<std::string> command) {
  if (::geteuid() == 0) {
    command.insert(command.begin(),
                   {"setpriv", ck::format("--reuid={}", kNobody), ck::format("--regid={}", kNobody), "--clear-groups",
                    "--inh-caps=+dac_override", "--ambient-caps=+dac_override", "--securebits=+no_setuid_fixup"});
  }
  return command;
}

Result checked(PGconn* session, PGresult* result) {
  Result owned(result, PQclear);
  if (PQresultStatus(result) == PGRES_FATAL_ERROR) fail(ErrorKind::Source, "{}", PQerrorMessage(session));
  return owned;
}

}  // namespace

Postgres::Postgres() : owner_password_(random_password()), reader_password_(random_password()) {
  const std::string& folder = folder_.path();
  write_file(folder + "/password", owner_password_);
  run_program(
      unprivileged({environment_program("initdb"), "--pgdata", folder + "/data", "--username=owner", "--pwfile",
                    folder + "/password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"}),
      folder + "/log");
  write_file(folder + "/data/postgresql.conf", kSettings);
  // Another program may take the port before the server does.
  for (int attempt = 0; !server_; ++attempt) {
    port_ = free_port();
    if (!try_start() && attempt == 3) fail(ErrorKind::Internal, "PostgreSQL did not start:\n{}", log());
  }
  open("postgres")
      .run(ck::format("CREATE ROLE {0} LOGIN PASSWORD '{1}' IN ROLE pg_read_all_data;"
                      "ALTER ROLE {0} SET log_statement = 'all'",
                      kReader, reader_password_));
}

Postgres::~Postgres() { stop(); }

std::string Postgres::log() const { return read_file(folder_.path() + "/log"); }

bool Postgres::try_start() {
  const std::string& folder = folder_.path();
  const std::size_t old_log = log().size();
  server_.emplace(unprivileged({environment_program("postgres"), "-D", folder + "/data", "-p", std::to_string(port_)}),
                  "QUIT", folder, folder + "/log");
  ++generation_;
  for (int wait = 0; wait < 12'000; ++wait, ::usleep(10'000)) {
    const std::string news = log().substr(old_log);
    if (news.contains("ready to accept connections")) return true;
    if (news.contains("FATAL") && news.contains("database system is shut down")) break;
  }
  stop();
  return false;
}

void Postgres::start() {
  if (!server_ && !try_start()) fail(ErrorKind::Internal, "PostgreSQL did not start again:\n{}", log());
}

void Postgres::stop() { server_.reset(); }

std::string Postgres::require_tls() {
  const std::string data = folder_.path() + "/data";
  open("postgres").run("CHECKPOINT");
  stop();
  run_program(unprivileged(certificate_command(data + "/server.key", data + "/server.crt")), folder_.path() + "/log");
  write_file(data + "/postgresql.conf", std::string(kSettings) + "ssl = on\n");
  write_file(data + "/pg_hba.conf",
             "host all owner 127.0.0.1/32 scram-sha-256\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
  start();
  return data + "/server.crt";
}

Postgres::Database Postgres::create_database() const {
  static std::atomic<int> count = 0;
  const std::string name = ck::format("warehouse{}", ++count);
  open("postgres").run("CREATE DATABASE " + name);
  return open(name);
}

std::string Postgres::Database::url() const {
  return ck::format("postgresql://{}:{}@127.0.0.1:{}/{}", kReader, server_->reader_password_, server_->port_, name_);
}

std::string Postgres::Database::odbc_url() const {
  return ck::format("odbc:Driver={}/lib/psqlodbcw.so;Server=127.0.0.1;Port={};Database={};UID={};PWD={}",
                    CUBEKILN_ENVIRONMENT, server_->port_, name_, kReader, server_->reader_password_);
}

PGconn* Postgres::Database::session() {
  if (generation_ != server_->generation_ || PQstatus(session_.get()) != CONNECTION_OK) {
    const std::string login = ck::format(
        "hostaddr=127.0.0.1 port={} dbname={} user=owner password={} sslmode=disable gssencmode=disable "
        "client_encoding=UTF8 options='-c client_min_messages=error'",
        server_->port_, name_, server_->owner_password_);
    session_ = {PQconnectdb(login.c_str()), PQfinish};
    generation_ = server_->generation_;
    if (PQstatus(session_.get()) != CONNECTION_OK) fail(ErrorKind::Connection, "{}", PQerrorMessage(session_.get()));
  }
  return session_.get();
}

Rows Postgres::Database::query(const std::string& sql) {
  PGconn* connection = session();
  const Result result = checked(connection, PQexec(connection, sql.c_str()));
  Rows rows(PQntuples(result.get()));
  for (int row = 0; row < PQntuples(result.get()); ++row) {
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      const bool null = PQgetisnull(result.get(), row, column) != 0;
      rows[row].push_back(null ? Value() : Value(PQgetvalue(result.get(), row, column)));
    }
  }
  return rows;
}

void Postgres::Database::load_csv(const std::string& table, const std::string& path) {
  const Descriptor file(path, O_RDONLY);
  PGconn* connection = session();
  checked(connection, PQexec(connection, ck::format("COPY {} FROM STDIN (FORMAT csv, HEADER)", table).c_str()));
  std::string block(std::size_t{1} << 20, '\0');
  while (const std::size_t size = file.read(block.data(), block.size())) {
    PQputCopyData(connection, block.data(), static_cast<int>(size));
  }
  PQputCopyEnd(connection, nullptr);
  while (PGresult* result = PQgetResult(connection)) checked(connection, result);
}

std::vector<std::string> Postgres::Database::statements() const {
  const std::string prefix = ck::format("{} {} LOG:  ", kReader, name_);
  const std::string log = server_->log();
  std::vector<std::string> found;
  bool in_statement = false;
  for (std::size_t begin = 0, end = 0; (end = log.find('\n', begin)) != std::string::npos; begin = end + 1) {
    std::string_view line = std::string_view(log).substr(begin, end - begin);
    // The log puts a tab before each further line of an entry.
    if (line.starts_with('\t')) {
      if (in_statement) found.back().append("\n").append(line.substr(1));
      continue;
    }
    in_statement = line.starts_with(prefix + "statement: ") || line.starts_with(prefix + "execute ");
    if (in_statement) found.emplace_back(line.substr(line.find(": ", prefix.size()) + 2));
  }
  return found;
}

std::vector<std::string> Postgres::Database::reads() const {
  std::vector<std::string> found = statements();
  std::erase_if(found, std::not_fn(is_read));
  return found;
}

}  // namespace ck::tools
