#pragma once

// How a table is cut into partitions, and how changes to it are found. The annotation `Cubekiln.Policy` and Power BI's
// `refreshPolicy` are two ways to say it.

#include <optional>
#include <string>

#include "model/tabular/json.h"
#include "refresh/policy/calendar.h"
#include "refresh/subject.h"

namespace ck::refresh::policy {

/// A policy's dates, as they are on one day.
struct Horizon {
  Span dated;     ///< The days that get partitions.
  Span expired;   ///< Those whose rows are dropped.
  Day merge = 0;  ///< Periods that end by this day are merged.
};

struct Policy {
  enum class Method : std::uint8_t { Fingerprint, Poll, RowVersion, Watermark };

  /// It is a `refreshPolicy`: its partitions follow the calendar, whatever rows there are, and no other rows are
  /// loaded.
  bool is_rolling = false;
  bool is_hybrid = false;  ///< Of one that is: the rows after its last day are read live.
  int offset = 0;          ///< Of one that is: so many periods of `by` after today lies the last.

  std::optional<Grain> by;  ///< Without it, the partitions are left as they are.
  std::string column;
  std::optional<Day> from;
  std::optional<Age> ahead;
  std::optional<Age> merge_after;
  std::optional<Grain> merge_into;
  std::optional<Age> keep;
  std::string query;  ///< All rows, in the language of the partitions.
  std::string data_source;

  std::optional<Age> look_back;
  Method method = Method::Fingerprint;
  std::string witness;  ///< The polling query, or the column of versions or marks.

  /// Of one that has `by`.
  Horizon horizon(Day today) const;
  /// The day before which no changes are looked for.
  std::optional<Day> window_start(Day today) const;
  /// What a partition for these days is called.
  std::string name_of(Span span) const;
  /// A phrase for each thing that it does.
  std::vector<std::string> describe() const;
};

/// From the members of `Cubekiln.Policy`.
Policy read_policy(const json::Value& value);
/// Nothing if the table has none. Fails, naming the table, if it has one that cannot be applied.
std::optional<Policy> policy_of(const Table& table);

}  // namespace ck::refresh::policy
