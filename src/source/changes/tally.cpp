#include "source/changes/tally.h"

#include <numeric>
#include <set>

#include "base/scramble.h"

namespace ck::source {

Tally read_through(Stream& stream, const Job& job, const std::function<void(const Batch&)>& take) {
  Tally tally;
  for (Batch batch; stream.next_into(batch, tally.fingerprint);) {
    job.cancellation.poll();
    if (take) take(batch);
  }
  tally.stamp = stream.stamp();
  return tally;
}

Tally tally_of_streams(std::span<const Tally> streams) {
  Tally total;
  std::set<Stamp> stamps;
  for (const Tally& one : streams) {
    total.fingerprint += one.fingerprint;
    stamps.insert(one.stamp);
  }
  if (!stamps.contains(kNoStamp)) total.stamp = std::accumulate(stamps.begin(), stamps.end(), Stamp{0});
  return total;
}

Tally tally_of_queries(std::span<const Tally> queries) {
  std::vector<Tally> weighted(queries.begin(), queries.end());
  for (std::size_t q = 0; q < weighted.size(); ++q) {
    const std::uint64_t odd = scramble(q) | 1;
    weighted[q].fingerprint.sum *= odd;
    weighted[q].stamp *= odd;
  }
  return tally_of_streams(weighted);
}

}  // namespace ck::source
