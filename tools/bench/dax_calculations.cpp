// What DAX calculations cost beside the plain query of the same rows, and beside DuckDB's SQL for the same result.

#include <map>

#include "base/error.h"
#include "bench/judge.h"
#include "bench/peer.h"
#include "bench/rig.h"
#include "bench/stopwatch.h"

namespace ck::bench {
namespace {

struct Calculation {
  Query plain;
  Query query;
};

std::vector<Calculation> wanted_calculations(const Trial& trial, Texts& texts) {
  std::vector<Calculation> calculations;
  for (const auto& [grain, column] :
       std::map{std::pair{std::string("brand"), "p_brand1"}, {"category", "p_category"}}) {
    texts.set("GRAIN", grain);
    texts.set("COLUMN", column);
    Query plain;
    for (Query& query : texts.queries()) {
      query.name = "dax-calc-" + texts.filled(query.name);
      const auto is_twin = [&](const Calculation& other) { return other.query.name == query.name; };
      if (query.name == "dax-calc-plain") {
        plain = query;
      } else if (trial.wanted(query.name) && std::ranges::none_of(calculations, is_twin)) {
        calculations.emplace_back(plain, query);
      }
    }
  }
  return calculations;
}

}  // namespace

void measure_dax_calculations(const Trial& trial) {
  Texts texts = trial.workload.texts("dax_calculations.txt");
  const std::vector<Calculation> calculations = wanted_calculations(trial, texts);
  if (calculations.empty()) return;

  tools::TabularSketch sketch = trial.workload.tabular_sketch(false);
  sketch.merge(texts["calculations"]);
  Rig rig(trial, "model", trial.workload.source_folder());
  rig.deploy(sketch);
  rig.refresh("full");
  Peer peer(texts, trial.folder + "/peer.duckdb");
  peer.load(false);

  std::vector<Figure> against_plain, against_peer;
  for (const auto& [plain, query] : calculations) {
    const tools::Rows expected = rows_with_values(peer.plain(), query.sql);
    rig.expect(plain, rows_with_values(peer.plain(), plain.sql));
    rig.expect(query, expected);
    expect_equal("The tuned peer's answer to " + query.name, expected, rows_with_values(peer.tuned(), query.sql));
    if (trial.method.runs == 0) continue;
    std::vector<double> without, with, from_file, tuned;
    for (int run = 0; run < trial.method.runs; ++run) {
      without.push_back(rig.time(plain));
      with.push_back(rig.time(query));
      from_file.push_back(milliseconds_of([&] { peer.plain().run(query.sql); }));
      tuned.push_back(milliseconds_of([&] { peer.tuned().run(query.sql); }));
    }
    against_plain.push_back({query.name, median(without), median(with)});
    against_peer.push_back({query.name, median(with), median(from_file), median(tuned)});
  }
  print_heading("DAX calculations against the plain query (ms)", {"Plain", "Calculated"});
  for (const Figure& figure : against_plain) trial.record(figure);
  print_heading("DAX calculations against SQL (ms)", {"Cubekiln", "DuckDB plain", "DuckDB tuned"});
  for (const Figure& figure : against_peer) trial.record(figure);
}

}  // namespace ck::bench
