#pragma once

#include <cstdint>
#include <string_view>

#include "base/zone.h"

namespace ck::engine::jobs {

/// The five fields of a crontab line: minute, hour, day of the month, month, day of the week.
class Cron {
 public:
  /// Fails if the text is malformed, or names no day that ever comes.
  explicit Cron(std::string_view text);

  /// The first run after this moment, in UTC. A time that the zone's clocks skip runs as they jump, and one that they
  /// repeat runs the first time. A line for every hour of the day runs in a repeated hour as in any other.
  DateTime next(DateTime after, const Zone& zone) const;

 private:
  /// Each has a bit for every value that it takes.
  using Field = std::uint64_t;

  bool takes_day(DateTime day) const;
  /// The first matching minute from this one on, by the clock on the wall.
  std::int64_t first_match(std::int64_t from) const;

  Field minutes_ = 0;
  Field hours_ = 0;
  Field days_ = 0;
  Field months_ = 0;
  Field weekdays_ = 0;
  bool either_day_ = false;  ///< As in every cron: where both kinds of day are restricted, one is enough.
};

}  // namespace ck::engine::jobs
