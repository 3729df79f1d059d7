#include "process/indexes.h"

#include <algorithm>

#include "data/distinct_counts.h"
#include "data/layout.h"

namespace ck::process {
namespace {

using data::Grain;
using Kind = star::Link::Kind;

void mark_reached(const star::Dimension& dimension, star::AttributeId from, std::vector<bool>& reached) {
  if (reached[from]) return;
  reached[from] = true;
  for (const auto& relationship : dimension.attributes[from].relationships) {
    mark_reached(dimension, relationship.to, reached);
  }
}

/// Every attribute that a fact row determines, in order.
std::vector<Grain> all_grains(const star::Schema& schema, const star::Fact& fact) {
  std::vector<Grain> grains;
  for (std::size_t link = 0; link < fact.links.size(); ++link) {
    if (fact.links[link].kind == Kind::Bridge) continue;
    const star::Dimension& dimension = schema.dimension_of(fact.links[link].role);
    std::vector<bool> reached(dimension.attributes.size());
    mark_reached(dimension, fact.links[link].granularity, reached);
    for (std::size_t a = 0; a < reached.size(); ++a) {
      if (reached[a]) grains.push_back({link, star::AttributeId(a)});
    }
  }
  return grains;
}

bool is_regrouped(const star::Schema& schema, const star::Fact& fact, Grain grain, const Regroups& regroups) {
  const star::Link& link = fact.links[grain.link];
  if (grain.attribute != link.granularity &&
      regroups(schema.roles[link.role].dimension, link.granularity, grain.attribute)) {
    return true;
  }
  return link.kind == Kind::Reference &&
         is_regrouped(schema, fact, {data::link_to(fact, link.via.role), link.via.attribute}, regroups);
}

}  // namespace

std::vector<Grain> indexable_grains(const star::Schema& schema, star::FactId fact) {
  std::vector<Grain> grains = all_grains(schema, schema.facts[fact]);
  std::erase_if(grains, [&](Grain grain) {
    return std::ranges::contains(schema.roles[schema.facts[fact].links[grain.link].role].unindexed, grain.attribute);
  });
  return grains;
}

Indexes missing_indexes(const star::Schema& schema, PartitionRef id, const data::Partition& stored,
                        const Settings& settings) {
  const star::Fact& fact = schema.facts[id.fact];
  Indexes missing;
  const star::Partition& partition = fact.partitions[id.index];
  const bool is_live = partition.storage != star::Storage::Molap;
  // The values of a distinct count would be the very rows that are to stay in the source.
  if (partition.storage == star::Storage::Rolap || (is_live && data::aggregates_distinct_counts(fact))) return missing;
  if (const auto design = partition.design; design && !fact.measures.empty()) {
    for (const star::Aggregation& wanted : fact.designs[*design].aggregations) {
      std::vector<Grain> grains = data::grains_of(fact, wanted);
      const bool listed = std::ranges::contains(missing.aggregations, grains, &data::Aggregation::grains);
      if (!listed && stored.aggregation(grains) == nullptr) {
        missing.aggregations.push_back({wanted.name, std::move(grains)});
      }
    }
  }
  if (!is_live && stored.rows() >= settings.index_threshold) {
    std::ranges::set_difference(indexable_grains(schema, id.fact), stored.indexed, std::back_inserter(missing.bitmaps));
  }
  return missing;
}

std::vector<Grain> regrouped_grains(const star::Schema& schema, star::FactId fact, const Regroups& regroups) {
  std::vector<Grain> grains = all_grains(schema, schema.facts[fact]);
  std::erase_if(grains, [&](Grain grain) { return !is_regrouped(schema, schema.facts[fact], grain, regroups); });
  return grains;
}

std::vector<Grain> flexible_grains(const star::Schema& schema, star::FactId fact, star::DimensionId dimension) {
  return regrouped_grains(schema, fact, [&](star::DimensionId id, star::AttributeId from, star::AttributeId to) {
    return id == dimension && !schema.dimensions[id].is_rigid(from, to);
  });
}

Indexes indexes_using(const data::Partition& partition, std::span<const Grain> grains) {
  const auto is_listed = [&](Grain grain) { return std::ranges::binary_search(grains, grain); };
  Indexes found;
  for (const data::Aggregation& aggregation : partition.aggregations) {
    if (std::ranges::any_of(aggregation.grains, is_listed)) {
      found.aggregations.push_back({aggregation.name, aggregation.grains});
    }
  }
  std::ranges::set_intersection(partition.indexed, grains, std::back_inserter(found.bitmaps));
  return found;
}

void drop_indexes(const Indexes& indexes, data::Partition& partition) {
  const auto is_listed = [&](Grain grain) { return std::ranges::binary_search(indexes.bitmaps, grain); };
  std::erase_if(partition.aggregations, [&](const data::Aggregation& aggregation) {
    return std::ranges::contains(indexes.aggregations, aggregation.grains, &data::Aggregation::grains);
  });
  std::erase_if(partition.indexed, is_listed);
  for (data::Load& load : partition.loads) {
    for (data::Piece& piece : load.pieces) {
      std::erase_if(piece.indexes, [&](const data::Index& index) { return is_listed(index.grain); });
    }
  }
}

}  // namespace ck::process
