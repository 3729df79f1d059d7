#include <algorithm>

#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

star::Aggregation read_aggregation(const Object& object, const CubeScope& scope, Lowering& lowering, star::FactId id) {
  const star::Schema& schema = lowering.database.schema;
  star::Aggregation aggregation{std::string(object.id()), std::string(object.name())};
  for (const Object& dimension : object.items("Dimensions", "dimension")) {
    const star::RoleId role = scope.role(dimension);
    const star::Link* link = schema.facts[id].link(role);
    for (const Object& attribute : dimension.items("Attributes")) {
      star::Field field{role, resolve_attribute(attribute, "AttributeID", role, lowering)};
      if (schema.dimension_of(role).is_parent(field.attribute)) field.attribute = schema.dimension_of(role).key;
      if (link == nullptr || link->kind == star::Link::Kind::Bridge || !schema.reaches(id, field)) {
        lowering.gaps.note("Aggregations by attributes that the fact rows do not determine", dimension);
      } else if (!std::ranges::contains(aggregation.fields, field)) {
        aggregation.fields.push_back(field);
      }
    }
  }
  return aggregation;
}

}  // namespace

void lower_partitions(const Object& group, const CubeScope& scope, Lowering& lowering, star::FactId id) {
  star::Schema& schema = lowering.database.schema;
  star::Fact& fact = schema.facts[id];
  const bool own_rows = !schema.tables[fact.table].id.empty();
  const std::vector<Object> designs = group.items("AggregationDesigns", "aggregation design");
  const Index design_ids(designs);
  for (const Object& object : designs) {
    star::AggregationDesign& design = fact.designs.emplace_back(std::string(object.id()));
    const std::vector<Object> aggregations = object.items("Aggregations", "aggregation");
    const Index unique(aggregations);
    for (const Object& aggregation : aggregations) {
      if (own_rows) design.aggregations.push_back(read_aggregation(aggregation, scope, lowering, id));
    }
  }

  const std::vector<Object> partitions = group.items("Partitions", "partition");
  const Index unique(partitions);
  fact.partitions.reserve(partitions.size());
  for (const Object& object : partitions) {
    star::Partition& partition = fact.partitions.emplace_back(std::string(object.id()), std::string(object.name()),
                                                              schema.tables[fact.table].source);
    if (!own_rows) {
      partition.unsupported = fact.unsupported;
      continue;
    }
    Gaps& gaps = lowering.gaps;
    auto [source, rows] = lowering.bindings.rows(object, scope.object, fact.table, partition.name);
    partition.source = source;
    partition.rows = std::move(rows);
    if (object.has("AggregationDesignID")) {
      partition.design = design_ids.resolve(object, "AggregationDesignID", "aggregation design of the measure group");
    }
    LoadSettings settings = lower_load_settings({&object, &group, &scope.object}, gaps, partition.unsupported);
    partition.errors = std::move(settings.errors);
    partition.lazy = settings.lazy;
    partition.storage = settings.storage;
    partition.caching = std::move(settings.caching);
    fact.may_be_live |= partition.storage != star::Storage::Molap || partition.caching;
    partition.slice = object.text("Slice");
    if (object.choice("Type", {"Data", "Writeback"}) == 1) {
      gaps.refuse_processing("Writeback partitions", object, partition.unsupported);
    }
    if (object.has("RemoteDatasourceID")) gaps.refuse_processing("Remote partitions", object, partition.unsupported);
    if (object.has("AggregationInstances")) gaps.note("Aggregation instances", object);
  }
}

}  // namespace ck::assl
