// Loads from PostgreSQL, against the rate at which the same rows can be pulled and thrown away.

#include <future>

#include "base/error.h"
#include "bench/postgres_copy.h"
#include "bench/pull.h"
#include "bench/rig.h"
#include "bench/stopwatch.h"

namespace ck::bench {
namespace {

struct Protocol {
  const char* name;
  std::string (tools::Postgres::Database::*url)() const;
  std::uint64_t (*pull)(const std::string& url, const std::string& sql);
};
constexpr Protocol kProtocols[] = {{"postgresql-load", &tools::Postgres::Database::url, pull_by_copy},
                                   {"odbc-load", &tools::Postgres::Database::odbc_url, pull_by_odbc}};

class DatabaseLoads {
 public:
  explicit DatabaseLoads(const Trial& trial) : trial_(trial), texts_(trial.workload.texts("database_loads.txt")) {
    judge_.run(texts_["judge"]);
    texts_.set_from(judge_, "marks");
    rows_ = std::stoull(texts_.filled("@ROWS@"));
    copy_to_postgres(judge_, texts_["tables"], database_, trial.folder);
    print_heading(ck::format("{} rows from PostgreSQL (ms)", rows_), {"Cubekiln", "thrown away"});
  }

  void measure(const Protocol& protocol, int connections) {
    const std::string url = (database_.*protocol.url)();
    Rig rig(trial_, ck::format("{}-{}", protocol.name, connections), trial_.workload.source_folder());
    texts_.set("CONNECTIONS", std::to_string(connections));
    tools::Sketch sketch = trial_.workload.sketch(false);
    sketch.merge(texts_["layout"]);
    rig.deploy(sketch, url);
    rig.process("structure cube SSB");
    std::vector<double> loads, pulls;
    for (int run = 0; run < trial_.slow_runs(); ++run) {
      loads.push_back(rig.process("full group SSB/Orders"));
      pulls.push_back(milliseconds_of([&] { pull(protocol, url, connections); }));
      rig.expect(texts_.queries(), judge_);
      rig.process("clear group SSB/Orders");
    }
    trial_.record({ck::format("{}, {}", protocol.name, connections == 1 ? "one connection" : "two connections"),
                   median(loads), median(pulls)});
  }

 private:
  void pull(const Protocol& protocol, const std::string& url, int connections) const {
    auto late =
        std::async(connections > 1 ? std::launch::async : std::launch::deferred, protocol.pull, url, texts_["late"]);
    std::uint64_t rows = protocol.pull(url, texts_["early"]);
    rows += late.get();
    if (rows != rows_) fail(ErrorKind::Invalid, "Beside {}, {} rows of {} were pulled.", protocol.name, rows, rows_);
  }

  const Trial& trial_;
  Texts texts_;
  tools::Duck judge_;
  tools::Postgres server_;
  tools::Postgres::Database database_ = server_.create_database();
  std::uint64_t rows_ = 0;
};

}  // namespace

void measure_database_loads(const Trial& trial) {
  std::optional<DatabaseLoads> loads;
  for (const Protocol& protocol : kProtocols) {
    if (!trial.wanted(protocol.name)) continue;
    if (!loads) loads.emplace(trial);
    for (const int connections : {1, 2}) loads->measure(protocol, connections);
  }
}

}  // namespace ck::bench
