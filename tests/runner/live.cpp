#include "runner/live.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/assl.h"

namespace ck::runner {
namespace {

using Json = nlohmann::ordered_json;

bool is_calculated(const Json& object) { return object.value("type", "") == "calculated"; }

/// Other tables refer to it, and it calculates nothing that might read them.
bool can_be_dual(const Json& table, const Json& relationships) {
  const auto leads_to_it = [&](const Json& relationship) { return relationship["toTable"] == table["name"]; };
  return std::ranges::any_of(relationships, leads_to_it) &&
         std::ranges::none_of(table.value("columns", Json::array()), is_calculated);
}

}  // namespace

xml::Element for_mode(xml::Element database, const Mode& mode) {
  if (mode.live == Mode::Live::Nothing) return database;
  for (xml::Element& list : database.children) {
    if (list.name != "Cubes" && (list.name != "Dimensions" || mode.live != Mode::Live::All)) continue;
    for (xml::Element& object : list.children) tools::assl::set(object, "StorageMode", "Rolap");
  }
  return database;
}

std::string for_mode(const std::string& bim, const Mode& mode) {
  if (mode.live == Mode::Live::Nothing) return bim;
  Json database = Json::parse(bim);
  Json& model = database["model"];
  if (!model.contains("tables")) return bim;
  // A calculated table is stored, so what it reads must be.
  const auto is_calculated_table = [](const Json& table) { return is_calculated(table["partitions"][0]["source"]); };
  if (std::ranges::any_of(model["tables"], is_calculated_table)) return bim;
  const Json relationships = model.value("relationships", Json::array());
  for (Json& table : model["tables"]) {
    if (table.contains("calculationGroup")) continue;
    const bool is_dual = mode.live == Mode::Live::Facts && can_be_dual(table, relationships);
    for (Json& partition : table["partitions"]) partition["mode"] = is_dual ? "dual" : "directQuery";
  }
  return database.dump();
}

}  // namespace ck::runner
