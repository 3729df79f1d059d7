#pragma once

// An update leaves most members next to their old neighbours. So a list of their old places mostly counts up, and is
// stored as the stretches in which it does.

#include <cstdint>
#include <span>
#include <vector>

namespace ck::data {

/// The numbers from the end of the last stretch up to `end` count up from `first`, or are all `star::kAll`.
struct Stretch {
  std::uint32_t end = 0;
  std::uint32_t first = 0;
};

std::vector<Stretch> to_stretches(std::span<const std::uint32_t> numbers);
std::vector<std::uint32_t> from_stretches(std::span<const Stretch> stretches);
/// One of the numbers, which must not be `star::kAll`.
std::uint32_t number_at(std::span<const Stretch> stretches, std::uint32_t place);

}  // namespace ck::data
