// What bitmap indexes gain on selective queries, and what they cost.

#include "bench/rig.h"

namespace ck::bench {

void measure_selective_queries(const Trial& trial) {
  if (!trial.wanted("selective")) return;
  Texts texts = trial.workload.texts("selective.txt");
  tools::Duck judge;
  judge.run(texts["columns"]);
  texts.set_from(judge, "marks");
  const std::vector<Query> queries = texts.queries();

  const std::string& rows = trial.workload.source_folder();
  Rig indexed(trial, "indexed", rows), bare(trial, "bare", rows);
  const auto load = [&](Rig& rig, std::string_view words) {
    rig.deploy(trial.workload.sketch(false));
    rig.process("structure cube SSB");
    const double milliseconds = rig.process(words);
    rig.expect(queries, judge);
    return milliseconds;
  };
  print_heading("With bitmap indexes and without", {"ProcessFull", "ProcessData"});
  trial.record({"selective: load the facts, once (ms)", load(indexed, "full cube SSB"), load(bare, "data cube SSB")});
  trial.record({"selective: size (MB)", indexed.stored_megabytes(), bare.stored_megabytes()});
  for (const Query& query : queries) {
    std::vector<double> with, without;
    for (int run = 0; run < trial.quick_runs(); ++run) {
      with.push_back(indexed.time(query));
      without.push_back(bare.time(query));
    }
    trial.record({"selective: " + query.name + " (ms)", median_when_warm(with), median_when_warm(without)});
  }
}

}  // namespace ck::bench
