#pragma once

#include <optional>
#include <string>

#include "refresh/policy/calendar.h"
#include "refresh/subject.h"

namespace ck::refresh::policy {

/// The annotation `Cubekiln.Range`, which marks a partition as its policy's and says which rows it holds.
struct Range {
  std::string column;
  Grain by = Grain::Day;     ///< Of the policy that made it.
  std::optional<Span> span;  ///< Absent for the catch-all, which holds the rows that no other does.
  Span expired;              ///< The days that the catch-all leaves out although no other has them.

  std::string write() const;
};

/// Nothing if the partition has none. Fails if it cannot be read.
std::optional<Range> range_of(const Part& part);

}  // namespace ck::refresh::policy
