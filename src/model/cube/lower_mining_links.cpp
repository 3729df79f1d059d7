// A mining dimension is many-to-many, over a bridge from the model's cases to its nodes that no definition declares.

#include <algorithm>

#include "base/text.h"
#include "model/cube/lowering.h"
#include "model/cube/path.h"

namespace ck::assl {
namespace {

/// The attribute whose members are the cases. Nothing unless the structure is built on this dimension.
std::optional<star::AttributeId> case_attribute(const mining::Structure& structure, const star::Schema& schema,
                                                star::DimensionId dimension) {
  for (const mining::StructureColumn& column : structure.columns) {
    if (column.table || !column.is_key() || !column.field) continue;
    if (schema.roles[column.field->role].dimension == dimension) return column.field->attribute;
  }
  return std::nullopt;
}

star::Fact bridge_for(const MiningLink& link, star::AttributeId cases, Lowering& lowering) {
  const star::TableId table = lowering.bindings.no_table();
  const star::Schema& schema = lowering.database.schema;
  const star::Role& role = schema.roles[link.role];
  const star::Dimension& nodes = schema.dimension_of(link.role);
  star::Fact bridge{
      .cube_id = schema.facts[link.fact].cube_id,
      .id = ck::format("${}${}", role.id, schema.roles[link.case_role].id),
      .name = role.name,
      .table = table,
      .links = {{.role = link.case_role, .granularity = cases}, {.role = link.role, .granularity = nodes.key}},
      .mined = nodes.mined};
  // Its columns go by their positions: the parts of a case's key, then the node.
  for (std::size_t column = 0; star::Link& own : bridge.links) {
    own.keys = schema.dimension_of(own.role).attributes[own.granularity].keys;
    for (star::Item& key : own.keys) {
      key.table = table;
      key.column = std::to_string(column++);
    }
  }
  // A case may have left its dimension since the model was trained.
  bridge.partitions.push_back({.id = bridge.id,
                               .name = role.name,
                               .source = schema.tables[table].source,
                               .rows = {.name = role.name},
                               .errors = {.key_not_found = star::ErrorPolicy::Reaction::Ignore, .discard_rows = true}});
  return bridge;
}

}  // namespace

star::MiningModelRef find_mining_model(const Object& dimension, const xml::Element& database) {
  const std::string_view id = dimension.text("MiningModelID");
  std::optional<star::MiningModelRef> found;
  const std::vector<xml::Element>& structures = database.items("MiningStructures");
  for (std::size_t s = 0; s < structures.size(); ++s) {
    const std::vector<xml::Element>& models = structures[s].items("MiningModels");
    for (std::size_t m = 0; m < models.size(); ++m) {
      if (!equals_ignoring_case(id_of(models[m]), id)) continue;
      if (found) dimension.reject("models of two mining structures have its MiningModelID, '{}'.", id);
      found = {s, m};
    }
  }
  if (!found) dimension.reject("there is no mining model with the ID '{}'.", id);
  return *found;
}

void lower_mining_links(Lowering& lowering) {
  star::Schema& schema = lowering.database.schema;
  for (const MiningLink& link : lowering.mining_links) {
    const star::Dimension& nodes = schema.dimension_of(link.role);
    const mining::Structure& structure = mining::structures_of(lowering.database)[nodes.mined->structure];
    if (!structure.unsupported.empty()) {
      for (model::Cube& cube : lowering.database.cubes) {
        if (cube.id == schema.facts[link.fact].cube_id) cube.unsupported = structure.unsupported;
      }
      continue;
    }
    const auto cases = case_attribute(structure, schema, schema.roles[link.case_role].dimension);
    if (!cases) {
      fail(ErrorKind::Invalid,
           "The measure group '{}' reaches the mining dimension '{}' through '{}', whose members are not the cases of "
           "mining structure '{}'.",
           schema.facts[link.fact].name, nodes.name, schema.roles[link.case_role].name, structure.name);
    }
    star::Fact bridge = bridge_for(link, *cases, lowering);
    const auto is_it = [&](const star::Fact& fact) {
      return fact.mined && fact.id == bridge.id && fact.cube_id == bridge.cube_id;
    };
    const star::FactId id(std::ranges::find_if(schema.facts, is_it) - schema.facts.begin());
    if (id == schema.facts.size()) schema.facts.push_back(std::move(bridge));
    schema.facts[link.fact].links.push_back({.kind = star::Link::Kind::Bridge, .role = link.role, .bridge = id});
  }
}

}  // namespace ck::assl
