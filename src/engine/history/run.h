#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"

namespace ck::store {
class RecordReader;
struct RecordWriter;
}  // namespace ck::store

namespace ck::engine::history {

enum class Outcome : std::uint8_t {
  Running,
  Succeeded,
  Uncommitted,  ///< It succeeded inside a transaction, whose end is a run of its own.
  Failed,
  Refused,  ///< By a guard or a check.
  Denied,
  Cancelled,
  Interrupted,  ///< The process ended while it ran.
};
std::string_view name_of(Outcome outcome);

/// A database that a run named.
struct Target {
  std::string id;  ///< Empty if there was none with that name.
  std::string name;
  std::uint64_t version = 0;  ///< The last that the run made, or 0.
  DateTime committed_at;      ///< Of that version. A database that is deleted and made again counts from 1 again.
};

struct Step {
  std::string object;
  std::string reason;                  ///< Only a refresh gives one.
  std::optional<DateTime> started_at;  ///< Absent if it was only decided on, like the next if it did not end.
  std::optional<DateTime> ended_at;
  std::uint64_t rows = 0;
};

/// One request that processed or changed databases, or tried to. Nothing in it is a password.
struct Run {
  std::uint64_t id = 0;
  std::string user;
  std::string via;          ///< `XMLA`, `TMSL`, `operation` or `deploy`.
  std::string application;  ///< The property `SspropInitAppName`.
  std::string request_id;   ///< The property `DbpropMsmdRequestID`.
  std::string command;      ///< In a few words.
  bool processes = false;   ///< It has a `Process`, `refresh` or `refreshChanges`.
  DateTime started_at;
  std::optional<DateTime> ended_at;
  Outcome outcome = Outcome::Running;
  std::string error;
  std::vector<Target> targets;

  // These also count what the lists have no room for.
  std::uint64_t step_count = 0;
  std::uint64_t warning_count = 0;
  std::vector<Step> steps;
  std::vector<std::string> warnings;

  void write(store::RecordWriter& record) const;
  /// All but the two lists, which `read_details` then reads.
  void read_head(store::RecordReader& record);
  void read_details(store::RecordReader& record);
};

}  // namespace ck::engine::history
