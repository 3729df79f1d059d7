// The same small changes to a database with few partitions and to one with a hundred times as many.

#include "base/error.h"
#include "bench/rig.h"

namespace ck::bench {
namespace {

class Side {
 public:
  Side(const Trial& trial, const Texts& texts, const std::string& rows, const std::string& days)
      : texts_(texts), days_(std::stoi(days)), rig_(trial, days, rows) {
    const std::string arrivals = ck::format("{}/arrivals-{}.parquet", trial.folder, days);
    rig_.offer("arrivals.parquet", arrivals);
    texts_.set_path("ARRIVALS", arrivals);
    texts_.set_path("ROWS", rows);
    texts_.set("DAYS", days);
    judge_.run(texts_["judge"]);
    std::string model = texts_["model"];
    for (int day = 0; day < days_; ++day) {
      texts_.set("DAY", std::to_string(day));
      model += "\n    " + texts_["day-partition"];
    }
    rig_.deploy(tools::Sketch(model));
  }

  double load() { return rig_.process("full"); }
  double append() { return take(days_ - 1, "process-add"); }
  double add_partition() { return take(days_++, "create-and-process"); }

 private:
  /// New rows arrive for a day, and the command loads them.
  double take(int day, const std::string& command) {
    texts_.set("DAY", std::to_string(day));
    texts_.set("PARTITION", std::to_string(day));
    texts_.set("RUN", std::to_string(arrivals_++));
    judge_.run(texts_["arrive"]);
    const double milliseconds = rig_.execute(texts_[command]);
    rig_.expect(texts_.queries(), judge_);
    return milliseconds;
  }

  Texts texts_;
  int days_;
  int arrivals_ = 0;
  tools::Duck judge_;
  Rig rig_;
};

}  // namespace

void measure_many_partitions(const Trial& trial) {
  if (!trial.wanted("partitions")) return;
  Texts texts = trial.workload.texts("partitions.txt");
  tools::Duck duck;
  texts.set_from(duck, "marks");
  const std::string rows = trial.workload.generated("partitions", texts, "@GENERATE@");
  const std::string few_days = texts.filled("@FEW@"), many_days = texts.filled("@MANY@");
  Side few(trial, texts, rows, few_days), many(trial, texts, rows, many_days);

  print_heading("By the number of partitions (ms)", {few_days, many_days});
  const auto measure = [&](const std::string& name, double (Side::*step)(), int runs) {
    std::vector<double> with_few, with_many;
    for (int run = 0; run < runs; ++run) {
      with_few.push_back((few.*step)());
      with_many.push_back((many.*step)());
    }
    trial.record({"partitions: " + name, median_when_warm(with_few), median_when_warm(with_many)});
  };
  measure("load all, once", &Side::load, 1);
  measure("append 200 rows", &Side::append, trial.quick_runs());
  measure("create and load one more", &Side::add_partition, trial.quick_runs());
}

}  // namespace ck::bench
