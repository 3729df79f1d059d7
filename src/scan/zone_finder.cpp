#include "scan/zone_finder.h"

#include <algorithm>

#include "data/keys.h"
#include "scan/stored.h"

namespace ck::scan {
namespace {

/// An index is not asked about a segment if more than this share of the codes within its bounds pass.
constexpr double kMaxShare = 0.5;
/// An index that has ruled out nothing for n segments sits out the next n / 8. So a broad filter asks it about few, and
/// one whose rows lie together reads at most an eighth more than it must.
constexpr std::size_t kPatience = 8;

}  // namespace

bool ZoneFinder::bears_on_a_filter(data::Grain grain) const {
  const star::Schema& schema = snapshot_.schema();
  const star::Fact& fact = schema.facts[request_.fact];
  if (data::is_indexed_by_code(fact, grain)) return true;
  const star::Link& link = fact.links[grain.link];
  const auto is_related = [&](star::Field field) {
    return field.role == link.role && (rolls_up(schema, link, grain.attribute, field.attribute) ||
                                       rolls_up(schema, link, field.attribute, grain.attribute));
  };
  return std::ranges::any_of(request_.filters,
                             [&](const Filter& filter) { return std::ranges::any_of(filter.fields, is_related); });
}

ZoneFinder::Search& ZoneFinder::search_for(data::Grain grain) {
  const auto [place, added] = searches_.try_emplace(grain);
  if (added) {
    const std::size_t column = *snapshot_.keys(request_.fact)->layout().link_columns[grain.link];
    const auto condition = std::ranges::find(conditions_, column, &Pass::Condition::column);
    if (condition != conditions_.end() && bears_on_a_filter(grain)) place->second.condition = &*condition;
  }
  return place->second;
}

data::SoughtValues ZoneFinder::sought_values(data::Grain grain, const CodeSet& codes) const {
  const star::Schema& schema = snapshot_.schema();
  const star::Fact& fact = schema.facts[request_.fact];
  if (data::is_indexed_by_code(fact, grain)) return data::SoughtValues(codes.to_bitmap());
  const data::Runs* map = &snapshot_.keys(request_.fact)->runs(grain.link, grain.attribute);
  const Pieces passing = codes.split({&map, 1});
  const auto ids = snapshot_.dimension(schema.roles[fact.links[grain.link].role].dimension)->ids(grain.attribute);
  std::vector<std::uint64_t> bitmap;
  for (const star::Member member : passing.members.front()) {
    const data::MemberId id = ids[member];
    if (id / 64 >= bitmap.size()) bitmap.resize(id / 64 + 1);
    bitmap[id / 64] |= std::uint64_t{1} << (id % 64);
  }
  return data::SoughtValues(bitmap);
}

data::ZoneMask ZoneFinder::find(const store::Segment& segment, std::size_t place) {
  while (!pieces_.empty() && pieces_.front().end_segment <= place) pieces_ = pieces_.subspan(1);
  if (pieces_.empty() || pieces_.front().first_segment > place) return data::kAllZones;
  data::ZoneMask zones = data::kAllZones;
  for (const data::Index& index : pieces_.front().piece->indexes) {
    auto& [condition, values, in_vain, to_skip] = search_for(index.grain);
    if (condition == nullptr || condition->codes.share(segment.columns[condition->column].low.bounds) > kMaxShare)
      continue;
    ++in_vain;
    if (to_skip > 0) {
      --to_skip;
      continue;
    }
    if (!values) values = sought_values(index.grain, condition->codes);
    const data::ZoneMask found = data::SegmentIndex(index, place - pieces_.front().first_segment).find(*values);
    if (rows_in(found, segment) < segment.rows()) in_vain = 0;
    to_skip = in_vain / kPatience;
    zones &= found;
    if (zones == 0) break;
  }
  return zones;
}

}  // namespace ck::scan
