#include "data/stretches.h"

#include <algorithm>
#include <numeric>

#include "model/star.h"

namespace ck::data {

std::vector<Stretch> to_stretches(std::span<const std::uint32_t> numbers) {
  std::vector<Stretch> stretches;
  for (std::uint32_t begin = 0, end = 0; begin < numbers.size(); begin = end) {
    const std::uint32_t first = numbers[begin];
    const std::uint32_t step = first == star::kAll ? 0 : 1;
    for (end = begin + 1; end < numbers.size() && numbers[end] == first + step * (end - begin);) ++end;
    stretches.push_back({end, first});
  }
  return stretches;
}

std::vector<std::uint32_t> from_stretches(std::span<const Stretch> stretches) {
  std::vector<std::uint32_t> numbers(stretches.empty() ? 0 : stretches.back().end, star::kAll);
  for (std::uint32_t begin = 0; const auto [end, first] : stretches) {
    if (first != star::kAll) std::iota(numbers.begin() + begin, numbers.begin() + end, first);
    begin = end;
  }
  return numbers;
}

std::uint32_t number_at(std::span<const Stretch> stretches, std::uint32_t place) {
  const auto found = std::ranges::upper_bound(stretches, place, {}, &Stretch::end);
  return found->first + place - (found == stretches.begin() ? 0 : found[-1].end);
}

}  // namespace ck::data
