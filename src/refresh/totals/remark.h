#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ck::refresh {

/// One line of what verifying found.
struct Remark {
  enum class Status : std::uint8_t { Ok, Stale, Unprocessed, Overlap, Gap, Unchecked, Error };

  Status status = Status::Ok;
  std::string object;  ///< The path of a part, or of the table whose coverage it concerns.
  std::string detail;
  bool is_excused = false;  ///< What is wrong is meant to be so.
  std::optional<std::uint64_t> stored_rows;
  std::optional<std::uint64_t> source_rows;
  std::optional<std::uint64_t> affected_rows;  ///< Too many in an overlap, or missing in a gap.
  std::vector<std::string> partitions;         ///< Those that overlap.
  std::string example;                         ///< One of the affected rows.

  bool is_failure() const { return status != Status::Ok && status != Status::Unchecked && !is_excused; }
};

}  // namespace ck::refresh
