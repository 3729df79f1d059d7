// The changes of refresh.txt, after each of which both sides have their five aggregations current.

#include <memory>

#include "base/error.h"
#include "bench/durable_copy.h"
#include "bench/judge.h"
#include "bench/peer.h"
#include "bench/rig.h"
#include "bench/stopwatch.h"

namespace ck::bench {
namespace {

/// How DuckDB keeps its roll-ups. Each way has a database of its own.
const std::string kWays[] = {"merge", "rebuild", "insert"};

struct Change {
  std::string name;
  std::size_t ways = 2;  ///< The first of `kWays`. A database that has missed a change takes no later one.
};
const Change kChanges[] = {{"append", 3}, {"replace"}, {"move"}};

class Refresh {
 public:
  Refresh(const Trial& trial, bool tabular)
      : trial_(trial),
        tabular_(tabular),
        texts_(trial.workload.texts("refresh.txt")),
        checks_(texts_.queries()),
        rig_(trial, "model", trial.workload.source_folder()) {
    texts_.set_path("OUT", trial.folder);
    files_.run(texts_["columns"]);
    texts_.set_from(files_, "marks");
    files_.run(texts_["prepare"]);
    for (const std::string file : {"arrivals.parquet", "revised.parquet", "customer.parquet"}) {
      rig_.offer(file, trial.folder + "/" + file);
    }
    if (tabular) {
      tools::TabularSketch sketch = trial.workload.tabular_sketch(true);
      sketch.merge(texts_["tabular-layout"]);
      rig_.deploy(sketch);
      rig_.refresh("full");
    } else {
      tools::Sketch sketch = trial.workload.sketch(true);
      sketch.merge(texts_["layout"]);
      rig_.deploy(sketch);
      rig_.process("full");
    }
    load_peers();
  }

  void measure(const Change& change, const std::string& label) {
    peers_.resize(change.ways);
    std::vector<double> ours;
    std::vector<std::vector<double>> theirs(change.ways);
    for (int run = 0; run < trial_.quick_runs(); ++run) {
      texts_.set("RUN", std::to_string(run));
      texts_.set_from(files_, "run-marks");
      files_.run(texts_[change.name + "-source"]);
      ours.push_back(tabular_ ? rig_.refresh(texts_[change.name + "-refresh"])
                              : rig_.execute(texts_[change.name + "-command"]));
      for (std::size_t way = 0; way < change.ways; ++way) {
        const std::string sql = "BEGIN;" + texts_[change.name + "-" + kWays[way]] + "COMMIT";
        theirs[way].push_back(milliseconds_of([&] { peers_[way]->run(sql); }));
      }
      check_answers(change);
    }
    rig_.expect_aggregations(checks_);
    const double our_time = median_when_warm(ours);
    trial_.record({label, our_time, median_when_warm(theirs[0]), median_when_warm(theirs[1])});
    if (change.ways > 2) trial_.record({label + ", if DuckDB only inserts", our_time, median_when_warm(theirs[2])});
  }

 private:
  void load_peers() {
    const auto file = [&](std::size_t way) { return ck::format("{}/{}.duckdb", trial_.folder, kWays[way]); };
    {
      tools::Duck first(file(0));
      load_tuned(first, texts_);
      first.run("CHECKPOINT");
    }
    for (std::size_t way = 1; way < std::size(kWays); ++way) copy_durably(file(0), file(way));
    for (std::size_t way = 0; way < std::size(kWays); ++way) peers_.push_back(std::make_unique<tools::Duck>(file(way)));
  }

  /// The judge is a scan of DuckDB's facts, so every roll-up on either side must equal those.
  void check_answers(const Change& change) {
    for (const Query& query : checks_) {
      const tools::Rows expected = rows_with_values(*peers_[0], query.sql);
      rig_.expect({query.name + " after " + change.name, query.mdx, query.dax},
                  tabular_ ? rig_.expected(query, *peers_[0]) : expected);
      for (std::size_t way = 0; way < peers_.size(); ++way) {
        expect_equal(ck::format("DuckDB's {} after {}-{}", query.name, change.name, kWays[way]), expected,
                     rows_with_values(*peers_[way], query.rollup_sql));
      }
    }
  }

  const Trial& trial_;
  bool tabular_;
  Texts texts_;
  std::vector<Query> checks_;
  tools::Duck files_;  ///< Writes the source's changes.
  Rig rig_;
  std::vector<std::unique_ptr<tools::Duck>> peers_;
};

void measure_changes(const Trial& trial, bool tabular) {
  std::optional<Refresh> refresh;
  for (const Change& change : kChanges) {
    const std::string label = (tabular ? "tabular-" : "") + change.name;
    if (!trial.wanted(label)) continue;
    if (!refresh) {
      print_heading("Changes, with five aggregations current (ms)", {"Cubekiln", "DuckDB merges", "DuckDB rebuilds"});
      refresh.emplace(trial, tabular);
    }
    refresh->measure(change, label);
  }
}

}  // namespace

void measure_refreshes(const Trial& trial) { measure_changes(trial, false); }

void measure_tabular_refreshes(const Trial& trial) { measure_changes(trial, true); }

}  // namespace ck::bench
