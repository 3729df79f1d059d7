#include "process/bitmap_survey.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ck::process {
namespace {

using data::kMaxZoneRows;
using data::kMinZoneRows;

/// An index that leaves more than this share of the rows to a filter on one member is of no use.
constexpr double kMaxShareRead = 0.4;
/// Looking into a zone's set takes about as long as scanning this many rows.
constexpr double kRowsPerLookUp = 64;
/// A block's head and padding fit in this, and it is not charged for.
constexpr double kFreeBlockBytes = 48;
constexpr std::size_t kSegmentsPerSample = 16;
constexpr std::size_t kMaxSamples = 4;
constexpr std::size_t kProbes = 256;

/// The values in ever more of the first rows of one segment.
class Sample {
 public:
  Sample(const IndexedValues& values, const store::Segment& segment) : values_(values), segment_(segment) {
    const store::Bounds bounds = values.bounds(segment);
    width_ = static_cast<double>(bounds.max - bounds.min + 1);
    // With 16 bits for each row, few values share one.
    seen_.resize(std::bit_ceil(std::min(data::words_for(bounds), segment.rows() / 4 + 64)));
    if (values.are_codes()) return;
    const store::Bounds codes = values.code_bounds(segment);
    const std::size_t count = codes.max - codes.min + 1;
    probes_.resize(std::min(count, kProbes));
    for (std::size_t i = 0; i < probes_.size(); ++i)
      probes_[i] = static_cast<std::uint32_t>(i * count / probes_.size());
    values.translate(probes_, codes.min);
  }

  void extend(std::uint32_t rows, std::vector<std::uint32_t>& buffer) {
    rows = std::min(rows, segment_.rows());
    if (rows == rows_) return;
    std::size_t added = 0;
    std::uint64_t* seen = seen_.data();
    const std::size_t wrap = seen_.size() - 1;
    for (const std::uint32_t value : values_.read(segment_, rows_, rows - rows_, buffer)) {
      std::uint64_t& word = seen[(value / 64) & wrap];
      added += (~word >> (value % 64)) & 1;
      word |= std::uint64_t{1} << (value % 64);
    }
    distinct_ += added;
    rows_ = rows;
  }

  double distinct() const { return static_cast<double>(distinct_); }

  /// The chance that these rows hold a member that the segment's bounds allow. Those bounds are of codes, so for ids
  /// some codes from within them are tried.
  double share() const {
    if (probes_.empty()) return distinct() / width_;
    const auto held = std::ranges::count_if(probes_, [&](std::uint32_t value) {
      return ((seen_[(value / 64) & (seen_.size() - 1)] >> (value % 64)) & 1) != 0;
    });
    return std::max(distinct() / width_, static_cast<double>(held) / static_cast<double>(probes_.size()));
  }

 private:
  const IndexedValues& values_;
  const store::Segment& segment_;
  double width_;
  std::vector<std::uint64_t> seen_;
  std::vector<std::uint32_t> probes_;
  std::uint32_t rows_ = 0;
  std::size_t distinct_ = 0;
};

/// The longest segment of each of a few equal stretches.
std::vector<Sample> samples_of(const IndexedValues& values, std::span<const store::Segment> segments) {
  const std::size_t count = std::clamp<std::size_t>(segments.size() / kSegmentsPerSample, 1, kMaxSamples);
  const std::size_t length = segments.size() / count;
  std::vector<Sample> samples;
  samples.reserve(count);
  for (std::size_t s = 0; s < count; ++s) {
    samples.emplace_back(values,
                         *std::ranges::max_element(segments.subspan(s * length, length), {}, &store::Segment::rows));
  }
  return samples;
}

/// Adds the formats with zones of this size, of which each holds about `distinct` values, or `share` of the members.
void add_options(const IndexedValues& values, std::span<const store::Segment> segments, std::uint32_t zone_rows,
                 double distinct, double share, std::vector<Survey::Option>& options) {
  std::size_t zones = 0;
  std::uint32_t words = 0;
  for (const store::Segment& segment : segments) {
    zones += (segment.rows() + zone_rows - 1) / zone_rows;
    words = std::max(words, data::words_for(values.bounds(segment)));
  }
  const auto add = [&](std::uint32_t bitmap_words, double zone_bytes, double share_read) {
    const double bytes =
        zone_bytes * static_cast<double>(zones) - kFreeBlockBytes * static_cast<double>(segments.size());
    options.push_back({{zone_rows, bitmap_words},
                       bitmap_words == 0 || bitmap_words == words,
                       std::max(bytes, 0.0),
                       1 / (share_read + kRowsPerLookUp / zone_rows)});
  };
  add(0, (distinct + 1) * sizeof(std::uint32_t), share);
  add(words, 8.0 * words, share);
  // Ids are worth their look-ups only for an exact index, which also serves the attributes above.
  for (std::uint32_t fewer = std::bit_floor(words - 1); fewer > 0 && values.are_codes(); fewer /= 2) {
    const double share_read = std::max(share, 1 - std::exp(-distinct / (64.0 * fewer)));
    if (share_read > kMaxShareRead) break;
    add(fewer, 8.0 * fewer, share_read);
  }
}

}  // namespace

Survey survey(const IndexedValues& values, std::span<const store::Segment> segments, double max_bits) {
  const std::uint32_t longest = std::ranges::max(segments, {}, &store::Segment::rows).rows();
  std::vector<Sample> samples = samples_of(values, segments);
  std::vector<std::uint32_t> buffer;
  Survey found;
  for (std::uint32_t zone_rows = kMinZoneRows; zone_rows <= kMaxZoneRows; zone_rows *= 2) {
    double distinct = 0;
    double share = 0;
    for (Sample& sample : samples) {
      sample.extend(zone_rows, buffer);
      distinct += sample.distinct() / static_cast<double>(samples.size());
      share += sample.share() / static_cast<double>(samples.size());
    }
    found.dense = share > kMaxShareRead;
    if (found.dense) break;
    add_options(values, segments, zone_rows, distinct, share, found.options);
    // More rows hold no fewer values, so past this many not even the largest zones have short enough lists.
    if (zone_rows >= longest || 32 * distinct > max_bits * kMaxZoneRows) break;
  }
  double rows = 0;
  for (const store::Segment& segment : segments) rows += segment.rows();
  std::erase_if(found.options, [&](const Survey::Option& option) { return 8 * option.bytes > max_bits * rows; });
  return found;
}

}  // namespace ck::process
