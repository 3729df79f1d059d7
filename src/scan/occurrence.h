#pragma once

#include <vector>

#include "base/events.h"
#include "data/snapshot.h"

namespace ck::scan {

/// The members of one attribute that a partition has facts for.
struct Occurrence {
  std::size_t members = 0;
  star::Member lowest = 0;  ///< Likewise `highest`: 0 if there are none.
  star::Member highest = 0;
};

/// By `star::AttributeId`, for a processed partition and one of its direct or reference links. An attribute that the
/// link does not reach has no members.
std::vector<Occurrence> occurrences(const data::Snapshot& snapshot, star::FactId fact, std::size_t partition,
                                    const star::Link& link, const Job& job);

}  // namespace ck::scan
