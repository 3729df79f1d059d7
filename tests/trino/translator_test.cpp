// Trino runs source/translation_test.cpp.

#include "source/translation_fixture.h"
#include "trino/cluster.h"

namespace ck::source {
namespace {

std::string in_trino(const test::Scratch& folder) {
  const tools::Trino* trino = shared_trino();
  if (trino == nullptr) return "";
  static const test::Scratch kept;
  for (const std::string name : {"One", "People", "Cities"}) {
    if (!std::filesystem::create_directory(kept.path(name))) continue;
    std::filesystem::copy(folder.path(name + ".parquet"), kept.path(name));
    trino->add_table(name, kept.path(name), "cases");
  }
  // The cases state an order, which Trino would drop from a subquery and lose between threads. It plans each
  // round of a recursion ahead, which takes long.
  return trino->url("cases") + "?sessionProperties=skip_redundant_sort:false;task_concurrency:1;max_recursion_depth:3";
}

const Translator kTrino{.name = "Trino",
                        .load = in_trino,
                        .own_words = {{"Nobody' does not exist", "nobody' does not exist"},
                                      {"than one row", "returned multiple rows"},
                                      {"recurs more than 100 times", "Recursion depth limit exceeded (3)"}},
                        .longest_union = 50,
                        .values_at_once = 12};

INSTANTIATE_TEST_SUITE_P(, Translation, testing::Values(kTrino), testing::PrintToStringParamName());

}  // namespace
}  // namespace ck::source
