#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/parallel.h"
#include "bench/benchmark.h"
#include "support/folder.h"
#include "support/trino.h"

int main(int argc, char** argv) {
  using namespace ck::bench;
  constexpr int kSkipped = 77;
  Shape shape;
  Method method;
  std::vector<double> scales = {1};
  std::string source, keep, cache = CUBEKILN_BENCH_CACHE;
  CLI::App app("Times processing and queries against DuckDB; see docs/testing.md.");
  auto* given =
      app.add_option("--source", source, "Use these Parquet files and generate none")->check(CLI::ExistingDirectory);
  app.add_option("--scale", scales, "Each unit is 6 million fact rows. Give two to see the growth [1]")
      ->check(CLI::PositiveNumber)
      ->excludes(given);
  app.add_option("--seed", shape.seed, "Decides the rows [1]")->excludes(given);
  app.add_option("--customers", shape.customers, "Members of the customer dimension [30,000 times the scale]")
      ->check(CLI::PositiveNumber)
      ->excludes(given);
  app.add_flag("--awkward", shape.awkward, "Skew, NULL keys and measures, sparse and text keys");
  app.add_option("--runs", method.runs, "Timed runs of each query or change; 0 only checks the answers [7]")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--only", method.only,
                 "Measure only these: load, Q2.1, 'P*', agg-load, 'agg-Q*', append, replace, move, postgresql-load, "
                 "odbc-load, '*changes', daily, partitions, update, selective, busy, 'calc*', 'sparse*', 'dax-*', "
                 "'tabular-*', discover, 'live-*', 'postgresql-live-*', 'process-*', 'refresh-*', 'source-*', 'm-*', "
                 "'column-*', 'table-*', '*verify', '*backup*', '*restore*', '*start*', 'cli-*', 'rest-*', 'large-*', "
                 "'*role-*', '*clients*', '*growth-*'");
  app.add_option("--memory", method.memory, "The servers' memory limit, such as 2GB");
  app.add_flag(
      "--trino", method.on_trino,
      "Measure on a Trino instead: trino-Q2.1, 'trino-dax-*', trino-growth, trino-load, trino-holap, trino-worker");
  app.add_option("--cache", cache, "Where generated rows are kept [bench in the build folder]");
  app.add_option("--keep", keep, "Work in a new folder under this one, and leave it there");
  CLI11_PARSE(app, argc, argv);

  const char* ci = std::getenv("CI");
  if (method.on_trino && ck::tools::Trino::installation().empty() &&
      (ci == nullptr || std::string_view(ci) != "true")) {
    print_line("Skipped: CUBEKILN_TRINO names no Trino. ./dev scale installs one.");
    return kSkipped;
  }
  try {
    std::vector<std::vector<Figure>> results;
    for (const double scale : scales) {
      shape.scale = scale;
      const Workload workload(shape, cache, source);
      ck::tools::TemporaryFolder folder(keep.empty() ? cache : keep);
      if (!keep.empty()) folder.keep();
      method.folder = folder.path();
      method.keep = !keep.empty();
      print_line(ck::format("{}Rows: {}\nWork: {}\nThreads: {}", results.empty() ? "" : "\n", workload.source_folder(),
                            folder.path(), ck::worker_count()));
      results.push_back(run_benchmark(workload, method));
    }
    if (scales.size() > 1) {
      print_growth(ck::format("Growth from scale {} to {} (times)", scales.front(), scales.back()), results.front(),
                   results.back());
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
