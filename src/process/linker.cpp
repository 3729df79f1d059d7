#include "process/linker.h"

#include "base/error.h"
#include "process/cleaning.h"

namespace ck::process {
namespace {

void refuse_buckets(const data::Dimension& dimension, star::AttributeId id) {
  const star::Attribute& attribute = dimension.definition().attributes[id];
  if (attribute.discretization == star::Attribute::Discretization::None) return;
  fail(ErrorKind::Unsupported, "Facts cannot be joined on the discretized attribute '{}'.", attribute.name);
}

}  // namespace

Linker::Linker(const data::Snapshot& snapshot, star::FactId fact, std::size_t column) {
  const star::Schema& schema = snapshot.schema();
  for (const std::size_t place : snapshot.keys(fact)->layout().links_of(column)) {
    const star::Link& link = schema.facts[fact].links[place];
    Reach reach{&link, snapshot.dimension(schema.roles[link.role].dimension).get()};
    reach.unknown = reach.dimension->unknown_id(link.granularity);
    refuse_buckets(*reach.dimension, link.granularity);
    if (link.kind == star::Link::Kind::Reference) {
      while (reaches_.at(reach.via).link->role != link.via.role) ++reach.via;
      refuse_buckets(*reaches_[reach.via].dimension, link.via.attribute);
    }
    reaches_.push_back(reach);
  }
}

star::Member Linker::via_member(const Reach& reference, const data::Links& links, std::size_t code) const {
  const Reach& via = reaches_[reference.via];
  return via.dimension->map_ids(via.link->granularity, reference.link->via.attribute)[links[reference.via][code]];
}

const std::vector<data::MemberId>& Linker::targets_of(std::size_t reach) const {
  return targets_.get(reach, [&] {
    const auto& [link, dimension, unknown, via] = reaches_[reach];
    const star::Attribute& target = dimension->definition().attributes[link->granularity];
    std::vector<ColumnView> keys = reaches_[via].dimension->key_columns(link->via.attribute);
    std::vector<Column> scratch(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = clean(keys[i], target.keys.at(i), scratch[i]);
    std::vector<data::MemberId> targets = dimension->find_all(link->granularity, keys);
    const auto ids = dimension->ids(link->granularity);
    for (data::MemberId& member : targets) member = ids[member];
    targets.push_back(unknown);
    return targets;
  });
}

void Linker::follow(data::Links& links, std::size_t first) const {
  for (std::size_t r = 1; r < reaches_.size() && first < links.front().size(); ++r) {
    const Reach& via = reaches_[reaches_[r].via];
    const auto to_via = via.dimension->map_ids(via.link->granularity, reaches_[r].link->via.attribute);
    const std::vector<data::MemberId>& targets = targets_of(r);
    const std::vector<data::MemberId>& from = links[reaches_[r].via];
    links[r].resize(from.size());
    for (std::size_t code = first; code < from.size(); ++code) links[r][code] = targets[to_via[from[code]]];
  }
}

void Linker::find_flaws(const data::Links& links, std::size_t first, std::vector<std::uint16_t>& flaws) const {
  if (reaches_.empty()) return;
  const std::size_t start = flaws.size();
  flaws.resize(start + links.front().size() - first);
  for (std::size_t r = 0; r < reaches_.size(); ++r) {
    const Reach& reach = reaches_[r];
    if (r > 0 && !reach.link->materialized) continue;
    const star::Member no_via = r > 0 ? reaches_[reach.via].dimension->unknown(reach.link->via.attribute) : 0;
    for (std::size_t code = first; code < links[r].size(); ++code) {
      if (links[r][code] != reach.unknown || (r > 0 && via_member(reach, links, code) == no_via)) continue;
      flaws[start + code - first] = static_cast<std::uint16_t>(r + 1);
    }
  }
}

}  // namespace ck::process
