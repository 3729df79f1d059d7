#pragma once

// One record for each algorithm drives the checks of a model, its training, `DMSCHEMA_MINING_SERVICES` and
// `DMSCHEMA_MINING_SERVICE_PARAMETERS`.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "model/mining.h"

namespace ck::mining {

class Learned;
class Loader;
struct Training;

struct Parameter {
  std::string_view name;
  DataType type = DataType::Integer;  ///< `Integer`, `Double` or `Text`.
  std::string_view otherwise;         ///< The default.
  double least = 0;
  double most = 0;
  bool is_honoured =
      true;  ///< Otherwise it tunes a method of Microsoft's that ours is not, and setting it is a warning.
  std::string_view description;
};

struct Algorithm {
  std::string_view name;  ///< `Microsoft_Naive_Bayes`
  std::string_view description;
  int service_type = 0;  ///< Microsoft's bits: 1 classification, 2 clustering, 4 association, 8 density, 16 sequence.
  std::vector<Content> inputs;     ///< With the kinds of key, and `Table` if it takes nested tables.
  std::vector<Content> predicted;  ///< Likewise.
  bool needs_predicted = true;
  bool makes_dimensions = false;
  bool allows_drillthrough = false;
  std::vector<Parameter> parameters;

  /// What else it asks of a model's columns and parameters. It may be null.
  void (*check)(const Structure& structure, const Model& model) = nullptr;
  std::unique_ptr<Learned> (*train)(const Training& training) = nullptr;
  std::unique_ptr<Learned> (*load)(Loader& loader) = nullptr;
};

std::span<const Algorithm> algorithms();
/// Without regard to case. Fails on any other name, and lists the names.
const Algorithm& algorithm_named(std::string_view name);

/// A parameter of the model's algorithm, as the model sets it, or its default.
std::string parameter_text(const Model& model, std::string_view name);
/// Fails unless it is within its range.
double parameter_number(const Model& model, std::string_view name);

/// Fails, naming the column or parameter and what to do, unless the model suits its algorithm. Returns warnings.
std::vector<std::string> check_model(const Structure& structure, const Model& model);

}  // namespace ck::mining
