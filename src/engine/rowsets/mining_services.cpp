// The `DMSCHEMA` rowsets that describe the mining algorithms and DMX.

#include "base/text.h"
#include "dmx/functions.h"
#include "engine/rowsets/answer.h"
#include "mining/algorithm.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr Field kServices[] = {{"SERVICE_NAME"},
                               {"SERVICE_TYPE_ID", UnsignedInt},
                               {"SERVICE_DISPLAY_NAME"},
                               {"SERVICE_GUID", Uuid},
                               {"DESCRIPTION"},
                               {"PREDICTION_LIMIT", UnsignedInt},
                               {"SUPPORTED_DISTRIBUTION_FLAGS"},
                               {"SUPPORTED_INPUT_CONTENT_TYPES"},
                               {"SUPPORTED_PREDICTION_CONTENT_TYPES"},
                               {"SUPPORTED_MODELING_FLAGS"},
                               {"SUPPORTED_SOURCE_QUERY"},
                               {"TRAINING_COMPLEXITY", Int},
                               {"PREDICTION_COMPLEXITY", Int},
                               {"EXPECTED_QUALITY", Int},
                               {"SCALING", Int},
                               {"ALLOW_INCREMENTAL_INSERT", Boolean},
                               {"ALLOW_PMML_INITIALIZATION", Boolean},
                               {"CONTROL", Int},
                               {"ALLOW_DUPLICATE_KEY", Boolean},
                               {"VIEWER_TYPE"},
                               {"HELP_FILE"},
                               {"HELP_CONTEXT", Int},
                               {"MSOLAP_SUPPORTS_ANALYSIS_SERVICES_DDL", Boolean},
                               {"MSOLAP_SUPPORTS_OLAP_MINING_MODELS", Boolean},
                               {"MSOLAP_SUPPORTS_DATA_MINING_DIMENSIONS", Boolean},
                               {"MSOLAP_SUPPORTS_DRILLTHROUGH", Boolean}};
constexpr Restriction kServiceRestrictions[] = {{"SERVICE_NAME"}, {"SERVICE_TYPE_ID", UnsignedInt}};
constexpr Field kParameters[] = {{"SERVICE_NAME"},
                                 {"PARAMETER_NAME"},
                                 {"PARAMETER_TYPE"},
                                 {"IS_REQUIRED", Boolean},
                                 {"PARAMETER_FLAGS", UnsignedInt},
                                 {"DESCRIPTION"},
                                 {"DEFAULT_VALUE"},
                                 {"VALUE_ENUMERATION"},
                                 {"HELP_FILE"},
                                 {"HELP_CONTEXT", Int}};
constexpr Restriction kParameterRestrictions[] = {{"SERVICE_NAME"}, {"PARAMETER_NAME"}};
constexpr Field kMiningFunctions[] = {{"SERVICE_NAME"},           {"FUNCTION_NAME"}, {"FUNCTION_SIGNATURE"},
                                      {"RETURNS_TABLE", Boolean}, {"DESCRIPTION"},   {"HELP_FILE"},
                                      {"HELP_CONTEXT", Int}};
constexpr Restriction kFunctionRestrictions[] = {{"SERVICE_NAME"}, {"FUNCTION_NAME"}};

std::string listed(std::span<const mining::Content> contents) {
  std::vector<std::string> names;
  for (const mining::Content content : contents) names.push_back(ascii_upper(to_string(content)));
  return join(names, ",");
}

void list_services(Answer& answer) {
  for (const mining::Algorithm& algorithm : mining::algorithms()) {
    std::string shown(algorithm.name);
    std::ranges::replace(shown, '_', ' ');
    answer.add({{"SERVICE_NAME", algorithm.name},
                {"SERVICE_TYPE_ID", algorithm.service_type},
                {"SERVICE_DISPLAY_NAME", shown},
                {"DESCRIPTION", algorithm.description},
                {"PREDICTION_LIMIT", 0},
                {"SUPPORTED_INPUT_CONTENT_TYPES", listed(algorithm.inputs)},
                {"SUPPORTED_PREDICTION_CONTENT_TYPES", listed(algorithm.predicted)},
                {"ALLOW_INCREMENTAL_INSERT", false},
                {"ALLOW_PMML_INITIALIZATION", false},
                {"ALLOW_DUPLICATE_KEY", false},
                {"MSOLAP_SUPPORTS_ANALYSIS_SERVICES_DDL", true},
                {"MSOLAP_SUPPORTS_OLAP_MINING_MODELS", true},
                {"MSOLAP_SUPPORTS_DATA_MINING_DIMENSIONS", algorithm.makes_dimensions},
                {"MSOLAP_SUPPORTS_DRILLTHROUGH", algorithm.allows_drillthrough}});
  }
}

void list_parameters(Answer& answer) {
  constexpr int kForTraining = 1;
  for (const mining::Algorithm& algorithm : mining::algorithms()) {
    for (const mining::Parameter& parameter : algorithm.parameters) {
      const bool is_text = parameter.type == DataType::Text;
      answer.add(
          {{"SERVICE_NAME", algorithm.name},
           {"PARAMETER_NAME", parameter.name},
           {"PARAMETER_TYPE", is_text                              ? "DBTYPE_WSTR"
                              : parameter.type == DataType::Double ? "DBTYPE_R8"
                                                                   : "DBTYPE_I4"},
           {"IS_REQUIRED", false},
           {"PARAMETER_FLAGS", kForTraining},
           {"DESCRIPTION",
            format("{}{}", parameter.description, parameter.is_honoured ? "" : " It has no effect here.")},
           {"DEFAULT_VALUE", parameter.otherwise},
           {"VALUE_ENUMERATION", is_text ? Value() : Value(format("[{},{}]", parameter.least, parameter.most))}});
    }
  }
}

void list_functions(Answer& answer) {
  for (const mining::Algorithm& algorithm : mining::algorithms()) {
    for (const dmx::Function& function : dmx::functions()) {
      if (!function.applies_to(algorithm)) continue;
      answer.add({{"SERVICE_NAME", algorithm.name},
                  {"FUNCTION_NAME", function.name},
                  {"FUNCTION_SIGNATURE", function.signature},
                  {"RETURNS_TABLE", function.returns_table},
                  {"DESCRIPTION", function.description}});
    }
  }
}

}  // namespace

std::span<const Schema> mining_service_schemas() {
  static constexpr Schema kAll[] = {
      {"DMSCHEMA_MINING_SERVICES", "3ADD8A95-D8B9-11D2-8D2A-00E029154FDE", "The mining algorithms.", kServices,
       kServiceRestrictions, list_services},
      {"DMSCHEMA_MINING_SERVICE_PARAMETERS", "3ADD8A75-D8B9-11D2-8D2A-00E029154FDE",
       "The parameters of the mining algorithms.", kParameters, kParameterRestrictions, list_parameters},
      {"DMSCHEMA_MINING_FUNCTIONS", "3ADD8A79-D8B9-11D2-8D2A-00E029154FDE", "The functions of DMX.", kMiningFunctions,
       kFunctionRestrictions, list_functions},
  };
  return kAll;
}

}  // namespace ck::engine::rowsets
