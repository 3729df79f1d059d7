#include "refresh/policy/tiling.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ck::refresh::policy {
namespace {

/// A stretch of so many periods with no rows, such as a long weekend, gets partitions all the same.
constexpr std::size_t kShortStretch = 3;
constexpr std::size_t kMostStretches = 8;

Grain finer(Grain grain) { return static_cast<Grain>(std::to_underlying(grain) - 1); }

/// The longest period, up to the grain, with which the span begins.
Span first_period(Span span, Grain grain) {
  while (!span.contains(period_of(span.from, grain))) grain = finer(grain);
  return period_of(span.from, grain);
}

}  // namespace

Tiling::Tiling(const Policy& policy, Day today)
    : horizon(policy.horizon(today)), finest_(*policy.by), coarsest_(policy.merge_into.value_or(Grain::Year)) {}

Grain Tiling::grain_at(Day day) const {
  for (Grain grain = coarsest_; grain > finest_ && day < horizon.merge; grain = finer(grain)) {
    // A period that reaches back over expired days would read their rows again.
    if (Span{horizon.dated.from, horizon.merge}.contains(period_of(day, grain))) return grain;
  }
  return finest_;
}

std::vector<Span> Tiling::cut(Span span) const {
  std::vector<Span> periods;
  for (; !span.empty(); span.from = periods.back().to) periods.push_back(first_period(span, grain_at(span.from)));
  return periods;
}

std::vector<Tiling::Merge> Tiling::merges(std::span<const Slot> slots) const {
  std::vector<Merge> found;
  for (std::size_t first = 0; first < slots.size();) {
    const Span own = slots[first].span;
    std::size_t next = first + 1;
    // Where a slot rules the tile out, a finer period in it may still do.
    for (Grain grain = grain_at(own.from); grain > Grain::Day && !slots[first].is_fixed; grain = finer(grain)) {
      const Span period = period_of(own.from, grain);
      if (period == own || !horizon.dated.contains(period)) break;
      if (first > 0 && slots[first - 1].span.overlaps(period)) continue;
      const auto is_free = [&](const Slot& slot) { return !slot.is_fixed && period.contains(slot.span); };
      const std::size_t end = std::find_if_not(slots.begin() + first, slots.end(), is_free) - slots.begin();
      if (end < slots.size() && slots[end].span.overlaps(period)) continue;
      found.push_back({period, first, next = end});
      break;
    }
    first = next;
  }
  return found;
}

std::vector<Span> Tiling::fillers(std::span<const Span> runs) const {
  std::vector<Span> periods;
  std::vector<Span> stretches;
  for (std::size_t run = 1; run < runs.size(); ++run) {
    const Span stretch{runs[run - 1].to, runs[run].from};
    if (!horizon.dated.contains(stretch)) continue;
    Day reached = stretch.from;
    for (std::size_t tiles = 0; tiles < kShortStretch; ++tiles) reached = tile_of(reached).to;
    reached >= stretch.to ? periods.append_range(cut(stretch)) : stretches.push_back(stretch);
  }
  std::ranges::stable_sort(stretches, std::greater(), [](Span stretch) { return stretch.to - stretch.from; });
  for (Span stretch : std::span(stretches).subspan(std::min(stretches.size(), kMostStretches))) {
    for (; !stretch.empty(); stretch.from = periods.back().to)
      periods.push_back({stretch.from, std::min(stretch.to, shifted(stretch.from, Grain::Year, 1))});
  }
  return periods;
}

}  // namespace ck::refresh::policy
