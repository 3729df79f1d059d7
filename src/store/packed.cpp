// Highway compiles this file once for each instruction set, and picks one at run time.

#include "store/packed.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

// The kernels work on eight values at a time, so wider and scalable vectors would add only build time.
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | HWY_SSSE3 | HWY_ALL_SVE)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "store/packed.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

#undef CK_VECTORS
#define CK_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SSE2)

HWY_BEFORE_NAMESPACE();
namespace ck::store::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kPadding = 64;

/// Random access to offsets.
class Reader {
 public:
  explicit Reader(const Packed& array)
      : bytes_(array.bytes), width_(array.width), mask_(width_ == 64 ? ~0ULL : (1ULL << width_) - 1) {}

  HWY_INLINE std::uint64_t operator[](std::size_t row) const {
    const std::size_t bit = row * width_;
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_ + bit / 8, sizeof(word));
    return (word >> (bit % 8)) & mask_;
  }
  HWY_INLINE void prefetch(std::size_t row) const { __builtin_prefetch(bytes_ + row * width_ / 8); }

 private:
  const std::byte* bytes_;
  std::size_t width_;
  std::uint64_t mask_;
};

#if CK_VECTORS
/// Sequential access. Eight values fill exactly `width` bytes, so one shuffle and one shift serve every group of eight.
class GroupReader {
 public:
  using Tag = hn::CappedTag<std::uint32_t, 8>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  static constexpr std::size_t kParts = 8 / kLanes;
  static constexpr std::size_t kPrefetchBytes = 2048;  ///< The processor's own prefetching stops at each page's end.
  static constexpr int kMaxWidth = 25;                 ///< A value and its shift must fit in one lane.

  explicit GroupReader(const Packed& array)
      : bytes_(reinterpret_cast<const std::uint8_t*>(array.bytes)),
        width_(array.width),
        mask_(hn::Set(Tag(), (1U << width_) - 1)) {
    std::array<std::uint32_t, 8> picks{};
    std::array<std::uint32_t, 8> shifts{};
    for (std::uint32_t i = 0; i < 8; ++i) {
      const auto bit = static_cast<std::uint32_t>(i * width_ - (i < 4 ? 0 : width_ / 2 * 8));
      picks[i] = 0x03020100 + bit / 8 * 0x01010101;
      shifts[i] = bit % 8;
    }
    for (std::size_t part = 0; part < kParts; ++part) {
      picks_[part] = hn::LoadU(Tag(), &picks[part * kLanes]);
      shifts_[part] = hn::LoadU(Tag(), &shifts[part * kLanes]);
    }
  }

  HWY_INLINE Vector read(std::size_t group, std::size_t part) const {
    const hn::Full128<std::uint8_t> half;
    const std::uint8_t* start = bytes_ + group * width_;
    if (group % 2 == 0 && part == 0) __builtin_prefetch(start + kPrefetchBytes);
#if HWY_MAX_BYTES >= 32
    const auto bytes =
        hn::Combine(hn::Twice<decltype(half)>(), hn::LoadU(half, start + width_ / 2), hn::LoadU(half, start));
#else
    const auto bytes = hn::LoadU(half, start + part * (width_ / 2));
#endif
    return hn::And(hn::Shr(hn::TableLookupBytes(bytes, picks_[part]), shifts_[part]), mask_);
  }

 private:
  const std::uint8_t* bytes_;
  std::size_t width_;
  Vector mask_;
  Vector picks_[kParts];
  Vector shifts_[kParts];
};

template <std::size_t Count>
void match_groups(const Packed& array, std::size_t count, const Range* ranges, std::uint64_t* row_bitmap) {
  // Moving a range's start to the lowest signed number turns its test into one signed comparison.
  const hn::RebindToSigned<GroupReader::Tag> tag;
  hn::Vec<decltype(tag)> shifts[Count];
  hn::Vec<decltype(tag)> limits[Count];
  for (std::size_t r = 0; r < Count; ++r) {
    shifts[r] = hn::Set(tag, static_cast<std::int32_t>(array.base - ranges[r].begin + 0x8000'0000));
    limits[r] = hn::Set(tag, static_cast<std::int32_t>(ranges[r].end - ranges[r].begin + 0x8000'0000));
  }
  const GroupReader reader(array);
  for (std::size_t word = 0; word * 64 < count; ++word) {
    std::uint64_t bits = 0;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 8 * GroupReader::kParts; ++i) {
      const auto offsets = hn::BitCast(tag, reader.read(word * 8 + i / GroupReader::kParts, i % GroupReader::kParts));
      auto inside = hn::Lt(hn::Add(offsets, shifts[0]), limits[0]);
#pragma GCC unroll 4
      for (std::size_t r = 1; r < Count; ++r) inside = hn::Or(inside, hn::Lt(hn::Add(offsets, shifts[r]), limits[r]));
      bits |= hn::BitsFromMask(tag, inside) << (i * GroupReader::kLanes);
    }
    row_bitmap[word] &= bits;
  }
}
#endif

template <typename T>
Bounds bounds_of(std::span<const T> values) {
  const hn::ScalableTag<T> tag;
  auto low = hn::Set(tag, values[0]);
  auto high = low;
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= values.size(); i += hn::Lanes(tag)) {
    const auto next = hn::LoadU(tag, &values[i]);
    low = hn::Min(low, next);
    high = hn::Max(high, next);
  }
  Bounds bounds{hn::ReduceMin(tag, low), hn::ReduceMax(tag, high)};
  for (const std::int64_t value : values.subspan(i))
    bounds = {std::min(bounds.min, value), std::max(bounds.max, value)};
  return bounds;
}

class BitWriter {
 public:
  explicit BitWriter(std::byte* out) : out_(out) {}

  /// At most 56 bits at a time.
  HWY_INLINE void put(std::uint64_t bits, unsigned count) {
    pending_ |= bits << used_;
    used_ += count;
    std::memcpy(out_, &pending_, sizeof(pending_));
    out_ += used_ / 8;
    pending_ >>= used_ & 56;
    used_ %= 8;
  }

 private:
  std::byte* out_;
  std::uint64_t pending_ = 0;
  unsigned used_ = 0;
};

template <typename T>
Bounds pack_any(std::span<const T> values, std::vector<std::byte>& out) {
  const Bounds bounds = values.empty() ? Bounds() : bounds_of(values);
  const auto width = static_cast<unsigned>(bounds.width());
  const std::size_t used = (values.size() * width + 7) / 8;
  out.resize((values.size() + 63) / 64 * 8 * width + kPadding);
  const auto offset = [&](std::size_t i) {
    return static_cast<std::uint64_t>(values[i]) - static_cast<std::uint64_t>(bounds.min);
  };
  BitWriter writer(out.data());
  const std::size_t count = width == 0 ? 0 : values.size();
  std::size_t i = 0;
  for (; width <= 14 && i + 4 <= count; i += 4) {
    writer.put((offset(i) | offset(i + 1) << width) | (offset(i + 2) | offset(i + 3) << width) << 2 * width, 4 * width);
  }
  for (; width <= 28 && i + 2 <= count; i += 2) writer.put(offset(i) | offset(i + 1) << width, 2 * width);
  for (; width <= 56 && i < count; ++i) writer.put(offset(i), width);
  for (; i < count; ++i) {
    const std::uint64_t word = offset(i);
    std::memcpy(&out[i * sizeof(word)], &word, sizeof(word));
  }
  std::fill(out.begin() + static_cast<std::ptrdiff_t>(used), out.end(), std::byte{0});
  return bounds;
}

Bounds pack_codes(std::span<const std::uint32_t> values, std::vector<std::byte>& out) { return pack_any(values, out); }
Bounds pack_values(std::span<const std::int64_t> values, std::vector<std::byte>& out) { return pack_any(values, out); }

template <typename T>
void read_one_by_one(const Packed& array, Rows rows, std::uint64_t base, T* HWY_RESTRICT out) {
  const Reader reader(array);
  if (array.width == 0) {
    std::fill_n(out, rows.count, static_cast<T>(base));
  } else if (rows.listed != nullptr) {
    // Rows that lie far apart each wait for memory, unless they are asked for early. The processor foresees nearer
    // ones.
    constexpr std::size_t kSparseGap = 80;
    constexpr std::size_t kAhead = 32;
    std::size_t i = 0;
    if (rows.count > kAhead && rows.listed[rows.count - 1] - rows.listed[0] > kSparseGap * rows.count) {
      for (std::size_t first = 0; first < kAhead; ++first) reader.prefetch(rows.listed[first]);
      for (; i + kAhead < rows.count; ++i) {
        reader.prefetch(rows.listed[i + kAhead]);
        out[i] = static_cast<T>(base + reader[rows.listed[i]]);
      }
    }
#pragma GCC unroll 4
    for (; i < rows.count; ++i) out[i] = static_cast<T>(base + reader[rows.listed[i]]);
  } else {
    for (std::size_t i = 0; i < rows.count; ++i) out[i] = static_cast<T>(base + reader[rows.first + i]);
  }
}

void read_offsets(const Packed& array, const Rows& rows, std::uint32_t* out) {
#if CK_VECTORS
  if (rows.listed == nullptr && array.width > 0 && array.width <= GroupReader::kMaxWidth) {
    const GroupReader reader(array);
    const std::size_t first = rows.first / 8;
    const std::size_t groups = (rows.count + 7) / 8;
#pragma GCC unroll 4
    for (std::size_t group = 0; group < groups; ++group) {
      for (std::size_t part = 0; part < GroupReader::kParts; ++part) {
        hn::StoreU(reader.read(first + group, part), GroupReader::Tag(), out + group * 8 + part * GroupReader::kLanes);
      }
    }
    return;
  }
#endif
  read_one_by_one(array, rows, 0, out);
}

void read_values(const Packed& array, const Rows& rows, std::int64_t* out) {
  read_one_by_one(array, rows, array.base, out);
}

void match_ranges(const Packed& array, std::size_t count, std::span<const Range> ranges, std::uint64_t* row_bitmap) {
#if CK_VECTORS
  if (array.width > 0 && array.width <= GroupReader::kMaxWidth && !ranges.empty() && ranges.size() <= kMaxMatchRanges) {
    static constexpr std::array kKernels = {match_groups<1>, match_groups<2>, match_groups<3>, match_groups<4>};
    kKernels[ranges.size() - 1](array, count, ranges.data(), row_bitmap);
    return;
  }
#endif
  const Reader reader(array);
  for (std::size_t row = 0; row < count; ++row) {
    const auto value = static_cast<std::uint32_t>(array.base + reader[row]);
    bool inside = false;
    for (const Range& range : ranges) inside |= value - range.begin < range.end - range.begin;
    row_bitmap[row / 64] &= ~(static_cast<std::uint64_t>(!inside) << (row % 64));
  }
}

std::size_t list_rows(const std::uint64_t* row_bitmap, std::size_t count, std::uint32_t* out) {
  std::size_t listed = 0;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t bits = row_bitmap[first / 64];
    if (count - first < 64) bits &= (1ULL << (count - first)) - 1;
    // Writing four at a time, needed or not, saves most of the mispredicted branches. The highest bit keeps the
    // compiler from testing each for zero, which would bring them back.
    std::uint32_t* next = out + listed;
    listed += std::popcount(bits);
    do {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, bits &= bits - 1)
        *next++ = static_cast<std::uint32_t>(first + std::countr_zero(bits | 1ULL << 63));
    } while (bits != 0);
  }
  return listed;
}

std::size_t keep_rows(const Packed& array, const Rows& rows, const std::uint64_t* value_bitmap, std::uint32_t* out) {
  constexpr std::size_t kBatch = 1024;
  std::array<std::uint32_t, kBatch + kSlack> offsets;
  const auto base = static_cast<std::uint32_t>(array.base);
  const auto passes = [&](std::size_t i) {
    const std::uint32_t value = base + offsets[i];
    return (value_bitmap[value / 64] >> (value % 64)) & 1;
  };
  std::size_t kept = 0;
  for (std::size_t done = 0; done < rows.count; done += kBatch) {
    const Rows batch{rows.listed != nullptr ? rows.listed + done : nullptr,
                     static_cast<std::uint32_t>(rows.first + done), std::min(kBatch, rows.count - done)};
    HWY_NAMESPACE::read_offsets(array, batch, offsets.data());
    std::uint32_t i = 0;
#if CK_VECTORS
    // Where few rows pass, it pays to look at eight at once.
    if (batch.listed == nullptr && kept * 16 <= done) {
      const hn::CappedTag<std::uint32_t, 8> tag;
      const hn::RebindToSigned<decltype(tag)> index_tag;
      const auto* words = reinterpret_cast<const std::uint32_t*>(value_bitmap);
      std::array<std::uint64_t, kBatch / 64> found{};
      for (; i + 64 <= batch.count; i += 64) {
        std::uint64_t bits = 0;
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
          const auto values = hn::Add(hn::LoadU(tag, &offsets[i + lane]), hn::Set(tag, base));
          const auto word = hn::GatherIndex(tag, words, hn::BitCast(index_tag, hn::ShiftRight<5>(values)));
          const auto top = hn::Shl(word, hn::AndNot(values, hn::Set(tag, 31)));
          bits |= hn::BitsFromMask(index_tag, hn::IsNegative(hn::BitCast(index_tag, top))) << lane;
        }
        found[i / 64] = bits;
      }
      const std::size_t count = HWY_NAMESPACE::list_rows(found.data(), i, out + kept);
      for (std::uint32_t& row : std::span(out + kept, count)) row += batch.first;
      kept += count;
    }
#endif
#pragma GCC unroll 4
    for (; i < batch.count; ++i) {
      out[kept] = batch.listed != nullptr ? batch.listed[i] : batch.first + i;
      kept += passes(i);
    }
  }
  return kept;
}

}  // namespace
}  // namespace ck::store::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ck::store {

HWY_EXPORT(pack_codes);
HWY_EXPORT(pack_values);
HWY_EXPORT(read_offsets);
HWY_EXPORT(read_values);
HWY_EXPORT(match_ranges);
HWY_EXPORT(list_rows);
HWY_EXPORT(keep_rows);

int Bounds::width() const {
  const int bits = std::bit_width(static_cast<std::uint64_t>(max) - static_cast<std::uint64_t>(min));
  return bits > 56 ? 64 : bits;
}

Bounds pack(std::span<const std::uint32_t> values, std::vector<std::byte>& out) {
  return HWY_DYNAMIC_DISPATCH(pack_codes)(values, out);
}

Bounds pack(std::span<const std::int64_t> values, std::vector<std::byte>& out) {
  return HWY_DYNAMIC_DISPATCH(pack_values)(values, out);
}

void read_offsets(const Packed& array, const Rows& rows, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(read_offsets)(array, rows, out);
}

void read_values(const Packed& array, const Rows& rows, std::int64_t* out) {
  HWY_DYNAMIC_DISPATCH(read_values)(array, rows, out);
}

void match_ranges(const Packed& array, std::size_t count, std::span<const Range> ranges, std::uint64_t* row_bitmap) {
  HWY_DYNAMIC_DISPATCH(match_ranges)(array, count, ranges, row_bitmap);
}

std::size_t list_rows(const std::uint64_t* row_bitmap, std::size_t count, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(list_rows)(row_bitmap, count, out);
}

std::size_t keep_rows(const Packed& array, const Rows& rows, const std::uint64_t* value_bitmap, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(keep_rows)(array, rows, value_bitmap, out);
}

}  // namespace ck::store
#endif
