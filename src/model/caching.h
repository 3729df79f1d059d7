#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ck::star {

/// Proactive caching: how the server learns that an object's source has changed, and what it then does.
/// Times are in seconds, and an absent one never comes.
struct Caching {
  struct Table {
    std::string schema;
    std::string name;
    bool operator==(const Table&) const = default;
  };
  struct Poll {
    std::string query;     ///< Its answer differs after a change.
    std::string new_rows;  ///< If set, a query whose two `?` take the earlier answer and the present one.
    bool operator==(const Poll&) const = default;
  };

  std::vector<Table> tables;  ///< Those that `NotifyTableChange` must name. With none and no polls, its own.
  std::vector<Poll> polls;
  std::int64_t poll_every = 0;

  std::optional<std::int64_t> silence;           ///< It is reloaded once no change has come for so long,
  std::optional<std::int64_t> silence_override;  ///< or so long after the first.
  std::optional<std::int64_t> latency;           ///< So long after the first change, queries turn to the source.
  std::optional<std::int64_t> rebuild_every;

  bool is_incremental() const { return !polls.empty() && !polls.front().new_rows.empty(); }
  bool operator==(const Caching&) const = default;
};

}  // namespace ck::star
