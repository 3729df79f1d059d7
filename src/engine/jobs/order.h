#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/tabular/json.h"

namespace ck::engine::jobs {

/// A table or partition. In a cube, `table` is a measure group or a dimension.
struct ObjectName {
  std::string cube;
  std::string table;
  std::string partition;
};

/// What a job is to do.
struct Order {
  /// Those of TMSL, and `refreshChanges`.
  enum class Type : std::uint8_t { Full, ClearValues, Calculate, DataOnly, Automatic, Defragment, Changes };
  static constexpr std::int64_t kMostRetries = 100;

  Type type = Type::Automatic;
  std::int64_t retries = 0;
  std::int64_t timeout_seconds = std::int64_t{5} * 3600;  ///< Of each attempt.
  bool asks_for_mail = false;
  json::Value options = json::object();  ///< Of `Changes`, which has none of those below.

  bool in_batches = false;
  std::int64_t max_parallel = 10;
  std::vector<ObjectName> objects;  ///< None means the database.
  bool applies_policy = true;
  std::string effective_date;
};

/// `clearValues`
std::string_view name_of(Order::Type type);

/// From the body of a REST request, in either spelling.
Order read_order(const json::Value& body);
/// Fails unless `refreshChanges` would take these beside its database, and then refresh.
void check_options(const json::Value& options);

std::int64_t read_retries(const json::Value& value);
/// The seconds in `30m`, `5h` or `05:00:00`, which are more than none and at most a year's.
std::int64_t read_duration(const json::Value& value);
/// In the largest unit that is exact: `90s`, `5h`.
std::string write_duration(std::int64_t seconds);

}  // namespace ck::engine::jobs
