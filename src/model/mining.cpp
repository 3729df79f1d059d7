#include "model/mining.h"

#include <array>

#include "model/model.h"

namespace ck::mining {

std::span<const Structure> structures_of(const model::Database& database) {
  return database.mining_structures ? *database.mining_structures : std::span<const Structure>();
}

const Model& model_of(const model::Database& database, star::MiningModelRef model) {
  return structures_of(database)[model.structure].models[model.index];
}

std::string_view to_string(Content content) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"Discrete", "Continuous", "Discretized", "Key", "Key Time", "Key Sequence", "Table"});
  return kNames[std::to_underlying(content)];
}

}  // namespace ck::mining
