#include "process/indexed_values.h"

#include <algorithm>

namespace ck::process {

IndexedValues::IndexedValues(std::size_t column, std::shared_ptr<const data::Links> links, std::size_t target,
                             const data::KeyColumn::Target& start, star::AttributeId attribute)
    : column_(column), links_(std::move(links)), steps_{(*links_)[target]} {
  const data::Dimension& dimension = *start.dimension;
  const auto members = dimension.members_by_id(attribute);
  id_bounds_.max = members.empty() ? dimension.unknown(attribute) : std::ssize(members) - 1;
  const std::vector<star::AttributeId> path = dimension.definition().path(start.granularity, attribute);
  if (path.size() == 1) return;
  if (const auto first = dimension.members_by_id(start.granularity); !first.empty()) steps_.push_back(first);
  for (std::size_t step = 1; step < path.size(); ++step)
    steps_.push_back(dimension.related(path[step - 1], path[step]));
  if (!members.empty()) steps_.push_back(dimension.ids(attribute));
}

std::span<const std::uint32_t> IndexedValues::read(const store::Segment& segment, std::uint32_t first,
                                                   std::uint32_t count, std::vector<std::uint32_t>& buffer) const {
  buffer.resize(std::max(buffer.size(), count + store::kSlack));
  const store::Packed codes = segment.open(segment.columns[column_].low);
  store::read_offsets(codes, {.first = first, .count = count}, buffer.data());
  const std::span offsets = std::span(buffer).first(count);
  translate(offsets, codes.base);
  return offsets;
}

void IndexedValues::translate(std::span<std::uint32_t> offsets, std::int64_t first_code) const {
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    const std::uint32_t* next = steps_[step].data() + (step == 0 ? first_code : 0);
    for (std::uint32_t& value : offsets) value = next[value];
  }
}

}  // namespace ck::process
