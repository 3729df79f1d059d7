#include "bench/benchmark.h"

#include <fnmatch.h>

#include <filesystem>

#include "base/error.h"
#include "bench/trial.h"

namespace ck::bench {
namespace {

struct Group {
  const char* folder;
  void (*measure)(const Trial&);
  bool on_trino = false;
};
constexpr Group kGroups[] = {
    {"queries", measure_loads_and_queries},
    {"refresh", measure_refreshes},
    {"tabular-refresh", measure_tabular_refreshes},
    {"changes", measure_change_detection},
    {"databases", measure_database_loads},
    {"daily", measure_daily_partition},
    {"partitions", measure_many_partitions},
    {"update", measure_dimension_updates},
    {"selective", measure_selective_queries},
    {"busy", measure_queries_during_loads},
    {"calculations", measure_calculations},
    {"dax-calculations", measure_dax_calculations},
    {"metadata", measure_metadata},
    {"clients", measure_many_clients},
    {"cases", measure_cases},
    {"live", measure_live_queries},
    {"trino", measure_on_trino, true},
};

}  // namespace

bool Trial::wanted(const std::string& name) const {
  const auto matches = [&](const std::string& pattern) { return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0; };
  return method.only.empty() || std::ranges::any_of(method.only, matches);
}

void Trial::record(const Figure& figure) const {
  figures.push_back(figure);
  print_figure(figure);
}

std::vector<Figure> run_benchmark(const Workload& workload, const Method& method) {
  std::vector<Figure> figures;
  for (const Group& group : kGroups) {
    if (group.on_trino != method.on_trino) continue;
    const Trial trial{workload, method, method.folder + "/" + group.folder, figures};
    std::filesystem::create_directory(trial.folder);
    group.measure(trial);
    if (!method.keep) std::filesystem::remove_all(trial.folder);
  }
  if (figures.empty()) fail(ErrorKind::Invalid, "No measurement has such a name.");
  print_line("\nEvery answer equals DuckDB's.");
  return figures;
}

}  // namespace ck::bench
