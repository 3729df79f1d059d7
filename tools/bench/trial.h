#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bench/benchmark.h"

namespace ck::bench {

/// What a group of measurements works with.
struct Trial {
  const Workload& workload;
  const Method& method;
  std::string folder;  ///< An empty one of its own.
  std::vector<Figure>& figures;

  bool wanted(const std::string& name) const;
  /// How often to do something quick. The first time only warms up: see `median_when_warm`.
  int quick_runs() const { return method.runs + 1; }
  int slow_runs(int most = 3) const { return std::clamp(method.runs, 1, most); }
  void record(const Figure& figure) const;
};

// The groups. Each does nothing unless one of its measurements is wanted.
void measure_loads_and_queries(const Trial& trial);
void measure_calculations(const Trial& trial);
void measure_dax_calculations(const Trial& trial);
void measure_refreshes(const Trial& trial);
void measure_tabular_refreshes(const Trial& trial);
void measure_change_detection(const Trial& trial);
void measure_database_loads(const Trial& trial);
void measure_daily_partition(const Trial& trial);
void measure_many_partitions(const Trial& trial);
void measure_dimension_updates(const Trial& trial);
void measure_selective_queries(const Trial& trial);
void measure_metadata(const Trial& trial);
void measure_queries_during_loads(const Trial& trial);
void measure_many_clients(const Trial& trial);
void measure_cases(const Trial& trial);
void measure_live_queries(const Trial& trial);
void measure_on_trino(const Trial& trial);

}  // namespace ck::bench
