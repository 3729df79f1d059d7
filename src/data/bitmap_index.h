#pragma once

// A bitmap index tells which zones of a piece's rows hold each member. It has one block for each segment, and in it
// the set of values of each zone: a bitmap, or a sorted list where that is shorter. Values are member ids, but for the
// granularity attribute of a direct link they are the key column's own codes, which serve every attribute above too.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "data/partition.h"

namespace ck::data {

/// Rows of one segment: bit i stands for the `kMinZoneRows` rows from `i * kMinZoneRows`.
using ZoneMask = std::uint64_t;
inline constexpr ZoneMask kAllZones = ~ZoneMask{0};
inline constexpr std::uint32_t kMinZoneRows = 1024;
inline constexpr std::uint32_t kMaxZoneRows = 64 * kMinZoneRows;

/// Whether the index of this attribute holds codes rather than member ids.
bool is_indexed_by_code(const star::Fact& fact, Grain grain);

struct ZoneFormat {
  std::uint32_t zone_rows = kMaxZoneRows;  ///< A power of two, from `kMinZoneRows` to `kMaxZoneRows`.
  /// The most 64-bit words in a zone's bitmap, or 0 for lists. Values that need more wrap around and share bits.
  std::uint32_t bitmap_words = 0;
  std::size_t max_list_bytes = 0;  ///< A segment whose lists are longer is left without an index.
};

/// The words of a bitmap that gives each value within the bounds a bit of its own.
std::uint32_t words_for(store::Bounds bounds);

/// Makes the blocks of segments. Each thread has its own.
class ZoneWriter {
 public:
  /// Row i has the value `bounds.min + offsets[i]`.
  void write(std::span<const std::uint32_t> offsets, store::Bounds bounds, const ZoneFormat& format,
             std::vector<std::uint64_t>& block);

 private:
  bool make_lists(std::span<const std::uint32_t> offsets, store::Bounds bounds, const ZoneFormat& format);

  std::vector<std::uint64_t> seen_;  ///< All zero between zones.
  std::vector<std::uint32_t> lists_;
};

/// The values that a query looks for.
class SoughtValues {
 public:
  struct Word {
    std::uint32_t place;
    std::uint64_t bits;
  };

  explicit SoughtValues(std::span<const std::uint64_t> bitmap);
  /// The words that are not zero, in order, of the `count` from place `first`.
  std::span<const Word> words(std::uint32_t first, std::uint32_t count) const;

 private:
  std::vector<Word> words_;
};

/// The part of an index that describes one segment.
class SegmentIndex {
 public:
  explicit SegmentIndex(std::span<const std::uint64_t> block) : block_(block) {}
  SegmentIndex(const Index& index, std::size_t segment);

  std::size_t bytes() const { return block_.size_bytes(); }
  /// The rows of a zone, if `find` gives only zones that do hold a value.
  std::optional<std::uint32_t> exact_zone_rows() const;
  /// At least the zones that hold any of the values.
  ZoneMask find(const SoughtValues& values) const;

 private:
  std::span<const std::uint64_t> block_;
};

}  // namespace ck::data
