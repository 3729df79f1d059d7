#pragma once

#include <cstdint>
#include <string>

#include "bench/texts.h"
#include "support/sketch.h"
#include "support/tabular_sketch.h"

namespace ck::bench {

/// What decides the generated rows.
struct Shape {
  double scale = 1;
  std::int64_t seed = 1;
  std::int64_t customers = 0;  ///< 0 means 30,000 for each unit of scale.
  bool awkward = false;

  std::string name() const;
};

/// The warehouse's rows and models, and the texts that go with them.
class Workload {
 public:
  /// With no source folder, the rows are generated.
  Workload(const Shape& shape, const std::string& cache, const std::string& source_folder);

  const std::string& source_folder() const { return source_folder_; }
  const std::string& cache() const { return cache_; }
  /// The steps of workload.txt and of these files, with the marks FOLDER, SCALE and SEED.
  Texts texts(const std::string& file, const std::string& other_file = "") const;
  /// The cube of workload.txt. It lists no partitions.
  tools::Sketch sketch(bool with_aggregations) const;
  /// Its tabular model, likewise.
  tools::TabularSketch tabular_sketch(bool with_aggregations) const;
  /// The folder in the cache that holds what this SQL writes into `@OUT@`. It runs only if the folder is missing.
  std::string generated(const std::string& name, Texts texts, const std::string& sql) const;

 private:
  Shape shape_;
  std::string cache_;
  std::string source_folder_;
};

}  // namespace ck::bench
