#pragma once

#include <string>
#include <vector>

#include "bench/report.h"
#include "bench/workload.h"

namespace ck::bench {

struct Method {
  int runs = 7;                   ///< 0 does each thing once, to check the answers.
  std::vector<std::string> only;  ///< Shell patterns for the names of measurements; none means all.
  std::string folder;             ///< An empty one, for both sides' files.
  std::string memory;             ///< The servers' `--memory`; empty for their default.
  bool keep = false;              ///< Otherwise each group of measurements removes its files when it ends.
  bool on_trino = false;          ///< The measurements that start a Trino, in place of all others.
};

/// Prints each figure as it is measured. Fails on the first answer that is not DuckDB's.
std::vector<Figure> run_benchmark(const Workload& workload, const Method& method);

}  // namespace ck::bench
