#pragma once

#include <algorithm>

#include "model/star.h"

namespace ck::data {

inline bool counts_distinct(const star::Measure& measure) {
  return measure.function == star::Measure::Function::DistinctCount;
}

/// A distinct count needs its codes kept, which makes an aggregation far larger. So, as in Analysis Services, it is
/// aggregated only in a measure group that has no other kind of measure.
inline bool aggregates_distinct_counts(const star::Fact& fact) {
  return std::ranges::all_of(fact.measures, counts_distinct);
}

}  // namespace ck::data
