#include "data/directory.h"
#include "data/mining.h"

namespace ck::data {

Directory::Directory(const model::Database& model) {
  const star::Schema& schema = model.schema;
  for (const model::Cube& cube : model.cubes) places_[cube_entry(cube)] = {};
  std::vector<std::vector<Signature>> models;  // By mining structure.
  for (const mining::Structure& structure : mining::structures_of(model)) {
    const Signature own = signature(model, structure);
    places_[structure_entry(structure)] = {own.structure};
    models.emplace_back();
    for (const mining::Model& mined : structure.models) {
      places_[model_entry(structure, mined)] = {models.back().emplace_back(signature(own, mined)).structure};
    }
  }
  // What is made from a mining model goes with it.
  const auto following = [&](Signature own, std::optional<star::MiningModelRef> mined) {
    const Signature model_part = mined ? models[mined->structure][mined->index] : Signature();
    return Signature{own.structure + model_part.structure, own.binding + model_part.binding};
  };
  for (std::size_t d = 0; d < schema.dimensions.size(); ++d) {
    dimensions.push_back(following(signature(schema, star::DimensionId(d)), schema.dimensions[d].mined));
    places_[dimension_entry(schema.dimensions[d])] = {dimensions.back().structure};
  }
  for (std::size_t f = 0; f < schema.facts.size(); ++f) {
    const star::FactId id(f);
    const star::Fact& definition = schema.facts[id];
    Fact& fact = facts.emplace_back(following(signature(schema, id), definition.mined));
    if (definition.unsupported.empty()) fact.layout = std::make_shared<const Layout>(schema, id);
    for (std::size_t column = 0; fact.layout && column < fact.layout->keys.size(); ++column) {
      places_[keys_entry(definition, column)] = {fact.signature.structure};
    }
    for (const star::Partition& partition : definition.partitions) {
      const Signature own = signature(fact.signature, schema, partition);
      places_[partition_entry(definition, partition)] = {own.structure, true, id, fact.partitions.size()};
      fact.partitions.push_back(own);
    }
  }
}

const Directory::Place* Directory::find(const std::string& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &found->second;
}

bool Directory::is_outdated(const std::string& name, const store::Entry& entry) const {
  if (!name.starts_with("data/")) return false;
  const Place* place = find(name);
  store::RecordReader record(entry.bytes);
  return place == nullptr || place->structure != read_signature(record).structure;
}

}  // namespace ck::data
