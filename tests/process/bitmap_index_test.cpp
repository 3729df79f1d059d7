#include "data/bitmap_index.h"

#include <gtest/gtest.h>

#include <random>

namespace ck::data {
namespace {

TEST(BitmapIndex, FindsEveryZoneThatHoldsAValueAndIfExactNoOther) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the cases must repeat.
  const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
  ZoneWriter writer;
  std::size_t ruled_out = 0;
  std::size_t inexact = 0;
  for (int round = 0; round < 300; ++round) {
    const std::uint32_t width = 1 + below(1U << below(18));
    const std::uint32_t min = below(1000);
    std::vector<std::uint32_t> offsets(round % 10 == 0 ? kMaxZoneRows : 1 + below(9000));
    const std::uint32_t run = 1U << below(11);
    for (std::size_t row = 0; row < offsets.size(); ++row)
      offsets[row] = row % run == 0 ? below(width) : offsets[row - 1];
    const ZoneFormat format{kMinZoneRows << below(7), round % 3 == 0 ? 0 : 1 + below(1U << below(13)), SIZE_MAX};
    std::vector<std::uint64_t> block;
    writer.write(offsets, {min, min + width - 1}, format, block);

    std::vector<std::uint64_t> sought((min + width) / 64 + 2);
    for (std::uint32_t count = 1U << below(6); count > 0; --count) {
      const std::uint32_t value = below(2) == 0 ? below(min + width + 64) : min + offsets[below(offsets.size())];
      sought[value / 64] |= std::uint64_t{1} << (value % 64);
    }
    ZoneMask expected = 0;
    const std::uint32_t units = format.zone_rows / kMinZoneRows;
    for (std::size_t row = 0; row < offsets.size(); ++row) {
      const std::uint32_t value = min + offsets[row];
      if (((sought[value / 64] >> (value % 64)) & 1) == 0) continue;
      expected |= kAllZones >> (64 - units) << (row / format.zone_rows * units);
    }
    const SegmentIndex index(block);
    const ZoneMask found = index.find(SoughtValues(sought));
    ASSERT_EQ(index.exact_zone_rows() ? found : found & expected, expected) << "round " << round;
    ruled_out += (found & 1) == 0 ? 1 : 0;
    inexact += index.exact_zone_rows() ? 0 : 1;
  }
  EXPECT_GT(ruled_out, 20);
  EXPECT_GT(inexact, 20);
}

TEST(BitmapIndex, ASegmentWhoseListsAreTooLongRulesNothingOut) {
  ZoneWriter writer;
  std::vector<std::uint64_t> block;
  const std::vector<std::uint32_t> offsets = {0, 1, 2, 4};
  const SoughtValues three(std::vector<std::uint64_t>{1U << 3});
  const SoughtValues four(std::vector<std::uint64_t>{1U << 4});
  writer.write(offsets, {0, 4}, {.max_list_bytes = 19}, block);
  EXPECT_EQ(SegmentIndex(block).find(three), kAllZones);
  EXPECT_FALSE(SegmentIndex(block).exact_zone_rows());
  writer.write(offsets, {0, 4}, {.max_list_bytes = 20}, block);
  EXPECT_EQ(SegmentIndex(block).find(three), 0);
  EXPECT_NE(SegmentIndex(block).find(four), 0);
}

}  // namespace
}  // namespace ck::data
