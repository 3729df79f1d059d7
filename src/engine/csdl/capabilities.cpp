#include "dax/catalog.h"
#include "engine/csdl/describe.h"

namespace ck::engine::csdl {

void add_capabilities(Schema& schema) {
  schema.capabilities.emplace_back("EncourageIsEmptyDAXFunctionUsage", "true");
  for (const std::string_view syntax : {"QueryBatching", "Variables", "InOperator", "TableConstructor"})
    schema.capabilities.emplace_back(syntax, "1");

  constexpr std::pair<std::string_view, std::string_view> kNeeds[] = {
      {"SummarizeColumns", "SUMMARIZECOLUMNS"},
      {"SubstituteWithIndex", "SUBSTITUTEWITHINDEX"},
      {"LeftOuterJoin", "NATURALLEFTOUTERJOIN"},
      {"StringMinMax", "MIN"},
      {"BinaryMinMax", "MIN"},
      {"TreatAs", "TREATAS"},
      {"Error", "ERROR"},
      {"SampleAxisWithLocalMinMax", "SAMPLEAXISWITHLOCALMINMAX"},
      {"SampleCartesianPointsByCover", "SAMPLECARTESIANPOINTSBYCOVER"},
      {"OptimizedNotInOperator", "NOT"},
      {"NonVisual", "NONVISUAL"},
      {"IsAfter", "ISAFTER"},
      {"FormatByLocale", "FORMAT"},
      {"TopNPerLevel", "TOPNPERLEVEL"},
  };
  for (const auto& [capability, function] : kNeeds)
    schema.functions.emplace_back(capability, dax::find_function(function) != nullptr ? "1" : "0");
}

}  // namespace ck::engine::csdl
