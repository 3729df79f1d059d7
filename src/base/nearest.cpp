#include "base/nearest.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace ck {
namespace {

/// The fewest characters to insert, delete or replace.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (c == to[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearest(std::string_view text, std::span<const std::string_view> names) {
  const std::string lower = ascii_lower(text);
  std::string_view best;
  std::size_t least = SIZE_MAX;
  for (const std::string_view name : names) {
    if (text.size() > 2 * name.size()) continue;
    const std::size_t distance = edit_distance(lower, ascii_lower(name));
    if (distance >= least || distance > name.size() / 4 + 1) continue;
    least = distance;
    best = name;
  }
  return best;
}

}  // namespace ck
