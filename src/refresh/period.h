#pragma once

#include <optional>
#include <string_view>

#include "base/value.h"

namespace ck::refresh {

/// The time from `from` up to, but not including, `to`.
struct Period {
  DateTime from;
  DateTime to;

  bool overlaps(const Period& other) const {
    return from.microseconds < other.to.microseconds && other.from.microseconds < to.microseconds;
  }
  bool operator==(const Period&) const = default;
};

/// The year, month or day in which a name ends: `Sales 2024`, `IS_202410`, `2024-10-31`. Nothing if it ends otherwise.
std::optional<Period> period_in_name(std::string_view name);

}  // namespace ck::refresh
