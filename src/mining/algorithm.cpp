#include "mining/algorithm.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "mining/algorithms/all.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

const Parameter& parameter_of(const Model& model, std::string_view name) {
  const std::vector<Parameter>& parameters = algorithm_named(model.algorithm).parameters;
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  check(found != parameters.end(), "an algorithm asks only for its own parameters");
  return *found;
}

}  // namespace

std::span<const Algorithm> algorithms() {
  static const std::vector<Algorithm> all{association_rules(), clustering(),          decision_trees(),
                                          linear_regression(), logistic_regression(), naive_bayes(),
                                          neural_network(),    sequence_clustering(), time_series()};
  return all;
}

const Algorithm& algorithm_named(std::string_view name) {
  for (const Algorithm& algorithm : algorithms()) {
    if (equals_ignoring_case(algorithm.name, name)) return algorithm;
  }
  std::vector<std::string> names;
  for (const Algorithm& algorithm : algorithms()) names.emplace_back(algorithm.name);
  fail(ErrorKind::Invalid, "There is no mining algorithm '{}'. Use one of {}.", name, join(names, ", "));
}

std::string parameter_text(const Model& model, std::string_view name) {
  for (const auto& [given, value] : model.parameters) {
    if (equals_ignoring_case(given, name) && !trim(value).empty()) return std::string(trim(value));
  }
  return std::string(parameter_of(model, name).otherwise);
}

double parameter_number(const Model& model, std::string_view name) {
  const Parameter& parameter = parameter_of(model, name);
  const std::string text = parameter_text(model, name);
  const std::optional<Value> value = try_convert(text, DataType::Double);
  const double number = value && !value->is_null() ? value->real() : std::nan("");
  const bool is_whole = parameter.type == DataType::Integer;
  if (number >= parameter.least && number <= parameter.most && (!is_whole || number == std::floor(number)))
    return number;
  fail(ErrorKind::Invalid, "The parameter {} of the mining model '{}' is '{}'. It must be a {} from {} to {}.", name,
       model.name, text, is_whole ? "whole number" : "number", caption_of(parameter.least), caption_of(parameter.most));
}

}  // namespace ck::mining
