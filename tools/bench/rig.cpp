#include "bench/rig.h"

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/files.h"
#include "bench/judge.h"
#include "bench/stopwatch.h"
#include "engine/engine.h"
#include "support/answer.h"
#include "support/assl.h"
#include "support/programs.h"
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

Rig::Rig(const Trial& trial, const std::string& name, const std::string& rows) : folder_(trial.folder + "/" + name) {
  for (const std::string& allowed : {trial.folder, trial.workload.cache(), trial.workload.source_folder()}) {
    arguments_.insert(arguments_.end(), {"--allow-files", allowed});
  }
  if (!trial.method.memory.empty()) arguments_.insert(arguments_.end(), {"--memory", trial.method.memory});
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
  send({engine::Deploy{
      .sources = {{"", url.empty() ? folder_ + "/source" : url}}, .allow_data_loss = true, .bim = sketch.json()}});
  is_tabular_ = true;
}

void Rig::load_demo() const { run_command({"demo"}); }

std::pair<double, std::string> Rig::run_command(std::vector<std::string> words) const {
  const std::string output = folder_ + "/command.log";
  fs::remove(output);
  words.insert(words.begin(), Server::program());
  words.insert(words.end(), {"--data", data_folder()});
  return {milliseconds_of([&] { tools::run_program(words, output); }), output};
}

double Rig::run_job(const std::string& body) {
  return milliseconds_of([&] { server_->run_job(kDatabase, body); });
}

engine::Request Rig::request_for(const Query& query) const {
  engine::Request request{.body = engine::Statement{text(query)}};
  for (const auto& [name, value] : query.properties) request.properties.set(name, value);
  request.properties.set("Catalog", kDatabase);
  return request;
}

double Rig::send(const engine::Request& request) {
  const Server::Answer answer = server_->send(request);
  answer.response();
  return answer.milliseconds;
}

double Rig::execute(const std::string& command) { return send({engine::Command{tools::assl::parse(command)}}); }

double Rig::tmsl(const std::string& command) {
  const Server::Answer answer = server_->send({engine::Statement{command}});
  for (const engine::Result& result : answer.response().results) {
    if (!result.rowset || !std::ranges::contains(result.rowset->columns, "FAILED", &engine::Rowset::Column::name))
      continue;
    for (const auto& row : result.rowset->rows) {
      if (row[result.rowset->column("FAILED")] == Value(true))
        fail(ErrorKind::Invalid, "{} found:\n{}", command, tools::print_table({row}));
    }
  }
  return answer.milliseconds;
}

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

std::pair<double, std::vector<Server::Answer>> Rig::ask_together(std::span<const Query> queries, int clients) const {
  std::vector<engine::Request> requests;
  for (const Query& query : queries) requests.push_back(request_for(query));
  std::vector<Server::Answer> answers;
  const double milliseconds = milliseconds_of([&] { answers = server_->send_together(requests, clients); });
  return {milliseconds, std::move(answers)};
}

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
  tools::Rows actual =
      response.results.at(0).rowset ? without_flags(response.rowset().rows) : tools::unpivot(response.cellset());
  // A DAX query for one figure has a row even if the figure is blank.
  if (actual == tools::Rows{{Value()}}) actual.clear();
  expect_equal(ck::format("In {}, our answer to {}", folder_, query.name), expected, actual, query.ordered);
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
    engine::Engine engine({.folder = data_folder()});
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

void Rig::restart() { server_.emplace(data_folder(), arguments_, folder_ + "/server.log"); }

double Rig::stored_megabytes() const {
  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(data_folder())) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return static_cast<double>(bytes) / kMegabyte;
}

double Rig::peak_megabytes_during(const std::function<void()>& action) const {
  return static_cast<double>(server_->peak_memory_during(action)) / kMegabyte;
}

}  // namespace ck::bench
