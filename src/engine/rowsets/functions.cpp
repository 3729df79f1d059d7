// MDSCHEMA_FUNCTIONS, from the records that the two languages have of their functions.

#include <algorithm>

#include "base/text.h"
#include "dax/catalog.h"
#include "dax/signature.h"
#include "engine/rowsets/cubes.h"
#include "mdx/reference.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr std::string_view kParameterFields[] = {"NAME", "DESCRIPTION", "OPTIONAL", "REPEATABLE", "REPEATGROUP"};
constexpr Field kFunctionColumns[] = {
    {"FUNCTION_NAME"},
    {"DESCRIPTION"},
    {"PARAMETER_LIST"},
    {"RETURN_TYPE", Int},
    {"ORIGIN", Int},
    {"INTERFACE_NAME"},
    {"LIBRARY_NAME"},
    {"DLL_NAME"},
    {"HELP_FILE"},
    {"HELP_CONTEXT", Int},
    {"OBJECT"},
    {"CAPTION"},
    {"PARAMETERINFO", List, kParameterFields},
    {"DIRECTQUERY_PUSHABLE", Int},
};
constexpr Restriction kFunctionRestrictions[] = {
    {"LIBRARY_NAME"}, {"INTERFACE_NAME"}, {"FUNCTION_NAME"}, {"ORIGIN", Int}};

/// As in `«Set», «Count»[, «Value»]`.
std::string parameter_list(const mdx::FunctionInfo& function) {
  std::string list;
  for (const mdx::FunctionInfo::Parameter& parameter : function.parameters) {
    const std::string text =
        format("{}«{}»{}", list.empty() ? "" : ", ", parameter.name, parameter.repeatable ? "..." : "");
    list += parameter.optional ? "[" + text + "]" : text;
  }
  return list.empty() ? "(none)" : list;
}

void add_mdx_functions(Answer& answer) {
  constexpr int kBuiltIn = 1;
  for (const mdx::FunctionInfo& function : mdx::list_functions()) {
    const std::string name = ascii_upper(function.name);
    answer.add({{"FUNCTION_NAME", name},
                {"DESCRIPTION", function.description},
                {"PARAMETER_LIST", parameter_list(function)},
                {"RETURN_TYPE", ole_db_type(DataType::Null)},
                {"ORIGIN", kBuiltIn},
                {"INTERFACE_NAME", function.category},
                {"OBJECT", function.object.empty() ? "" : format("«{}»", function.object)},
                {"CAPTION", name}});
  }
}

/// The groups that tools know.
std::string_view interface_name(const dax::Function& function) {
  constexpr std::pair<std::string_view, std::string_view> kByCategory[] = {
      {"Aggregation", "STATISTICAL"},
      {"Date and time", "DATETIME"},
      {"Financial", "FINANCIAL"},
      {"Information", "INFO"},
      {"Logical", "LOGICAL"},
      {"Statistical", "STATISTICAL"},
      {"Text", "TEXT"},
      {"Math and trigonometry", "MATHTRIG"},
      {"Time intelligence", "DATETIME"},
  };
  if (function.name.starts_with("PATH")) return "PARENTCHILD";
  for (const auto& [category, name] : kByCategory) {
    if (category == function.category) return name;
  }
  return "FILTER";
}

void add_dax_functions(Answer& answer) {
  constexpr int kRelational = 3;
  constexpr int kScalar = 4;
  for (const dax::Function& function : dax::all_functions()) {
    const bool is_scalar = !function.gives_table && function.category != "Time intelligence";
    const int origin = is_scalar ? kScalar : kRelational;
    if (!answer.allows("ORIGIN", origin) || !answer.allows("FUNCTION_NAME", function.name)) continue;
    std::vector<Rowset::Row> parameters;
    for (const auto& [name, is_optional, group] : dax::read_parameters(function.signature))
      parameters.push_back({name, "", is_optional, group != 0, group});
    answer.add({{"FUNCTION_NAME", function.name},
                {"DESCRIPTION", function.description},
                {"ORIGIN", origin},
                {"INTERFACE_NAME", interface_name(function)},
                {"LIBRARY_NAME", optional_text(is_scalar ? "SCALAR" : "")},
                {"PARAMETERINFO", parameters.empty() ? Value() : answer.list(std::move(parameters))},
                {"DIRECTQUERY_PUSHABLE", 0}});
  }
}

void list_functions(Answer& answer) {
  add_mdx_functions(answer);
  // An editor of MDX on a cube asks with no restriction, and shows all that it gets.
  const ServerView& server = answer.server();
  const std::string_view catalog = server.properties.get("Catalog");
  const auto is_tabular = [&](const auto& database) {
    return database->model().tabular && (catalog.empty() || Collation().equal(database->model().label.name, catalog));
  };
  if (answer.is_view() || !answer.given("ORIGIN").empty() || std::ranges::any_of(server.databases, is_tabular))
    add_dax_functions(answer);
}

}  // namespace

const Schema kFunctions{"MDSCHEMA_FUNCTIONS",
                        "A07CCD07-8148-11D0-87BB-00C04FC33942",
                        "The functions of MDX and DAX.",
                        kFunctionColumns,
                        kFunctionRestrictions,
                        list_functions};

}  // namespace ck::engine::rowsets
