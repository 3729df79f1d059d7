#include "support/trino.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "source/web.h"
#include "support/duck.h"

namespace ck::tools {
namespace {

namespace fs = std::filesystem;

constexpr int kPatienceSeconds = 300;
constexpr int kPollMicroseconds = 100'000;
constexpr int kPolls = kPatienceSeconds * (1'000'000 / kPollMicroseconds);

constexpr const char* kSettings = R"(
  node.environment=test
  node.bind-ip=127.0.0.1
  node.internal-address=127.0.0.1
  http-server.log.enabled=false
  query.remote-task.max-error-duration=5s
  exchange.max-error-duration=5s
)";

/// The failure detector would shun a worker for minutes after its restart.
constexpr const char* kCoordinatorSettings = R"(
  web-ui.enabled=false
  failure-detector.enabled=false
  query.max-history=20
  query.min-expire-age=30s
)";

constexpr const char* kCatalog = R"(
  connector.name=hive
  hive.metastore=file
  hive.security=allow-all
  hive.storage-format=PARQUET
  hive.parquet.time-zone=UTC
  hive.timestamp-precision=MICROSECONDS
  hive.recursive-directories=true
)";

/// From DuckDB's name. Hive has no integers without a sign.
std::string hive_type(const std::string& type) {
  static const std::map<std::string, std::string> kRenamed = {
      {"UTINYINT", "SMALLINT"},      {"USMALLINT", "INTEGER"}, {"FLOAT", "REAL"},
      {"TIMESTAMP", "TIMESTAMP(6)"}, {"BLOB", "VARBINARY"},    {"TIMESTAMP WITH TIME ZONE", "TIMESTAMP(6)"}};
  return kRenamed.contains(type) ? kRenamed.at(type) : type;
}

web::Request owners_request() {
  return {.headers = {"X-Trino-User: owner", "X-Trino-Catalog: hive", "X-Trino-Schema: dbo",
                      "Expect:", "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME"},
          .max_answer_bytes = std::size_t{1} << 30};
}

void require_success(const web::Answer& answer) {
  if (answer.status != 200 || !answer.failure.empty())
    fail(ErrorKind::Connection, "Trino answered {}: {}{:.500}", answer.status, answer.failure, answer.body);
}

/// Gives each page of a statement to `take`, and throws Trino's error.
void follow(const std::string& origin, const std::string& sql, const std::function<void(const std::string&)>& take) {
  web::Client client;
  web::Request request = owners_request();
  request.content = sql;
  for (std::string url = origin + "/v1/statement";; request.content.reset()) {
    const web::Answer answer = client.send(web::Url(url), request, Cancellation());
    require_success(answer);
    take(answer.body);
    // The link comes before any rows, so they need not be parsed to find it.
    constexpr std::string_view kLink = R"("nextUri":")";
    const std::size_t link = std::string_view(answer.body).substr(0, answer.body.find(R"("columns":)")).find(kLink);
    if (link == std::string::npos) {
      const auto last = nlohmann::json::parse(answer.body);
      if (last.contains("error")) fail(ErrorKind::Source, "{}", last["error"].value("message", "Trino failed."));
      return;
    }
    url = answer.body.substr(link + kLink.size(), answer.body.find('"', link + kLink.size()) - link - kLink.size());
  }
}

}  // namespace

std::string Trino::installation() {
  const char* prefix = std::getenv("CUBEKILN_TRINO");
  return prefix != nullptr ? prefix : "";
}

Trino::Trino(const Options& options) : options_(options), port_(free_port()) {
  const std::string hive = installation() + "/opt/trino-server/plugin/hive";
  if (installation().empty() || !fs::exists(hive))
    fail(ErrorKind::Invalid, "CUBEKILN_TRINO must name the environment of tools/scale/environment.yml.");
  const std::string& folder = folder_.path();
  fs::create_directories(folder + "/plugin");
  fs::create_directory_symlink(hive, folder + "/plugin/hive");
  write_file(folder + "/catalog/hive.properties",
             ck::format("{}hive.metastore.catalog.dir=file://{}/metastore\n", kCatalog, folder));
  do {
    worker_port_ = free_port();
  } while (worker_port_ == port_);

  launch("coordinator", coordinator_);
  if (options_.separate_worker) launch("worker", worker_);
  await_start("coordinator");
  if (options_.separate_worker) await_start("worker");
  await_queries();
  run("CREATE SCHEMA dbo");
}

void Trino::launch(const std::string& node, std::optional<KeptProgram>& program) {
  const std::string& folder = folder_.path();
  const std::string files = folder + "/" + node;
  const bool coordinates = node == "coordinator";
  write_file(files + ".log", "");
  write_file(
      files + ".properties",
      ck::format("{}{}node.id={}\ncoordinator={}\nnode-scheduler.include-coordinator={}\n"
                 "http-server.http.port={}\ndiscovery.uri={}\nplugin.dir={}/plugin\ncatalog.config-dir={}/catalog\n",
                 kSettings, coordinates ? kCoordinatorSettings : "", node, coordinates, !options_.separate_worker,
                 coordinates ? port_ : worker_port_, origin(), folder, folder));
  // Java looks up the machine's own name. With this file, it asks no name server.
  std::string host(256, '\0');
  ::gethostname(host.data(), host.size() - 1);
  write_file(folder + "/hosts", ck::format("127.0.0.1 localhost {}\n", host.c_str()));
  std::vector<std::string> command = {"env",
                                      "-C",
                                      folder,
                                      installation() + "/bin/java",
                                      ck::format("-Xmx{}m", options_.heap_megabytes),
                                      "-XX:+ExitOnOutOfMemoryError",
                                      "-XX:-UsePerfData",
                                      "-Djdk.attach.allowAttachSelf=true",
                                      "-Dfile.encoding=UTF-8",
                                      "-Duser.timezone=UTC",
                                      "-Djdk.net.hosts.file=" + folder + "/hosts",
                                      "-Djava.io.tmpdir=" + folder,
                                      "-Dconfig=" + files + ".properties"};
  if (options_.quick) {
    command.insert(command.end(), {"-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m",
                                   "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"});
  }
  command.insert(command.end(), {"-cp", installation() + "/opt/trino-server/lib/*", "io.trino.server.TrinoServer"});
  program.emplace(command, "KILL", folder, files + ".log");
}

void Trino::await_start(const std::string& node) const {
  for (int poll = 0;; ++poll, ::usleep(kPollMicroseconds)) {
    const std::string log = read_file(ck::format("{}/{}.log", folder_.path(), node));
    if (log.contains("SERVER STARTED")) return;
    if (poll == kPolls || log.contains("\tERROR\tmain\tio.trino.server.Server") || log.starts_with("Error")) {
      fail(ErrorKind::Internal, "Trino's {} did not start:\n{}", node,
           log.substr(log.size() - std::min<std::size_t>(log.size(), 4000)));
    }
  }
}

/// The coordinator learns of a worker only some seconds after its start.
void Trino::await_queries() const {
  for (int poll = 0;; ++poll, ::usleep(kPollMicroseconds)) {
    try {
      return run("SELECT count(*) FROM TABLE(sequence(1, 2))");
    } catch (const Error&) {
      if (poll == kPolls) throw;
    }
  }
}

void Trino::start_worker() {
  if (worker_ || !options_.separate_worker) return;
  launch("worker", worker_);
  await_start("worker");
  await_queries();
}

std::string Trino::origin() const { return ck::format("http://127.0.0.1:{}", port_); }

std::string Trino::url(const std::string& schema) const {
  return ck::format("trino://reader@127.0.0.1:{}/hive/{}", port_, schema);
}

void Trino::run(const std::string& sql) const {
  follow(origin(), sql, [](const std::string& /*page*/) {});
}

Rows Trino::query(const std::string& sql) const {
  Rows rows;
  follow(origin(), sql, [&](const std::string& page) {
    for (const auto& row : nlohmann::json::parse(page).value("data", nlohmann::json::array())) {
      rows.emplace_back();
      for (const auto& value : row)
        rows.back().push_back(value.is_null() ? Value()
                                              : Value(value.is_string() ? value.get<std::string>() : value.dump()));
    }
  });
  return rows;
}

std::vector<Trino::Statement> Trino::statements() const {
  const web::Answer answer = web::send(web::Url(origin() + "/v1/query"), owners_request(), Cancellation());
  require_success(answer);
  std::vector<Statement> statements;
  for (const auto& query : nlohmann::json::parse(answer.body)) {
    if (query.at("session").at("user") != "reader") continue;
    statements.push_back(
        {query.at("queryId"), query.at("query"), query.at("state"), query.at("queryStats").at("completedDrivers")});
  }
  return statements;
}

void Trino::add_table(const std::string& name, const std::string& folder, const std::string& schema) const {
  const std::string path = fs::absolute(folder).string();
  std::vector<std::string> columns;
  for (const auto& row : Duck().query(
           ck::format("DESCRIBE FROM read_parquet({}, hive_partitioning = false)", sql_text(path + "/**/*.parquet"))))
    columns.push_back(quote(row[0].text(), '"', '"') + " " + hive_type(row[1].text()));
  const std::string table = quote(schema, '"', '"') + "." + quote(name, '"', '"');
  if (schema != "dbo") run("CREATE SCHEMA IF NOT EXISTS " + quote(schema, '"', '"'));
  run("DROP TABLE IF EXISTS " + table);
  run(ck::format("CREATE TABLE {} ({}) WITH (external_location = {})", table, join(columns, ", "),
                 sql_text("file://" + path)));
}

}  // namespace ck::tools
