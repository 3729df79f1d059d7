#include "dmx/assl.h"

namespace ck::dmx {
namespace {

constexpr std::string_view kEngine = "http://schemas.microsoft.com/analysisservices/2003/engine";
constexpr std::string_view kEngine2008 = "http://schemas.microsoft.com/analysisservices/2008/engine/100/100";
constexpr std::string_view kSchema = "http://www.w3.org/2001/XMLSchema";

xml::Element element(std::string_view name, std::string_view text = {}) {
  return {.space = std::string(kEngine), .name = std::string(name), .text = std::string(text)};
}

xml::Element& add(xml::Element& parent, std::string_view name, std::string_view text = {}) {
  return parent.children.emplace_back(element(name, text));
}

void add_holdout(xml::Element& parent, std::string_view name, std::int64_t number) {
  if (number == 0) return;
  xml::Element& added = add(parent, name, std::to_string(number));
  added.space = kEngine2008;
  added.prefix = "ddl100_100";
}

void add_filter(xml::Element& parent, std::string_view filter) {
  if (!filter.empty()) add(parent, "Filter", filter);
}

void add_flag(xml::Element& column, std::string_view flag) {
  xml::Element* flags = column.child("ModelingFlags");
  add(flags != nullptr ? *flags : add(column, "ModelingFlags"), "ModelingFlag", flag);
}

void set_type(xml::Element& typed, std::string_view type) {
  typed.attributes.push_back({std::string(xml::kSchemaInstance), "xsi", "type", std::string(type)});
}

template <typename Named>
xml::Element named(std::string_view name, const Named& object) {
  xml::Element result = element(name);
  add(result, "ID", object.id);
  add(result, "Name", object.name);
  return result;
}

std::string_view type_name(DataType type) {
  switch (type) {
    case DataType::Boolean: return "Boolean";
    case DataType::Integer: return "Long";
    case DataType::Double: return "Double";
    case DataType::DateTime: return "Date";
    default: return "Text";
  }
}

void describe_scalar(const mining::StructureColumn& column, xml::Element& result) {
  set_type(result, "ScalarMiningStructureColumn");
  if (column.is_key()) add(result, "IsKey", "true");
  add(result, "Type", type_name(column.type));
  if (!column.distribution.empty()) add(result, "Distribution", column.distribution);
  if (column.not_null) add_flag(result, "NOT NULL");
  add(result, "Content", to_string(column.content));
  if (column.content != mining::Content::Discretized) return;
  constexpr auto kMethods = std::to_array<std::string_view>({"Automatic", "EqualAreas", "Clusters"});
  add(result, "DiscretizationMethod", kMethods[std::to_underlying(column.discretization)]);
  if (column.buckets != 0) add(result, "DiscretizationBucketCount", std::to_string(column.buckets));
}

xml::Element structure_columns(const mining::Structure& structure, std::optional<std::size_t> table) {
  xml::Element columns = element("Columns");
  for (std::size_t i = 0; i < structure.columns.size(); ++i) {
    const mining::StructureColumn& column = structure.columns[i];
    if (column.table != table) continue;
    xml::Element& result = columns.children.emplace_back(named("Column", column));
    if (column.content == mining::Content::Table) {
      set_type(result, "TableMiningStructureColumn");
      result.children.push_back(structure_columns(structure, i));
    } else {
      describe_scalar(column, result);
    }
  }
  return columns;
}

xml::Element model_columns(const mining::Structure& structure, const mining::Model& model,
                           std::optional<std::size_t> table) {
  constexpr auto kUsages = std::to_array<std::string_view>({"Input", "Predict", "PredictOnly", "Key"});
  xml::Element columns = element("Columns");
  for (std::size_t i = 0; i < model.columns.size(); ++i) {
    const mining::ModelColumn& column = model.columns[i];
    if (column.table != table) continue;
    const mining::StructureColumn& source = structure.columns[column.source];
    xml::Element& result = columns.children.emplace_back(named("Column", column));
    add(result, "SourceColumnID", source.id);
    if (column.usage != mining::Usage::Input) add(result, "Usage", kUsages[std::to_underlying(column.usage)]);
    add_filter(result, column.filter);
    if (source.content == mining::Content::Table) result.children.push_back(model_columns(structure, model, i));
    if (column.regressor) add_flag(result, "REGRESSOR");
    if (column.existence_only) add_flag(result, "MODEL_EXISTENCE_ONLY");
  }
  return columns;
}

std::string_view schema_type(const std::string& text) {
  const std::optional<Value> number = try_convert(text, DataType::Double);
  if (!number || number->is_null()) return "xsd:string";
  const bool is_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  return is_whole && std::abs(number->real()) <= INT32_MAX ? "xsd:int" : "xsd:double";
}

xml::Element parameters_of(const mining::Model& model) {
  xml::Element parameters = element("AlgorithmParameters");
  for (const auto& [name, text] : model.parameters) {
    xml::Element& parameter = add(parameters, "AlgorithmParameter");
    add(parameter, "Name", name);
    xml::Element& value = add(parameter, "Value", text);
    set_type(value, schema_type(text));
    value.declarations.push_back({"xsd", std::string(kSchema)});
  }
  return parameters;
}

}  // namespace

xml::Element to_assl(const mining::Structure& structure) {
  xml::Element result = named("MiningStructure", structure);
  add_holdout(result, "HoldoutMaxPercent", structure.holdout_percent);
  add_holdout(result, "HoldoutMaxCases", structure.holdout_cases);
  add_holdout(result, "HoldoutSeed", structure.holdout_seed);
  result.children.push_back(structure_columns(structure, {}));
  if (structure.models.empty()) return result;
  xml::Element& models = add(result, "MiningModels");
  for (const mining::Model& model : structure.models) models.children.push_back(to_assl(structure, model));
  return result;
}

xml::Element to_assl(const mining::Structure& structure, const mining::Model& model) {
  xml::Element result = named("MiningModel", model);
  add(result, "Algorithm", model.algorithm);
  if (!model.parameters.empty()) result.children.push_back(parameters_of(model));
  if (model.allows_drillthrough) add(result, "AllowDrillThrough", "true");
  result.children.push_back(model_columns(structure, model, {}));
  add_filter(result, model.filter);
  return result;
}

}  // namespace ck::dmx
