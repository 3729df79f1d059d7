// `refreshChanges` with nothing changed and with one month changed, against the same command with `"full": true`.

#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "bench/postgres_copy.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

/// What the answer to a refresh says of it.
struct Work {
  explicit Work(const engine::Rowset& steps) {
    const auto field = [&](const engine::Rowset::Row& row, std::string_view name) -> const Value& {
      return row.at(std::ranges::find(steps.columns, name, &engine::Rowset::Column::name) - steps.columns.begin());
    };
    const auto count = [](const Value& value) { return value.is_null() ? 0 : value.integer(); };
    for (const auto& row : steps.rows) {
      surveyed += count(field(row, "ROWS_TRANSFERRED"));
      const std::string& action = field(row, "ACTION").text();
      if (action != "Load" && action != "Update") continue;
      ++loads;
      loaded += count(field(row, "ROWS_AFTER"));
    }
  }

  int loads = 0;
  std::int64_t loaded = 0;
  std::int64_t surveyed = 0;  ///< Rows that were read to find the changes.
};

class Changes {
 public:
  explicit Changes(const Trial& trial) : trial_(trial), texts_(trial.workload.texts("changes.txt")) {
    texts_.set_path("OUT", trial.folder);
    judge_.run(texts_["columns"] + texts_["files"]);
    texts_.set_from(judge_, "marks");
    print_heading(texts_.filled("Finding changes in @MONTHS@ partitions (ms)"), {"refresh", "full refresh"});
  }

  void measure(const std::string& name, bool tabular, bool in_postgres) {
    if (in_postgres && !database_) {
      database_ = server_.emplace().create_database();
      copy_to_postgres(judge_, texts_["tables"], *database_, trial_.folder);
    }
    Rig rig(trial_, name, trial_.workload.source_folder());
    rig.offer("lineorder", trial_.folder + "/lineorder");
    deploy(rig, tabular, in_postgres ? database_->url() : "");
    rig.refresh_changes("");
    std::vector<double> full, unchanged, changed;
    for (int run = 0; run < trial_.slow_runs(); ++run) full.push_back(rig.refresh_changes(R"(, "full": true)").first);
    const double first = refresh(rig, in_postgres, 0);
    for (int run = 0; run < trial_.quick_runs(); ++run) {
      unchanged.push_back(refresh(rig, in_postgres, 0));
      const std::int64_t rows = correct_month();
      changed.push_back(refresh(rig, in_postgres, rows));
      rig.expect(texts_.queries(), judge_);
    }
    trial_.record({name + ", first after a load", first, median(full)});
    trial_.record({name + ", nothing changed", median_when_warm(unchanged), median(full)});
    trial_.record({name + ", one month changed", median_when_warm(changed), median(full)});
    print_line(
        ck::format("    {} rows were loaded, and {} were read to find that out", last_->loaded, last_->surveyed));
  }

 private:
  void deploy(Rig& rig, bool tabular, const std::string& url) const {
    if (tabular) {
      tools::TabularSketch sketch = trial_.workload.tabular_sketch(true);
      sketch.merge(texts_["tabular-layout"]);
      return rig.deploy(sketch, url);
    }
    tools::Sketch sketch = trial_.workload.sketch(true);
    sketch.merge(texts_["layout"]);
    rig.deploy(sketch, url);
  }

  /// In both sources. Returns how many rows the month has.
  std::int64_t correct_month() {
    judge_.run(texts_["read-month"]);
    for (const auto& file :
         std::filesystem::directory_iterator(trial_.folder + texts_.filled("/lineorder/month=@MONTH@")))
      std::filesystem::remove(file);
    judge_.run(texts_["write-month"]);
    if (database_) database_->run(texts_["update-month"]);
    // A file that is newer than the clock's grain has no stamp yet. No nightly load comes so soon.
    ::usleep(30'000);
    return judge_.query("SELECT count(*) FROM month")[0][0].integer();
  }

  /// Fails unless just so many rows were loaded, and no others left the source. PostgreSQL's own log must agree.
  double refresh(Rig& rig, bool in_postgres, std::int64_t rows) {
    const std::size_t reads = in_postgres ? database_->reads().size() : 0;
    const auto [milliseconds, steps] = rig.refresh_changes("");
    const Work& work = last_.emplace(steps);
    const int loads = rows > 0 ? 1 : 0;
    if (work.loads != loads || work.loaded != rows || work.surveyed != (in_postgres ? 0 : rows) ||
        (in_postgres && database_->reads().size() != reads + loads)) {
      fail(ErrorKind::Invalid, "With {} rows to load, a refresh loaded {} in {} parts, and read {} to find them.", rows,
           work.loaded, work.loads, work.surveyed);
    }
    return milliseconds;
  }

  const Trial& trial_;
  Texts texts_;
  tools::Duck judge_;
  std::optional<tools::Postgres> server_;
  std::optional<tools::Postgres::Database> database_;
  std::optional<Work> last_;
};

}  // namespace

void measure_change_detection(const Trial& trial) {
  std::optional<Changes> changes;
  for (const bool in_postgres : {false, true}) {
    for (const bool tabular : {false, true}) {
      const std::string name = ck::format("{}{}changes", tabular ? "tabular-" : "", in_postgres ? "postgresql-" : "");
      if (!trial.wanted(name)) continue;
      if (!changes) changes.emplace(trial);
      changes->measure(name, tabular, in_postgres);
    }
  }
}

}  // namespace ck::bench
