#include "live/cube/links.h"

#include <algorithm>

#include "data/keys.h"
#include "data/snapshot.h"
#include "process/cleaning.h"
#include "process/key_errors.h"
#include "scan/accumulator.h"

namespace ck::live {

Links::Links(const data::Snapshot& snapshot, star::FactId fact, std::size_t column)
    : items_(snapshot.keys(fact)->layout().keys[column]), linker_(snapshot, fact, column) {}

std::size_t Links::reach_of(star::RoleId role) const {
  const auto role_of = [](const process::Linker::Reach& reach) { return reach.link->role; };
  return std::ranges::find(linker_.reaches(), role, role_of) - linker_.reaches().begin();
}

bool Links::reaches(star::RoleId role) const { return reach_of(role) < linker_.reaches().size(); }

star::AttributeId Links::root_of(star::Field field) const {
  const std::size_t reach = reach_of(field.role);
  return reach == 0 ? field.attribute : root_of(linker_.reaches()[reach].link->via);
}

const data::Links& Links::followed() const {
  return followed_.get(0, [&] {
    data::Links links(linker_.reaches().size());
    links.front().assign_range(dimension().ids(granularity()));
    linker_.follow(links, 0);
    return links;
  });
}

const std::shared_ptr<const Codes>& Links::map(star::AttributeId from, star::Field field) const {
  return maps_.get({from, field}, [&] {
    const std::size_t place = reach_of(field.role);
    if (place == 0) return std::make_shared<const Codes>(std::from_range, dimension().map(from, field.attribute));
    const process::Linker::Reach& reach = linker_.reaches()[place];
    const auto by_id = reach.dimension->map_ids(reach.link->granularity, field.attribute);
    const auto to_root = dimension().map(granularity(), from);
    Codes members(dimension().unknown(from) + std::size_t{1}, reach.dimension->unknown(field.attribute));
    for (std::size_t key = 0; key < to_root.size(); ++key) members[to_root[key]] = by_id[followed()[place][key]];
    return std::make_shared<const Codes>(std::move(members));
  });
}

std::vector<std::uint8_t> Links::sound_members() const {
  std::vector<std::uint16_t> flaws;
  linker_.find_flaws(followed(), 0, flaws);
  std::vector<std::uint8_t> sound;
  for (const std::uint16_t flaw : flaws) sound.push_back(flaw == 0 ? 1 : 0);
  return sound;
}

Key member_key(const data::Dimension& dimension, star::AttributeId attribute, std::span<const star::Item> items,
               bool* has_orphans) {
  const star::Member unknown = dimension.unknown(attribute);
  const auto decode = [&dimension, attribute, items, unknown, has_orphans](std::span<const ColumnView> raw) {
    std::vector<Column> scratch(raw.size());
    std::vector<ColumnView> keys;
    for (std::size_t i = 0; i < raw.size(); ++i) keys.push_back(process::clean(raw[i], items[i], scratch[i]));
    Codes members = dimension.find_all(attribute, keys);
    for (std::size_t row = 0; row < members.size(); ++row) {
      if (process::null_fault(items, keys, row) != process::Fault::None) {
        members[row] = unknown;
      } else if (members[row] == unknown && has_orphans != nullptr && !raw.front().is_null(row)) {
        *has_orphans = true;
      }
    }
    return members;
  };
  return {.decode = decode, .absent = unknown};
}

}  // namespace ck::live
