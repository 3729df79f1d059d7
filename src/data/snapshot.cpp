#include "data/snapshot.h"

#include <algorithm>

#include "base/error.h"
#include "data/dictionary.h"
#include "data/directory.h"
#include "data/mining.h"
#include "data/partition.h"
#include "data/tabular/tables.h"
#include "store/store.h"

namespace ck::data {
namespace {

/// The position of the item that has the same entry name; the hint's, as a rule. `items.size()` if there is none.
template <typename Item, typename Name>
std::size_t position_of(const std::vector<Item>& items, std::size_t hint, const std::string& name, Name name_of) {
  if (hint < items.size() && name_of(items[hint]) == name) return hint;
  return std::ranges::find(items, name, name_of) - items.begin();
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const model::Database> model, std::shared_ptr<const store::Version> version,
                   const Snapshot* previous)
    : model_(std::move(model)),
      version_(std::move(version)),
      dictionaries_(previous != nullptr ? previous->dictionaries_ : std::make_shared<Dictionaries>()),
      dimensions_(schema().dimensions.size()),
      facts_(schema().facts.size()) {
  const bool same_model = previous != nullptr && previous->model_ == model_;
  directory_ = same_model ? previous->directory_ : std::make_shared<const Directory>(*model_);
  read_partitions(previous);
  read_dimensions(previous);
  read_keys(previous);
  if (model_->mining_structures)
    mining_ = std::make_shared<const Mining>(model_, version_, previous != nullptr ? previous->mining_.get() : nullptr);
  if (!model_->tabular) return;
  tables_ = std::make_shared<const Tables>(model_->tabular, version_,
                                           previous != nullptr ? previous->tables_.get() : nullptr);
}

Snapshot::~Snapshot() = default;

void Snapshot::read_partitions(const Snapshot* previous) {
  const bool same_model = previous != nullptr && previous->model_ == model_;
  std::vector<Partitions*> own(facts_.size());
  const auto make_own = [&](std::size_t fact, Partitions partitions) {
    auto copy = std::make_shared<Partitions>(std::move(partitions));
    own[fact] = copy.get();
    facts_[fact].partitions = std::move(copy);
  };
  for (std::size_t f = 0; f < facts_.size(); ++f) {
    if (same_model) {
      facts_[f].partitions = previous->facts_[f].partitions;
    } else {
      make_own(f, Partitions(schema().facts[f].partitions.size()));
    }
  }
  for (const auto& [name, entry] : same_model ? version_->changes_since(*previous->version_) : version_->entries()) {
    check(!entry || !directory_->is_outdated(name, *entry), "stored data was built from the model that reads it");
    const Directory::Place* place = directory_->find(name);
    if (place == nullptr || !place->is_partition) continue;
    if (own[place->fact] == nullptr) make_own(place->fact, partitions(place->fact));
    auto& partition = (*own[place->fact])[place->index];
    if (!entry) {
      partition = nullptr;
    } else if (previous != nullptr && previous->version_->find(name) == entry) {
      const Directory::Place* before = previous->directory_->find(name);
      partition = previous->partitions(before->fact)[before->index];
    } else {
      partition = std::make_shared<const Partition>(*entry);
    }
  }
}

void Snapshot::read_dimensions(const Snapshot* previous) {
  for (std::size_t d = 0; d < dimensions_.size(); ++d) {
    const star::Dimension& definition = schema().dimensions[d];
    const std::string name = dimension_entry(definition);
    const auto entry = version_->find(name);
    if (!entry) continue;
    if (previous != nullptr && previous->version_->find(name) == entry) {
      const auto& old = previous->dimensions_[position_of(previous->schema().dimensions, d, name, dimension_entry)];
      if (previous->model_ == model_ || old->definition() == definition) dimensions_[d] = old;
    }
    if (!dimensions_[d]) dimensions_[d] = std::make_shared<const Dimension>(definition, entry);
  }
}

void Snapshot::read_keys(const Snapshot* previous) {
  for (std::size_t f = 0; f < facts_.size(); ++f) {
    const star::Fact& fact = schema().facts[f];
    const Directory::Fact& listed = directory_->facts[f];
    const auto dimension_of = [&](const star::Link& link) { return dimensions_[schema().roles[link.role].dimension]; };
    const auto lacks_dimension = [&](const star::Link& link) {
      return link.kind != star::Link::Kind::Bridge && !dimension_of(link);
    };
    if (!listed.layout || std::ranges::any_of(fact.links, lacks_dimension)) {
      check(state(star::FactId(f)) == State::Unprocessed || fact.partitions.empty(),
            "the dimensions of stored facts are processed");
      continue;
    }
    const Keys* old = nullptr;
    if (previous != nullptr) {
      const auto first_entry = [](const star::Fact& other) { return keys_entry(other, 0); };
      const std::size_t before = position_of(previous->schema().facts, f, first_entry(fact), first_entry);
      if (before < previous->facts_.size() && previous->directory_->facts[before].signature == listed.signature) {
        old = previous->facts_[before].keys.get();
      }
    }
    std::vector<std::shared_ptr<const KeyColumn>> columns;
    for (std::size_t c = 0; c < listed.layout->keys.size(); ++c) {
      const std::string name = keys_entry(fact, c);
      const auto entry = version_->find(name);
      std::vector<KeyColumn::Target> targets;
      Dictionaries::Basis basis{listed.signature.structure};
      for (const std::size_t link : listed.layout->links_of(c)) {
        targets.push_back({dimension_of(fact.links[link]), fact.links[link].granularity});
        basis.dimensions.push_back(targets.back().dimension->entry().get());
      }
      if (old != nullptr && old->columns()[c]->entry() == entry && old->columns()[c]->targets() == targets) {
        columns.push_back(old->columns()[c]);
      } else {
        columns.push_back(std::make_shared<const KeyColumn>(entry, listed.signature, std::move(targets),
                                                            dictionaries_->find(name, entry.get(), basis)));
      }
    }
    facts_[f].keys = std::make_shared<const Keys>(listed.layout, std::move(columns));
  }
}

std::optional<Opening> Snapshot::opening(const model::Cube& cube) const {
  const auto entry = version_->find(cube_entry(cube));
  if (!entry) return {};
  store::RecordReader record(entry->bytes);
  read_signature(record);
  return Opening{{static_cast<std::int64_t>(record.number())}, record.number() != 0};
}

void put_opening(const model::Cube& cube, const Opening& opening, store::Transaction& transaction) {
  store::RecordWriter record;
  write_signature({}, record);
  record.add(opening.processed_at.microseconds).add(opening.allows_empty ? 1 : 0);
  transaction.put(cube_entry(cube), {std::move(record.bytes)});
}

std::optional<Report> Snapshot::report(star::DimensionId dimension) const {
  return dimensions_[dimension] ? std::optional(dimensions_[dimension]->report()) : std::nullopt;
}

std::optional<Report> Snapshot::report(star::FactId fact, std::size_t partition) const {
  const auto& stored = partitions(fact)[partition];
  return stored ? std::optional(stored->report()) : std::nullopt;
}

State Snapshot::state(star::FactId fact) const {
  const auto& all = partitions(fact);
  const std::size_t missing = std::ranges::count(all, nullptr);
  if (missing == 0) return State::Processed;
  return missing == all.size() ? State::Unprocessed : State::PartiallyProcessed;
}

State Snapshot::state(const model::Cube& cube) const {
  const auto opened = opening(cube);
  if (!opened) return State::Unprocessed;
  for (const model::CubeDimension& dimension : cube.dimensions) {
    if (!dimensions_[schema().roles[dimension.role].dimension]) return State::Unprocessed;
  }
  bool some_data = false;
  bool some_missing = false;
  for (const model::MeasureGroup& group : cube.measure_groups) {
    if (partitions(group.fact).empty()) continue;
    const State of_group = state(group.fact);
    some_data = some_data || of_group != State::Unprocessed;
    some_missing = some_missing || of_group != State::Processed;
  }
  if (!some_missing) return State::Processed;
  return some_data || opened->allows_empty ? State::PartiallyProcessed : State::Unprocessed;
}

const Signature& Snapshot::signature(star::DimensionId dimension) const { return directory_->dimensions[dimension]; }
const Signature& Snapshot::signature(star::FactId fact) const { return directory_->facts[fact].signature; }

const Signature& Snapshot::signature(star::FactId fact, std::size_t partition) const {
  return directory_->facts[fact].partitions[partition];
}

bool Snapshot::is_rebound(star::DimensionId dimension) const {
  return dimensions_[dimension] && dimensions_[dimension]->signature() != signature(dimension);
}

bool Snapshot::is_rebound(star::FactId fact, std::size_t partition) const {
  const auto& stored = partitions(fact)[partition];
  return stored && stored->signature != signature(fact, partition);
}

}  // namespace ck::data
