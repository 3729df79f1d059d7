#include "engine/refresh/policies.h"

namespace ck::engine {

Layout lay_out_partitions(Draft& draft, std::span<const refresh::Table* const> tables, DateTime /*today*/,
                          const refresh::Sources& /*sources*/) {
  const tmsl::Object* tree = draft.definition()->tree.get();
  for (const refresh::Table* table : tables) {
    const bool has_own = table->annotations.find("Cubekiln.Policy") != nullptr;
    if (has_own || (tree != nullptr && tmsl::model_of(*tree).children("tables")[table->index].has("refreshPolicy"))) {
      fail(ErrorKind::Unsupported, "The {} of {} is not supported.", has_own ? "policy" : "refreshPolicy",
           table->describe());
    }
  }
  return {};
}

void judge_by_policy(const refresh::Table& /*table*/, std::span<refresh::Verdict> /*verdicts*/, DateTime /*today*/,
                     const refresh::Sources& /*sources*/) {}

}  // namespace ck::engine
