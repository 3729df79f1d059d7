#include "bench/workload.h"

#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "support/duck.h"
#include "support/folder.h"

namespace ck::bench {
namespace {

namespace fs = std::filesystem;

std::string declared_tables(const Texts& steps) {
  tools::Duck duck;
  duck.run(steps["columns"]);
  return tools::declare_tables(duck);
}

}  // namespace

std::string Shape::name() const {
  return ck::format("scale-{}-seed-{}{}{}", scale, seed, customers > 0 ? ck::format("-customers-{}", customers) : "",
                    awkward ? "-awkward" : "");
}

Workload::Workload(const Shape& shape, const std::string& cache, const std::string& source_folder)
    : shape_(shape), cache_(fs::weakly_canonical(fs::absolute(cache))) {
  fs::create_directories(cache_);
  if (!source_folder.empty()) {
    source_folder_ = fs::canonical(source_folder);
    return;
  }
  const std::string variables = ck::format(
      "SET VARIABLE scale = {}::DOUBLE; SET VARIABLE seed = {}; SET VARIABLE customers = {}; SET VARIABLE awkward = "
      "{};",
      shape.scale, shape.seed, shape.customers, shape.awkward);
  source_folder_ =
      generated("rows", texts("queries.txt"), variables + "@KEYS@" + read_file(CUBEKILN_BENCH_FILES "/generate.sql"));
}

Texts Workload::texts(const std::string& file, const std::string& other_file) const {
  std::vector<std::string> files = {CUBEKILN_BENCH_FILES "/workload.txt", CUBEKILN_BENCH_FILES "/" + file};
  if (!other_file.empty()) files.push_back(CUBEKILN_BENCH_FILES "/" + other_file);
  Texts texts(files, shape_.awkward);
  texts.set_path("FOLDER", source_folder_);
  texts.set("SCALE", ck::format("{}", shape_.scale));
  texts.set("SEED", ck::format("{}", shape_.seed));
  return texts;
}

tools::Sketch Workload::sketch(bool with_aggregations) const {
  const Texts steps = texts("queries.txt");
  tools::Sketch sketch(declared_tables(steps));
  sketch.merge(steps["cube"]);
  if (shape_.awkward) sketch.merge(steps["nulls"]);
  if (with_aggregations) sketch.merge(steps["aggregations"]);
  return sketch;
}

tools::TabularSketch Workload::tabular_sketch(bool with_aggregations) const {
  const Texts steps = texts("queries.txt");
  tools::TabularSketch sketch;
  sketch.merge(steps["tabular"], declared_tables(steps));
  if (with_aggregations) sketch.merge(steps["tabular-aggregations"]);
  return sketch;
}

std::string Workload::generated(const std::string& name, Texts texts, const std::string& sql) const {
  // The name follows the generator's text, so that rows from an older one are never reused.
  texts.set("OUT", "");
  const auto fingerprint = static_cast<std::uint32_t>(std::hash<std::string>{}(texts.filled(sql)));
  std::string folder = ck::format("{}/{}-{}-{:08x}", cache_, shape_.name(), name, fingerprint);
  if (fs::exists(folder)) return folder;

  const tools::TemporaryFolder unfinished(cache_);
  texts.set_path("OUT", unfinished.path());
  tools::Duck().run(texts.filled(sql));
  fs::rename(unfinished.path(), folder);
  return folder;
}

}  // namespace ck::bench
