#pragma once

#include <cstdint>

namespace ck::refresh {

/// What finding something out asked of the source.
struct Cost {
  std::uint64_t queries = 0;
  std::uint64_t rows_scanned = 0;      ///< That the source went through, as far as it tells.
  std::uint64_t rows_transferred = 0;  ///< That it sent. Rows of files count when they are read.
  std::int64_t microseconds = 0;

  Cost& operator+=(const Cost& other) {
    queries += other.queries;
    rows_scanned += other.rows_scanned;
    rows_transferred += other.rows_transferred;
    microseconds += other.microseconds;
    return *this;
  }
};

}  // namespace ck::refresh
