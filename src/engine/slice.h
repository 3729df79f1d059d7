#pragma once

#include <memory>
#include <vector>

#include "process/run.h"

namespace ck::engine {

/// For `process::Environment::read_slice`: binds a partition's slice as MDX, and gives the filters that its rows must
/// pass. Only the dimensions need to be processed. Copies share the cubes of the last snapshot that any was given, so
/// names are indexed once for all partitions. Safe for any number of threads.
class SliceReader {
 public:
  SliceReader();

  std::vector<scan::Filter> operator()(const std::shared_ptr<const data::Snapshot>& snapshot,
                                       process::PartitionRef partition, const Job& job) const;

 private:
  class Cubes;
  std::shared_ptr<Cubes> cubes_;
};

}  // namespace ck::engine
