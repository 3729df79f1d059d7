#include "engine/live/notices.h"

#include <algorithm>

#include "base/text.h"
#include "data/entries.h"
#include "data/partition.h"
#include "engine/catalog.h"
#include "engine/live/reading.h"

namespace ck::engine {
namespace {

std::string folder_of(const DatabaseState& database) { return folder_name(database.model().id); }

/// A schema that either side leaves out matches any.
bool is_among(std::span<const star::Caching::Table> named, const std::string& schema, const std::string& name) {
  return named.empty() || std::ranges::any_of(named, [&](const star::Caching::Table& one) {
           return equals_ignoring_case(one.name, name) &&
                  (one.schema.empty() || schema.empty() || equals_ignoring_case(one.schema, schema));
         });
}

/// A query may read any table, and a needless look at the source does no harm.
bool is_concerned(const Cached& object, std::span<const star::Caching::Table> named) {
  const auto is_named = [&](const auto& table) { return is_among(named, table.schema, table.name); };
  if (!object.caching->tables.empty()) return std::ranges::any_of(object.caching->tables, is_named);
  return std::ranges::any_of(object.tables,
                             [&](const source::Table* own) { return !own->query.empty() || is_named(*own); });
}

}  // namespace

std::vector<Cached> cached_objects(const DatabaseState& database) {
  std::vector<Cached> objects;
  if (database.live() == nullptr) return objects;
  const star::Schema& schema = database.model().schema;
  for (std::size_t d = 0; d < schema.dimensions.size(); ++d) {
    const star::Dimension& dimension = schema.dimensions[d];
    if (!dimension.caching || !database.snapshot().dimension(star::DimensionId(d))) continue;
    Cached& object =
        objects.emplace_back(data::dimension_entry(dimension), "dimension:" + dimension.id, dimension.caching.get(),
                             schema.tables[dimension.attributes[dimension.key].keys.front().table].source);
    for (const star::Attribute& attribute : dimension.attributes) {
      for (const star::Item& key : attribute.keys) object.tables.push_back(&schema.tables[key.table].definition);
    }
    object.dimension = star::DimensionId(d);
    object.is_stored = !dimension.is_live;
    object.built_at = object.loaded_at = database.snapshot().report(object.dimension).value().processed_at;
  }
  for (std::size_t f = 0; f < schema.facts.size(); ++f) {
    const star::Fact& fact = schema.facts[f];
    for (std::size_t p = 0; p < fact.partitions.size() && fact.may_be_live; ++p) {
      const star::Partition& partition = fact.partitions[p];
      const std::shared_ptr<const data::Partition>& stored = database.snapshot().partitions(star::FactId(f))[p];
      if (!partition.caching || !stored) continue;
      const std::vector<data::Load>& loads = stored->loads;
      objects.push_back({.entry = data::partition_entry(fact, partition),
                         .reference = format("partition:{}/{}/{}", fact.cube_id, fact.id, partition.id),
                         .caching = partition.caching.get(),
                         .source = partition.source,
                         .tables = {&partition.rows},
                         .partition = &partition,
                         .is_stored = partition.storage != star::Storage::Rolap,
                         .built_at = loads.empty() ? stored->processed_at : loads.front().report.processed_at,
                         .loaded_at = loads.empty() ? stored->processed_at : loads.back().report.processed_at});
    }
  }
  return objects;
}

void Notices::post(const DatabaseState& database, const Cached& object, DateTime now, bool is_certain) {
  if (!object.is_stored) return;
  const std::scoped_lock lock(mutex_);
  Notice& notice = notices_[folder_of(database)][object.entry];
  if (!notice.is_about(object)) notice.first = now;
  notice.last = now;
  notice.serial = ++serial_;
  if (is_certain) notice.behind = object.loaded_at;
}

std::optional<Notices::Notice> Notices::find(const DatabaseState& database, const std::string& entry) const {
  const std::scoped_lock lock(mutex_);
  const auto own = notices_.find(folder_of(database));
  if (own == notices_.end() || !own->second.contains(entry)) return {};
  return own->second.at(entry);
}

void Notices::settle(const DatabaseState& database, const Cached& object, std::uint64_t serial, DateTime began) {
  const std::scoped_lock lock(mutex_);
  auto& own = notices_[folder_of(database)];
  const auto found = own.find(object.entry);
  if (found == own.end()) return;
  if (found->second.serial <= serial) {
    own.erase(found);
  } else {
    found->second.first = began;
    found->second.behind = object.loaded_at;
  }
}

void Notices::forget(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  notices_.erase(folder);
}

Overdue Notices::overdue(const DatabaseState& database, DateTime now) const {
  Overdue overdue;
  if (const std::scoped_lock lock(mutex_); notices_.empty()) return overdue;
  for (const Cached& object : cached_objects(database)) {
    const std::optional<Notice> notice = object.caching->latency ? find(database, object.entry) : std::nullopt;
    if (!notice || !notice->is_about(object)) continue;
    if ((now.microseconds - notice->first.microseconds) / 1'000'000 < *object.caching->latency) continue;
    if (object.partition != nullptr) {
      overdue.partitions.insert(object.partition);
    } else {
      overdue.dimensions.insert(object.dimension);
    }
  }
  return overdue;
}

void notify(const DatabaseState& database, std::string_view data_source, std::span<const star::Caching::Table> tables,
            const Catalog& catalog) {
  for (const Cached& object : cached_objects(database)) {
    const bool is_its_source =
        data_source.empty() || equals_ignoring_case(database.model().schema.sources[object.source].id, data_source);
    if (is_its_source && is_concerned(object, tables))
      catalog.notices().post(database, object, catalog.options().clock(), true);
  }
  forget_live_reads(database);
}

}  // namespace ck::engine
