#pragma once

// What a load and a survey note of the rows that they read. Both come here, so that their notes can be compared.

#include <functional>
#include <span>

#include "source/source.h"

namespace ck::source {

struct Tally {
  Fingerprint fingerprint;
  Stamp stamp = kNoStamp;
};

/// Gives each batch to `take`, if there is one.
Tally read_through(Stream& stream, const Job& job, const std::function<void(const Batch&)>& take = {});

/// Of the streams of one query, in any order. If all have one stamp, that is the stamp of the whole.
Tally tally_of_streams(std::span<const Tally> streams);
/// Of queries with different meanings: a row that passes from one to another is a change. One query keeps its own.
Tally tally_of_queries(std::span<const Tally> queries);

}  // namespace ck::source
