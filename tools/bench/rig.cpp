#include "bench/rig.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/files.h"
#include "bench/judge.h"
#include "engine/engine.h"
#include "support/answer.h"
#include "support/assl.h"
#include "support/tmsl.h"

namespace ck::bench {
namespace {

namespace fs = std::filesystem;

constexpr double kMegabyte = 1e6;
/// The name of a sketch's database, which the commands in the text files use too.
constexpr const char* kDatabase = "Test";

/// Without the flags that mark subtotals, which SQL shows by null keys alone.
tools::Rows without_flags(tools::Rows rows) {
  for (auto& row : rows) std::erase_if(row, [](const Value& value) { return value.type() == DataType::Boolean; });
  return rows;
}

}  // namespace

Rig::Rig(const Trial& trial, const std::string& name, const std::string& rows)
    : folder_(trial.folder + "/" + name),
      allowed_folders_{trial.folder, trial.workload.cache(), trial.workload.source_folder()} {
  fs::create_directories(folder_ + "/source");
  for (const auto& entry : fs::directory_iterator(rows)) offer(entry.path().filename(), entry.path());
  restart();
}

void Rig::offer(const std::string& file_name, const std::string& path) const {
  const std::string link = folder_ + "/source/" + file_name;
  fs::remove(link);
  fs::create_symlink(path, link);
}

void Rig::deploy(const tools::Sketch& sketch, const std::string& url) {
  server_->send({.body = engine::Deploy{sketch.assl(), {{"", url.empty() ? folder_ + "/source" : url}}}}).response();
}

void Rig::deploy(const tools::TabularSketch& sketch, const std::string& url) {
  send({engine::Deploy{.sources = {{"", url.empty() ? folder_ + "/source" : url}}, .bim = sketch.json()}});
  is_tabular_ = true;
}

void Rig::load_demo() const {
  std::string words[] = {fs::read_symlink("/proc/self/exe").replace_filename("cubekiln"), "demo", "--data",
                         folder_ + "/data"};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
  const std::string log = folder_ + "/demo.log";
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int status = ::posix_spawn(&child, arguments[0], &actions, nullptr, arguments, environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (status == 0) ::waitpid(child, &status, 0);
  if (status != 0) fail(ErrorKind::Internal, "The demo failed. It printed:\n{}", read_file(log));
}

engine::Request Rig::request_for(const Query& query) const {
  engine::Request request{.body = engine::Statement{is_tabular_ ? query.dax : query.mdx}};
  request.properties.set("Catalog", kDatabase);
  return request;
}

double Rig::send(const engine::Request& request) {
  const Server::Answer answer = server_->send(request);
  answer.response();
  return answer.milliseconds;
}

double Rig::execute(const std::string& command) { return send({engine::Command{tools::assl::parse(command)}}); }

double Rig::process(std::string_view words) {
  return send({engine::Command{tools::process_command(kDatabase, words)}});
}

double Rig::refresh(std::string_view words) {
  return send({engine::Statement{tools::TmslWriter{kDatabase}.refresh(words)}});
}

std::pair<double, engine::Rowset> Rig::refresh_changes(std::string_view members) {
  const std::string command = ck::format(R"({{"refreshChanges": {{"database": "{}"{}}}}})", kDatabase, members);
  const Server::Answer answer = server_->send({engine::Statement{command}});
  return {answer.milliseconds, answer.response().rowset()};
}

double Rig::load_aside() const {
  const Server::Answer answer =
      is_tabular_ ? server_->send_aside({engine::Statement{tools::TmslWriter{kDatabase}.refresh("full")}})
                  : server_->send_aside({engine::Command{tools::process_command(kDatabase, "full")}});
  answer.response();
  return answer.milliseconds;
}

void Rig::clear_cache() {
  xml::Element clear = tools::assl::element("ClearCache");
  tools::assl::set(clear, "Object.DatabaseID", kDatabase);
  send({engine::Command{std::move(clear)}});
}

Server::Answer Rig::ask(const Query& query) { return server_->send(request_for(query)); }

Server::Answer Rig::discover(const engine::Discover& request, std::string_view database) {
  engine::Request sent{request};
  sent.properties.set("Catalog", database);
  return server_->send(sent);
}

double Rig::fact_scans() {
  const engine::Discover counter{"DISCOVER_PERFORMANCE_COUNTERS",
                                 {{"PERF_COUNTER_NAME", {R"(cubekiln_scans_total{source="facts"})"}}}};
  return server_->send({counter}).response().rowset().at(0, "PERF_COUNTER_VALUE").real();
}

std::size_t Rig::statements_during(const std::function<void()>& action) {
  // The end of each ExecuteSQL step.
  execute(R"(<Create><ObjectDefinition><Trace>
    <ID>sql</ID><LogFileName>sql.jsonl</LogFileName><LogFileSize>0</LogFileSize><LogFileAppend>true</LogFileAppend>
    <Events><Event><EventID>6</EventID></Event></Events>
    <Filter><Equal><ColumnID>1</ColumnID><Value>25</Value></Equal></Filter>
  </Trace></ObjectDefinition></Create>)");
  const auto lines = [&] { return std::ranges::count(read_file(folder_ + "/data/logs/traces/sql.jsonl"), '\n'); };
  const auto before = lines();
  action();
  execute("<Delete><Object><TraceID>sql</TraceID></Object></Delete>");
  return lines() - before;
}

double Rig::time(const Query& query) {
  clear_cache();
  const Server::Answer answer = ask(query);
  if (!answer.bytes.contains(is_tabular_ ? "<row>" : "<CellData")) answer.response();
  return answer.milliseconds;
}

void Rig::expect(const Query& query, const tools::Rows& expected) {
  clear_cache();
  expect(query, ask(query), expected);
}

void Rig::expect(const Query& query, const Server::Answer& answer, const tools::Rows& expected) const {
  const engine::Response response = answer.response();
  tools::Rows actual = is_tabular_ ? without_flags(response.rowset().rows) : tools::unpivot(response.cellset());
  // A DAX query for one figure has a row even if the figure is blank.
  if (actual == tools::Rows{{Value()}}) actual.clear();
  expect_equal(ck::format("In {}, our answer to {}", folder_, query.name), expected, actual);
}

tools::Rows Rig::expected(const Query& query, tools::Duck& judge) const {
  return rows_with_values(judge, is_tabular_ ? with_blank_rows(query.sql) : query.sql);
}

void Rig::expect(std::span<const Query> queries, tools::Duck& judge) {
  for (const Query& query : queries) expect(query, expected(query, judge));
}

// XMLA does not say where an answer came from, so the stopped server's folder is opened here to hear the events.
void Rig::expect_aggregations(std::span<const Query> queries) {
  server_.reset();
  for (const Query& query : queries) {
    engine::Engine engine({.folder = folder_ + "/data"});
    std::mutex mutex;
    std::vector<Event::Kind> kinds;
    Job job;
    job.listener = [&](const Event& event) {
      const std::scoped_lock lock(mutex);
      // In a tabular model the dimensions are scanned like facts.
      if (!is_tabular_ || event.object == "Orders") kinds.push_back(event.kind);
    };
    engine.execute(request_for(query), {.user = "admin", .local = true}, job).checked();
    if (std::ranges::contains(kinds, Event::Kind::ScanFacts) ||
        !std::ranges::contains(kinds, Event::Kind::ScanAggregation)) {
      fail(ErrorKind::Invalid, "In {}, {} was not answered from aggregations alone.", folder_, query.name);
    }
  }
  restart();
}

void Rig::restart() { server_.emplace(folder_ + "/data", allowed_folders_, folder_ + "/server.log"); }

double Rig::stored_megabytes() const {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder_ + "/data")) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return static_cast<double>(bytes) / kMegabyte;
}

double Rig::peak_megabytes_during(const std::function<void()>& action) const {
  return static_cast<double>(server_->peak_memory_during(action)) / kMegabyte;
}

}  // namespace ck::bench
