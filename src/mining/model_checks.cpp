#include <algorithm>

#include "base/text.h"
#include "mining/algorithm.h"
#include "mining/buckets.h"
#include "mining/columns.h"

namespace ck::mining {
namespace {

std::string_view remedy_for(const StructureColumn& source, const std::vector<Content>& accepted) {
  const auto takes = [&](Content content) { return std::ranges::contains(accepted, content); };
  const bool is_number = source.type != DataType::Text && source.type != DataType::Boolean;
  if (source.content == Content::KeyTime) return "Make it an ordinary key, or use Microsoft_Time_Series.";
  if (source.content == Content::KeySequence) return "Make it an ordinary key, or use Microsoft_Sequence_Clustering.";
  if (source.content == Content::Continuous && takes(Content::Discretized)) {
    return "Discretize it, or leave it out of the model.";
  }
  if (source.content < Content::Key && is_number && takes(Content::Continuous)) {
    return "Make it Continuous, or leave it out of the model.";
  }
  return "Leave it out of the model, or use another algorithm.";
}

void check_column(const Structure& structure, const Model& model, const Algorithm& algorithm,
                  const ModelColumn& column) {
  const StructureColumn& source = structure.columns[column.source];
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorKind::Invalid, "The column '{}' of the mining model '{}' has the content type {}, {}", column.name,
         model.name, to_string(source.content), reason);
  };
  const bool needs_number = source.content == Content::Continuous || source.content == Content::Discretized ||
                            source.content == Content::KeyTime;
  if (needs_number && (source.type == DataType::Text || source.type == DataType::Boolean)) {
    refuse(ck::format("which needs numbers or dates, but its data type is {}. Change either type.",
                      to_string(source.type)));
  }
  if (source.content == Content::Discretized && (source.buckets < 0 || source.buckets > kMaxBuckets)) {
    refuse(ck::format("with {} buckets. Ask for 1 to {}.", source.buckets, kMaxBuckets));
  }
  if (source.is_key() && is_predicted(column.usage)) refuse("and a key cannot be predicted. Predict another column.");
  if (!source.is_key() && column.usage == Usage::Key)
    refuse("so it cannot be the key. Use the structure's key column.");
  if (source.content == Content::Table && column.table) refuse("and a nested table cannot hold another.");

  const Content content = column.existence_only && source.content < Content::Key ? Content::Discrete : source.content;
  const auto require = [&](const std::vector<Content>& accepted, std::string_view verb) {
    if (std::ranges::contains(accepted, content)) return;
    refuse(ck::format("which {} does not {}. {}", algorithm.name, verb, remedy_for(source, accepted)));
  };
  if (column.usage != Usage::PredictOnly) require(algorithm.inputs, "accept");
  if (is_predicted(column.usage)) require(algorithm.predicted, "predict");
}

void check_keys(const Structure& structure, const Model& model) {
  const auto count_keys = [&](std::optional<std::size_t> table) {
    return std::ranges::count_if(model.columns, [&](const ModelColumn& column) {
      return column.table == table && structure.columns[column.source].is_key();
    });
  };
  if (count_keys(std::nullopt) == 0) {
    fail(ErrorKind::Invalid, "The mining model '{}' has no key column. Add the key of the structure '{}' to it.",
         model.name, structure.name);
  }
  for (const std::size_t table : columns_with(structure, model, std::nullopt, Content::Table)) {
    if (const auto keys = count_keys(table); keys != 1) {
      fail(ErrorKind::Invalid, "The nested table '{}' of the mining model '{}' has {} key column. Give it exactly one.",
           model.columns[table].name, model.name, keys == 0 ? "no" : "more than one");
    }
  }
}

std::vector<std::string> check_parameters(const Model& model, const Algorithm& algorithm) {
  std::vector<std::string> warnings;
  std::vector<std::string_view> seen;
  for (const auto& [name, value] : model.parameters) {
    const std::string upper = ascii_upper(name);
    const auto parameter = std::ranges::find(algorithm.parameters, upper, &Parameter::name);
    if (parameter == algorithm.parameters.end()) {
      std::vector<std::string> names;
      for (const Parameter& known : algorithm.parameters) names.emplace_back(known.name);
      fail(ErrorKind::Invalid, "The mining model '{}' sets the parameter {}, which {} does not have. It has {}.",
           model.name, name, algorithm.name, join(names, ", "));
    }
    if (std::ranges::contains(seen, parameter->name)) {
      fail(ErrorKind::Invalid, "The mining model '{}' sets the parameter {} twice.", model.name, parameter->name);
    }
    seen.push_back(parameter->name);
    if (trim(value).empty()) continue;
    if (parameter->type != DataType::Text) parameter_number(model, parameter->name);
    if (!parameter->is_honoured) {
      warnings.push_back(
          ck::format("The parameter {} of the mining model '{}' has no effect: it tunes a method that {} does "
                     "not use here.",
                     parameter->name, model.name, algorithm.name));
    }
  }
  return warnings;
}

}  // namespace

std::vector<std::string> check_model(const Structure& structure, const Model& model) {
  const Algorithm& algorithm = algorithm_named(model.algorithm);
  for (const ModelColumn& column : model.columns) check_column(structure, model, algorithm, column);
  check_keys(structure, model);
  if (algorithm.needs_predicted && std::ranges::none_of(model.columns, is_predicted, &ModelColumn::usage)) {
    fail(ErrorKind::Invalid,
         "The mining model '{}' has no predictable column, and {} needs one. Set a column's usage to Predict or "
         "PredictOnly.",
         model.name, algorithm.name);
  }
  std::vector<std::string> warnings = check_parameters(model, algorithm);
  for (const ModelColumn& column : model.columns) {
    if (!column.regressor || algorithm.name == "Microsoft_Linear_Regression") continue;
    warnings.push_back(format("The flag REGRESSOR on column '{}' of the mining model '{}' has no effect with {}.",
                              column.name, model.name, algorithm.name));
  }
  if (algorithm.check != nullptr) algorithm.check(structure, model);
  return warnings;
}

}  // namespace ck::mining
