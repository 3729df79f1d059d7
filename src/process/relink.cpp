#include "process/relink.h"

#include <algorithm>

#include "data/key_index.h"
#include "process/key_errors.h"
#include "process/linker.h"
#include "store/store.h"

namespace ck::process {
namespace {

using data::MemberId;

/// Returns the codes that lost their member.
std::vector<std::uint32_t> unlink_deleted(const Linker::Reach& direct, std::vector<MemberId>& link) {
  const auto members = direct.dimension->members_by_id(direct.link->granularity);
  std::vector<std::uint32_t> orphaned;
  for (std::uint32_t code = 0; code < link.size(); ++code) {
    if (members[link[code]] != star::kAll) continue;
    link[code] = direct.unknown;
    orphaned.push_back(code);
  }
  return orphaned;
}

/// Only the few orphans and the few added members are compared, however large the dimension is.
std::vector<std::uint32_t> link_orphans(const Linker::Reach& direct, std::span<const star::Member> added,
                                        const data::KeyColumn& column, std::span<const star::Item> items,
                                        std::vector<MemberId>& link) {
  std::vector<std::uint32_t> orphans;
  for (std::uint32_t code = 0; code < link.size(); ++code) {
    if (link[code] == direct.unknown) orphans.push_back(code);
  }
  if (orphans.empty()) return {};
  std::vector<Column> added_keys;
  for (const ColumnView& key : direct.dimension->key_columns(direct.link->granularity)) {
    added_keys.push_back(data::gather(key, added));
  }
  std::vector<Column> orphan_keys = column.read_keys();
  for (Column& key : orphan_keys) key = data::gather(key.view(), orphans);
  const std::vector<ColumnView> keys = data::views_of(orphan_keys);
  std::vector<std::uint32_t> places(orphans.size());
  data::KeyIndex::of(items, data::views_of(added_keys)).find(keys, places.data());

  std::vector<std::uint32_t> linked;
  for (std::size_t i = 0; i < orphans.size(); ++i) {
    if (places[i] == data::KeyIndex::kMissing || null_fault(items, keys, i) != Fault::None) continue;
    link[orphans[i]] = direct.dimension->ids(direct.link->granularity)[added[places[i]]];
    linked.push_back(orphans[i]);
  }
  return linked;
}

void relink_column(const Workshop& workshop, star::FactId fact, std::size_t column, const DimensionChanges& changes,
                   std::vector<ChangedCodes>& changed) {
  const data::Keys& keys = *workshop.snapshot()->keys(fact);
  const data::KeyColumn& stored = *keys.columns()[column];
  const std::vector<std::size_t> places = keys.layout().links_of(column);
  const auto change_of = [&](std::size_t place) {
    const auto found = changes.find(workshop.schema.roles[workshop.schema.facts[fact].links[place].role].dimension);
    return found != changes.end() ? &found->second : nullptr;
  };
  if (stored.code_count() == 0 || std::ranges::none_of(places, change_of)) return;
  const Linker linker(*workshop.snapshot(), fact, column);
  const Linker::Reach& direct = linker.reaches().front();
  const DimensionChange* change = change_of(places.front());
  const bool has_added = change != nullptr && !change->added(direct.link->granularity).empty();
  const bool has_deleted = change != nullptr && change->has_deleted(direct.link->granularity);
  // A reference may change although no member came, went or moved: its target may tell apart two spellings of a key.
  if (!has_added && !has_deleted && places.size() == 1) return;

  data::Links links = stored.read_links();
  const data::Links old_references(links.begin() + 1, links.end());
  ChangedCodes of_direct{places.front(), column};
  if (has_added) {
    of_direct.codes = link_orphans(direct, change->added(direct.link->granularity), stored, keys.layout().keys[column],
                                   links.front());
  }
  if (has_deleted) of_direct.orphaned = unlink_deleted(direct, links.front());
  of_direct.codes.append_range(of_direct.orphaned);
  std::ranges::sort(of_direct.codes);
  linker.follow(links, 0);

  const std::size_t count = changed.size();
  if (!of_direct.codes.empty()) changed.push_back(std::move(of_direct));
  for (std::size_t r = 1; r < links.size(); ++r) {
    ChangedCodes of_reference{places[r], column};
    for (std::uint32_t code = 0; code < links[r].size(); ++code) {
      if (links[r][code] != old_references[r - 1][code]) of_reference.codes.push_back(code);
    }
    if (!of_reference.codes.empty()) changed.push_back(std::move(of_reference));
  }
  if (changed.size() == count) return;
  workshop.transaction.put(data::keys_entry(workshop.schema.facts[fact], column),
                           stored.relinked(links, workshop.transaction));
}

}  // namespace

std::vector<ChangedCodes> relink(const Workshop& workshop, star::FactId fact, const DimensionChanges& changes) {
  std::vector<ChangedCodes> changed;
  const auto& keys = workshop.snapshot()->keys(fact);
  for (std::size_t column = 0; keys && column < keys->columns().size(); ++column) {
    relink_column(workshop, fact, column, changes, changed);
  }
  return changed;
}

}  // namespace ck::process
