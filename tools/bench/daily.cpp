// A very large daily partition, created and loaded in one batch.

#include "base/error.h"
#include "bench/rig.h"

namespace ck::bench {

void measure_daily_partition(const Trial& trial) {
  if (!trial.wanted("daily")) return;
  Texts texts = trial.workload.texts("daily.txt");
  tools::Duck judge;
  judge.run(texts["columns"]);
  texts.set_from(judge, "marks");
  const std::string day = trial.workload.generated("daily", texts, "@GENERATE@");
  texts.set_path("OUT", day);
  judge.run(texts["judge"]);
  const std::vector<Query> checks = texts.queries();

  Rig rig(trial, "cube", trial.workload.source_folder());
  rig.offer("arrivals", day + "/arrivals");
  tools::Sketch sketch = trial.workload.sketch(true);
  sketch.merge(texts["count"]);
  rig.deploy(sketch);
  rig.process("full");

  std::vector<double> times;
  double peak = 0;
  for (int run = 0; run < trial.slow_runs(); ++run) {
    if (run > 0) rig.execute(texts["delete"]);
    rig.restart();  // So that memory kept from earlier work does not count.
    peak =
        std::max(peak, rig.peak_megabytes_during([&] { times.push_back(rig.execute(texts["create-and-process"])); }));
    rig.expect(checks, judge);
  }
  const std::string rows = texts.filled("@ROWS@");
  print_heading(ck::format("A new partition of {} rows", rows));
  trial.record({"daily (ms)", median(times)});
  trial.record({"daily (million rows/s)", std::stod(rows) / median(times) / 1e3});
  trial.record({"daily, peak memory (MB)", peak});
}

}  // namespace ck::bench
