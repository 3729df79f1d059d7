#include "data/bitmap_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "store/file.h"

namespace ck::data {
namespace {

using Words = std::span<const SoughtValues::Word>;

/// What a block begins with. The bitmaps follow; or else each list's end, and then the lists, in 32 bits.
struct Head {
  std::uint16_t zones;
  std::uint16_t zone_units;  ///< Of `kMinZoneRows`.
  std::uint32_t first_word;  ///< The values, divided by 64, start here and span `words`.
  std::uint32_t words;
  std::uint32_t bitmap_words;  ///< Of each zone: `words`, a smaller power of two, or 0 for lists.

  std::uint32_t wrap() const { return bitmap_words < words ? bitmap_words - 1 : UINT32_MAX; }
};
constexpr std::size_t kHeadWords = 2;
static_assert(sizeof(Head) == kHeadWords * sizeof(std::uint64_t), "the storage format fixes this layout");

Head head_of(std::span<const std::uint64_t> block) {
  Head head{};
  std::memcpy(&head, block.data(), sizeof(head));
  return head;
}

std::span<const std::uint32_t> zone_of(std::span<const std::uint32_t> rows, std::size_t zone, std::size_t zone_rows) {
  return rows.subspan(zone * zone_rows, std::min(zone_rows, rows.size() - zone * zone_rows));
}

void mark(std::span<const std::uint32_t> offsets, std::uint32_t shift, std::uint32_t wrap, std::uint64_t* bitmap) {
#pragma GCC unroll 4
  for (const std::uint32_t offset : offsets) {
    const std::uint32_t bit = offset + shift;
    bitmap[(bit / 64) & wrap] |= std::uint64_t{1} << (bit % 64);
  }
}

bool bitmap_holds_any(const std::uint64_t* bitmap, const Head& head, Words sought) {
  return std::ranges::any_of(sought, [&, wrap = head.wrap()](SoughtValues::Word word) {
    return (bitmap[(word.place - head.first_word) & wrap] & word.bits) != 0;
  });
}

/// Each side jumps to the other's next value, so the time follows the shorter one.
bool list_holds_any(std::span<const std::uint32_t> list, Words sought) {
  for (auto value = list.begin(); value != list.end();) {
    sought = {std::ranges::lower_bound(sought, *value / 64, {}, &SoughtValues::Word::place), sought.end()};
    if (sought.empty()) break;
    if (sought.front().place > *value / 64) {
      value = std::lower_bound(value, list.end(), sought.front().place * 64);
    } else if (((sought.front().bits >> (*value++ % 64)) & 1) != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_indexed_by_code(const star::Fact& fact, Grain grain) {
  const star::Link& link = fact.links[grain.link];
  return link.kind == star::Link::Kind::Direct && link.granularity == grain.attribute;
}

std::uint32_t words_for(store::Bounds bounds) {
  return static_cast<std::uint32_t>(bounds.max / 64 - bounds.min / 64 + 1);
}

bool ZoneWriter::make_lists(std::span<const std::uint32_t> offsets, store::Bounds bounds, const ZoneFormat& format) {
  const std::size_t zones = (offsets.size() + format.zone_rows - 1) / format.zone_rows;
  seen_.resize(std::max<std::size_t>(seen_.size(), words_for(bounds)));
  lists_.assign(zones, 0);
  for (std::size_t zone = 0; zone < zones; ++zone) {
    const std::size_t begin = lists_.size();
    for (const std::uint32_t offset : zone_of(offsets, zone, format.zone_rows)) {
      if (((seen_[offset / 64] >> (offset % 64)) & 1) != 0) continue;
      seen_[offset / 64] |= std::uint64_t{1} << (offset % 64);
      lists_.push_back(offset);
    }
    const std::span list = std::span(lists_).subspan(begin);
    for (std::uint32_t& value : list) {
      seen_[value / 64] = 0;
      value += static_cast<std::uint32_t>(bounds.min);
    }
    if (std::span(lists_).size_bytes() > format.max_list_bytes) return false;
    std::ranges::sort(list);
    lists_[zone] = static_cast<std::uint32_t>(lists_.size());
  }
  return true;
}

void ZoneWriter::write(std::span<const std::uint32_t> offsets, store::Bounds bounds, const ZoneFormat& format,
                       std::vector<std::uint64_t>& block) {
  block.clear();
  if (offsets.size() > kMaxZoneRows) return;
  const std::uint32_t words = words_for(bounds);
  const Head head{static_cast<std::uint16_t>((offsets.size() + format.zone_rows - 1) / format.zone_rows),
                  static_cast<std::uint16_t>(format.zone_rows / kMinZoneRows),
                  static_cast<std::uint32_t>(bounds.min / 64), words,
                  words <= format.bitmap_words ? words : std::bit_floor(format.bitmap_words)};
  if (head.bitmap_words > 0) {
    block.resize(kHeadWords + std::size_t{head.zones} * head.bitmap_words);
    for (std::size_t zone = 0; zone < head.zones; ++zone) {
      mark(zone_of(offsets, zone, format.zone_rows), bounds.min % 64, head.wrap(),
           &block[kHeadWords + zone * head.bitmap_words]);
    }
  } else {
    if (!make_lists(offsets, bounds, format)) return;
    block.resize(kHeadWords + (lists_.size() + 1) / 2);
    std::memcpy(&block[kHeadWords], lists_.data(), std::span(lists_).size_bytes());
  }
  std::memcpy(block.data(), &head, sizeof(head));
}

SoughtValues::SoughtValues(std::span<const std::uint64_t> bitmap) {
  for (std::uint32_t place = 0; place < bitmap.size(); ++place) {
    if (bitmap[place] != 0) words_.push_back({place, bitmap[place]});
  }
}

Words SoughtValues::words(std::uint32_t first, std::uint32_t count) const {
  return {std::ranges::lower_bound(words_, first, {}, &Word::place),
          std::ranges::lower_bound(words_, first + count, {}, &Word::place)};
}

SegmentIndex::SegmentIndex(const Index& index, std::size_t segment)
    : block_(index.file->array<std::uint64_t>(index.block + segment)) {}

std::optional<std::uint32_t> SegmentIndex::exact_zone_rows() const {
  if (block_.empty()) return {};
  const Head head = head_of(block_);
  if (head.bitmap_words > 0 && head.bitmap_words < head.words) return {};
  return head.zone_units * kMinZoneRows;
}

ZoneMask SegmentIndex::find(const SoughtValues& values) const {
  if (block_.empty()) return kAllZones;
  const Head head = head_of(block_);
  const Words sought = values.words(head.first_word, head.words);
  const std::uint64_t* body = block_.data() + kHeadWords;
  const auto holds_any = [&](std::size_t zone) {
    if (head.bitmap_words > 0) return bitmap_holds_any(body + zone * head.bitmap_words, head, sought);
    const auto* lists = reinterpret_cast<const std::uint32_t*>(body);
    return list_holds_any({lists + (zone == 0 ? head.zones : lists[zone - 1]), lists + lists[zone]}, sought);
  };
  const ZoneMask first_zone = kAllZones >> (64 - head.zone_units);
  ZoneMask found = 0;
  for (std::size_t zone = 0; zone < head.zones; ++zone) {
    if (holds_any(zone)) found |= first_zone << (zone * head.zone_units);
  }
  return found;
}

}  // namespace ck::data
