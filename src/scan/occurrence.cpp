#include "scan/occurrence.h"

#include <algorithm>

#include "data/dimension.h"
#include "scan/stored.h"

namespace ck::scan {

std::vector<Occurrence> occurrences(const data::Snapshot& snapshot, star::FactId fact, std::size_t partition,
                                    const star::Link& link, const Job& job) {
  const Job unheard{Cancellation(&job.cancellation)};
  Reading reading{.snapshot = snapshot,
                  .partitions = std::span(snapshot.partitions(fact)).subspan(partition, 1),
                  .use_aggregations = true,
                  .job = unheard};
  const Result finest = scan_stored(reading, {fact, {{link.role, link.granularity}}});

  const data::Dimension& dimension = *snapshot.dimension(snapshot.schema().roles[link.role].dimension);
  const star::Dimension& definition = snapshot.schema().dimension_of(link.role);
  std::vector<Occurrence> found(definition.attributes.size());
  for (std::size_t i = 0; i < found.size() && finest.rows > 0; ++i) {
    job.cancellation.poll();
    const star::AttributeId attribute =
        definition.is_parent(star::AttributeId(i)) ? definition.key : star::AttributeId(i);
    if (!snapshot.schema().reaches(fact, {link.role, attribute})) continue;
    const std::span<const star::Member> map = dimension.map(link.granularity, attribute);
    std::vector<bool> seen(dimension.unknown(attribute) + std::size_t{1});
    Occurrence& occurrence = found[i] = {.lowest = star::kAll};
    for (const star::Member member : finest.members[0]) {
      const star::Member above = map[member];
      if (seen[above]) continue;
      seen[above] = true;
      occurrence = {occurrence.members + 1, std::min(occurrence.lowest, above), std::max(occurrence.highest, above)};
    }
  }
  return found;
}

}  // namespace ck::scan
