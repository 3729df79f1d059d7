#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/tabular/json.h"
#include "refresh/period.h"

namespace ck::refresh {

/// What one refresh is asked to do. With none of these set, it looks at everything and loads what changed.
struct Options {
  std::string cube;
  bool full = false;

  // Each of these picks parts. With any of them, the others are left alone.
  std::vector<std::string> objects;
  std::optional<std::int64_t> last_months;
  std::optional<Period> restated;
  std::string control_table;
  bool unprocessed = false;
  std::optional<std::int64_t> older_than_seconds;

  bool only_if_changed = false;  ///< Those of `objects` are examined, not reloaded.
  std::string control_source;
  DateTime today;  ///< In the server's time zone.
  std::size_t max_parallel = 0;
  bool allow_data_loss = false;
  bool skip_checks = false;
  bool script = false;

  /// Whether it picks parts by their periods.
  bool goes_by_period() const { return last_months || restated; }
  /// Whether it picks parts in any other way.
  bool goes_by_object() const {
    return !objects.empty() || !control_table.empty() || unprocessed || older_than_seconds;
  }
};

/// From the arguments of `refreshChanges`, of which it leaves `database` to the caller.
Options read_options(const json::Value& arguments);

/// The seconds in `90s`, `30m`, `12h`, `7d` or `2w`.
std::optional<std::int64_t> parse_age(std::string_view text);

}  // namespace ck::refresh
