// The warehouse on a Trino coordinator and worker: live queries, loads, and the loss of the worker.

#include <filesystem>
#include <future>
#include <set>

#include "base/error.h"
#include "bench/live_contest.h"
#include "bench/stopwatch.h"
#include "support/trino.h"

namespace ck::bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kTimedHeapMegabytes = 4096;

class Cluster {
 public:
  explicit Cluster(const Trial& trial)
      : trial_(trial),
        texts_(trial.workload.texts("live.txt")),
        queries_(trial.workload.texts("queries.txt").queries()),
        trino_(trial.method.runs == 0 ? tools::Trino::Options()
                                      : tools::Trino::Options{.heap_megabytes = kTimedHeapMegabytes, .quick = false}) {
    judge_.run(texts_["columns"]);
    texts_.set_from(judge_, "marks");
    for (const auto& table : judge_.query(texts_["tables"])) add_table(table[0].text());
  }

  void run() {
    if (LiveContest::is_wanted(trial_, "trino")) contest().run();
    if (trial_.wanted("trino-load")) measure_load();
    if (trial_.wanted("trino-holap")) measure_holap();
    if (trial_.wanted("trino-worker")) lose_worker();
  }

 private:
  void add_table(const std::string& name) const {
    fs::path folder = fs::path(trial_.workload.source_folder()) / name;
    // Hive's tables are folders.
    if (!fs::is_directory(folder)) {
      const fs::path file = folder.string() + ".parquet";
      folder = fs::path(trial_.folder) / name;
      fs::create_directory(folder);
      fs::copy(file, folder);
    }
    trino_.add_table(name, folder);
    // Without statistics, Trino would not choose the order of joins.
    if (trial_.method.runs > 0) trino_.run("ANALYZE " + name);
  }

  LiveContest& contest() {
    const auto received = [this] {
      for (const tools::Trino::Statement& statement : trino_.statements()) seen_.insert(statement.id);
      return seen_.size();
    };
    const auto run = [this](const std::string& sql) { trino_.run(sql); };
    if (!contest_) contest_.emplace(trial_, LiveSource{"trino", trino_.url(), run, received}, judge_);
    return *contest_;
  }

  /// With its dimensions processed.
  void prepare(Rig& rig, const tools::Sketch& sketch) const {
    rig.deploy(sketch, trino_.url());
    rig.process("structure cube SSB");
  }

  void measure_load() {
    Rig rig(trial_, "load", trial_.workload.source_folder());
    prepare(rig, trial_.workload.sketch(false));
    const double load = rig.process("full group SSB/Orders");
    rig.expect(queries_, judge_);
    print_heading(texts_.filled("@ROWS@ rows from Trino (ms)"), {"Cubekiln", "thrown away"});
    trial_.record({"trino-load", load, milliseconds_of([&] { trino_.run(texts_["all-lines"]); })});
  }

  void measure_holap() {
    Rig rig(trial_, "holap", trial_.workload.source_folder());
    tools::Sketch sketch = trial_.workload.sketch(true);
    sketch.merge(texts_["holap"]);
    prepare(rig, sketch);
    const double dimensions = rig.stored_megabytes();
    print_heading(texts_.filled("Five aggregations of @ROWS@ rows in Trino"));
    trial_.record({"trino-holap (ms)", rig.process("full group SSB/Orders")});
    trial_.record({"trino-holap, size (MB)", rig.stored_megabytes() - dimensions});
    std::vector<Query> served = queries_;
    std::erase_if(served, [](const Query& query) { return query.rollup_sql.empty(); });
    if (rig.statements_during([&] { rig.expect(served, judge_); }) > 0)
      fail(ErrorKind::Invalid, "Trino was asked for what the HOLAP aggregations hold.");
  }

  /// How many of our statements have done some of their work, but not all.
  std::size_t under_way() const {
    return std::ranges::count_if(trino_.statements(), [](const tools::Trino::Statement& statement) {
      return statement.state == "RUNNING" && statement.finished_splits > 0 && statement.sql.contains("lineorder");
    });
  }

  void lose_worker() {
    const Query& query = queries_.back();
    std::array<Rig, 2>& rigs = contest().rigs();
    std::vector<std::future<Server::Answer>> answers;
    for (Rig& rig : rigs) {
      rig.clear_cache();
      answers.push_back(std::async(std::launch::async, [&] { return rig.ask(query); }));
    }
    const auto has_come = [](const auto& answer) { return answer.wait_for(5ms) == std::future_status::ready; };
    std::size_t running = 0;
    while (running == 0 && !std::ranges::all_of(answers, has_come)) running = under_way();
    if (running == 0)
      fail(ErrorKind::Invalid, "{} ended before the worker could be killed. Raise --scale.", query.name);
    trino_.kill_worker();

    print_heading("The worker is killed during " + query.name, {"ms"});
    for (std::size_t model = 0; model < rigs.size(); ++model) {
      const Server::Answer answer = answers[model].get();
      trial_.record({model == 0 ? "trino-worker, MDX" : "trino-worker, DAX", answer.milliseconds});
      print_line("    " + outcome(rigs[model], query, answer));
    }
    trino_.start_worker();
    // The cache stays, so that anything partial in it would show.
    for (Rig& rig : rigs) rig.expect(query, rig.ask(query), rig.expected(query, judge_));
    print_line("  With a new worker, both answer rightly.");
  }

  /// Fails unless it is the right answer, or an error that names Trino.
  std::string outcome(const Rig& rig, const Query& query, const Server::Answer& answer) {
    try {
      answer.response();
    } catch (const Error& error) {
      if (!std::string_view(error.what()).contains("Trino")) throw;
      return ck::format("Error: {}", error.what());
    }
    rig.expect(query, answer, rig.expected(query, judge_));
    return "The right answer.";
  }

  const Trial& trial_;
  Texts texts_;
  std::vector<Query> queries_;
  tools::Duck judge_;
  tools::Trino trino_;
  std::set<std::string> seen_;  ///< The IDs of our statements, which Trino soon forgets.
  std::optional<LiveContest> contest_;
};

}  // namespace

void measure_on_trino(const Trial& trial) {
  const auto wanted = [&](const char* name) { return trial.wanted(name); };
  if (LiveContest::is_wanted(trial, "trino") ||
      std::ranges::any_of(std::array{"trino-load", "trino-holap", "trino-worker"}, wanted)) {
    Cluster(trial).run();
  }
}

}  // namespace ck::bench
