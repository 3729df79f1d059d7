#include "dax/catalog.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"
#include "dax/info.h"
#include "dax/signature.h"

namespace ck::dax {
namespace {

constexpr auto kResults = std::to_array<std::pair<std::string_view, DataType>>({
    {"boolean", DataType::Boolean},
    {"integer", DataType::Integer},
    {"double", DataType::Double},
    {"currency", DataType::Decimal},
    {"datetime", DataType::DateTime},
    {"text", DataType::Text},
});

Function read(std::string_view category, std::string_view signature, std::string_view description) {
  const std::size_t open = signature.find('(');
  const std::size_t close = signature.rfind(") -> ");
  check(close != std::string_view::npos, "a signature has a result");
  Function function{signature.substr(0, open), category, signature, description};
  const std::string_view result = signature.substr(close + 5);
  function.gives_table = result == "table";
  for (const auto& [name, type] : kResults) {
    if (name == result) function.type = type;
  }
  for (const Parameter& parameter : read_parameters(signature)) {
    function.parameters.push_back(parameter.name);
    if (!parameter.is_optional) ++function.least;
  }
  function.most = signature.contains("...") ? std::numeric_limits<std::size_t>::max() : function.parameters.size();
  return function;
}

std::vector<Function> read_all() {
  std::vector<FunctionFamily> families{
      {"Aggregation", core::aggregates()}, {"Filter", core::calculation()},   {"Information", core::information()},
      {"Logical", core::logic()},          {"Information", core::measures()}, {"Filter", core::rows()},
      {"Table", core::summaries()},        {"Information", core::names()},    info_functions(),
  };
  families.append_range(table_families());
  std::vector<Function> functions;
  for (const FunctionFamily& family : families) {
    for (const FunctionRecord& record : family.records) {
      functions.emplace_back(read(family.category, record.signature, record.description)).bind = record.bind;
    }
  }
  for (const ScalarFamily& family : scalar_families()) {
    for (const ScalarRecord& record : family.records) {
      functions.emplace_back(read(family.category, record.signature, record.description)).rule = &record;
    }
  }
  std::ranges::stable_sort(functions, {}, &Function::name);
  return functions;
}

}  // namespace

std::span<const Function> all_functions() {
  static const std::vector<Function> functions = read_all();
  return functions;
}

const Function* find_function(std::string_view name) {
  const std::span<const Function> functions = all_functions();
  const auto found = std::ranges::lower_bound(functions, name, {}, &Function::name);
  return found != functions.end() && found->name == name ? &*found : nullptr;
}

}  // namespace ck::dax
