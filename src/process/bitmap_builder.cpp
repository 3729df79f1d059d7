#include "process/bitmap_builder.h"

#include <algorithm>

#include "base/parallel.h"
#include "process/bitmap_plan.h"
#include "store/file.h"

namespace ck::process {
namespace {

/// Blocks are made in parallel and written in order, this many at a time.
constexpr std::size_t kSegmentsPerRound = 64;

struct Scratch {
  std::vector<std::uint32_t> offsets;
  data::ZoneWriter writer;
};

}  // namespace

std::vector<data::Index> build_bitmaps(const data::Snapshot& snapshot, star::FactId fact, const data::Piece& piece,
                                       std::span<const data::Grain> grains,
                                       const std::function<store::FileWriter&()>& file, const Job& job) {
  std::vector<store::Segment> segments;
  piece.table.append_segments(segments);
  std::vector<Scratch> scratches(worker_count());
  std::vector<std::vector<std::uint64_t>> blocks(std::min(kSegmentsPerRound, segments.size()));
  std::vector<data::Index> indexes;
  for (const auto& [grain, values, format] : plan_bitmaps(snapshot, fact, piece, segments, grains)) {
    data::Index& index = indexes.emplace_back(grain);
    for (std::size_t first = 0; first < segments.size(); first += blocks.size()) {
      job.cancellation.poll();
      const std::size_t count = std::min(blocks.size(), segments.size() - first);
      parallel_for(count, [&](std::size_t worker, std::size_t s) {
        const store::Segment& segment = segments[first + s];
        auto& [offsets, writer] = scratches[worker];
        writer.write(values.read(segment, 0, segment.rows(), offsets), values.bounds(segment), format, blocks[s]);
      });
      for (std::size_t s = 0; s < count; ++s) {
        const std::size_t block = file().add(std::span(blocks[s]));
        if (first + s == 0) index.block = block;
      }
    }
  }
  return indexes;
}

}  // namespace ck::process
