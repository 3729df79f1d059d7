#include "process/index_builder.h"

#include <algorithm>

#include "process/aggregation_builder.h"
#include "process/bitmap_builder.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::process {
namespace {

void add_aggregations(const Workshop& workshop, star::FactId fact, std::vector<data::Aggregation> wanted,
                      data::Partition& partition, const star::Partition* live) {
  const auto writer = workshop.transaction.create_file();
  build_aggregations(workshop, fact, partition, wanted, *writer, live);
  std::shared_ptr<const store::File> file;
  for (data::Aggregation& aggregation : wanted) {
    for (data::Aggregation::Part& part : aggregation.parts) part.table.file = file = file ? file : writer->finish();
    partition.aggregations.push_back(std::move(aggregation));
  }
}

void add_bitmaps(const Workshop& workshop, star::FactId fact, std::span<const data::Grain> grains,
                 data::Partition& partition) {
  std::unique_ptr<store::FileWriter> writer;
  const auto file = [&]() -> store::FileWriter& {
    return writer ? *writer : *(writer = workshop.transaction.create_file());
  };
  std::vector<data::Index*> built;
  for (data::Load& load : partition.loads) {
    for (data::Piece& piece : load.pieces) {
      const std::size_t kept = piece.indexes.size();
      piece.indexes.append_range(build_bitmaps(*workshop.snapshot(), fact, piece, grains, file, workshop.job));
      for (data::Index& index : std::span(piece.indexes).subspan(kept)) built.push_back(&index);
    }
  }
  const auto finished = writer ? writer->finish() : nullptr;
  for (data::Index* index : built) index->file = finished;
  partition.indexed.append_range(grains);
  std::ranges::sort(partition.indexed);
}

/// Those that `one` has and `other` lacks.
Indexes surplus(const data::Partition& one, const data::Partition& other) {
  Indexes indexes;
  for (const data::Aggregation& aggregation : one.aggregations) {
    if (other.aggregation(aggregation.grains) != nullptr) continue;
    indexes.aggregations.push_back({aggregation.name, aggregation.grains});
  }
  std::ranges::set_difference(one.indexed, other.indexed, std::back_inserter(indexes.bitmaps));
  return indexes;
}

}  // namespace

void build_indexes(const Workshop& workshop, star::FactId fact, Indexes wanted, data::Partition& partition,
                   const star::Partition* live) {
  if (!wanted.aggregations.empty()) add_aggregations(workshop, fact, std::move(wanted.aggregations), partition, live);
  if (!wanted.bitmaps.empty()) add_bitmaps(workshop, fact, wanted.bitmaps, partition);
}

void absorb(const Workshop& workshop, star::FactId fact, data::Partition added, data::Partition& target) {
  Indexes wanted = surplus(target, added);
  // So few rows are not worth one more file to sync. They are indexed when compaction joins them.
  if (added.rows() * 2 <= workshop.environment.settings.segment_rows) wanted.bitmaps.clear();
  build_indexes(workshop, fact, std::move(wanted), added);
  drop_indexes(surplus(added, target), added);
  for (data::Aggregation& aggregation : target.aggregations) {
    aggregation.parts.append_range(added.aggregation(aggregation.grains)->parts);
  }
  std::ranges::move(added.loads, std::back_inserter(target.loads));
}

}  // namespace ck::process
