#include "data/tabular/coding.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/ordering.h"
#include "data/tabular/assembly.h"
#include "data/tabular/entries.h"
#include "store/file.h"

namespace ck::data {
namespace {

std::vector<Place> places_of(const Table& table, std::uint64_t storage) {
  std::vector<Place> places;
  if (storage == kNoStorage) return places;
  for (const Table::Part& part : table.parts()) {
    if (const auto place = place_of(*part.piece, storage)) places.push_back(*place);
  }
  for (const auto& partition : table.partitions()) {
    for (const Aggregation& built : partition ? std::span(partition->aggregations) : std::span<const Aggregation>()) {
      const std::size_t column = std::ranges::find(built.key_columns, storage) - built.key_columns.begin();
      if (column == built.key_columns.size()) continue;
      for (const Aggregation::Part& part : built.parts) places.push_back({&part.table, column});
    }
  }
  return places;
}

/// With its members in the order of their values, so that a range of values is one of members.
std::shared_ptr<const Domain> sorted(const Domain& domain) {
  const Ranks ranks = ranks_of(domain.values(), domain.collation());
  const std::vector<std::uint32_t> order = sorted_rows({&ranks, 1}, domain.size());
  return Domain::of(domain.values_of(std::span(order).subspan(1)).view(), domain.collation());
}

}  // namespace

Coding::Key Coding::key_of(const Place& place) {
  return {place.table->file->space()->folder.get(), place.table->file->number(), place.table->block, place.column};
}

Coding::Coding(const Table& table, tabular::ColumnId column, const Coding* earlier) {
  struct Task {
    store::Segment segment;
    std::size_t column;
    Array* array;
  };
  std::vector<Task> tasks;
  bool keeps_any = false;
  for (const Place& place : places_of(table, table.model().columns[column].storage)) {
    const Key key = key_of(place);
    if (earlier != nullptr && earlier->arrays_.contains(key)) {
      arrays_[key] = earlier->arrays_.at(key);
      keeps_any = true;
      continue;
    }
    std::vector<store::Segment> segments;
    place.table->append_segments(segments);
    const auto arrays = std::make_shared<std::vector<Array>>(segments.size());
    for (std::size_t s = 0; s < segments.size(); ++s) tasks.push_back({segments[s], place.column, &(*arrays)[s]});
    arrays_[key] = arrays;
  }

  const Column empty = empty_column(table.model().columns[column]);
  const auto encode = [&](std::shared_ptr<const Domain> base, bool packs) {
    DomainBuilder builder(std::move(base));
    parallel_for(tasks.size(), [&](std::size_t, std::size_t t) {
      const auto& [segment, place, array] = tasks[t];
      Column values = empty;
      append_numbers(segment, place, {.count = segment.rows()}, values);
      std::vector<Member> members(values.size());
      builder.encode(values.view(), members.data());
      if (packs) array->bounds = store::pack(members, array->bytes);
    });
    return builder.finish();
  };
  const auto blank = Domain::of(empty.view(), table.model().collation);
  domain_ = encode(keeps_any ? earlier->domain_ : sorted(*encode(blank, false)), true);
}

}  // namespace ck::data
