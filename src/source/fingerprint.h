#pragma once

#include <cstdint>

namespace ck::source {

/// Tells one set of rows from another, whatever their order. Each row is hashed whole and the hashes are added, so rows
/// that repeat or swap values do not cancel out, and the fingerprints of disjoint sets add up to that of their union.
struct Fingerprint {
  std::uint64_t rows = 0;
  std::uint64_t sum = 0;

  Fingerprint& operator+=(const Fingerprint& other) {
    rows += other.rows;
    sum += other.sum;
    return *this;
  }
  bool operator==(const Fingerprint&) const = default;
};

/// Stands for a query and the state of all that it reads, and is had without reading rows. Equal stamps mean equal
/// rows; different ones mean nothing.
using Stamp = std::uint64_t;
inline constexpr Stamp kNoStamp = 0;

}  // namespace ck::source
