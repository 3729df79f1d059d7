#include "process/amender.h"

#include <algorithm>

#include "data/keys.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Function = star::Measure::Function;

/// How a fact table's measures can be added and subtracted in one partition.
struct Sums {
  std::vector<MovedRows::Sum> measures;
  std::size_t positive = 0;  ///< The measure that is above zero in every row.
};

std::optional<Sums> find_sums(const star::Fact& fact, const data::Layout& layout,
                              std::span<const store::Segment> segments) {
  Sums sums{.positive = fact.measures.size()};
  for (std::size_t m = 0; m < fact.measures.size(); ++m) {
    const Function function = fact.measures[m].function;
    if (function == Function::Min || function == Function::Max) return {};
    MovedRows::Sum& sum = sums.measures.emplace_back(layout.measure_columns[m], 0, function == Function::DistinctCount);
    if (sum.stays_zero) continue;
    bool is_positive = true;
    if (const auto column = sum.column) {
      const auto scale = MovedRows::scale_of(segments, *column);
      if (!scale) return {};
      sum.scale = *scale;
      for (const store::Segment& segment : segments) is_positive &= segment.columns[*column].low.bounds.min > 0;
    }
    if (is_positive) sums.positive = m;
  }
  return sums.positive < fact.measures.size() ? std::optional(sums) : std::nullopt;
}

}  // namespace

Amender::Amender(const Workshop& workshop, star::FactId fact, const data::Snapshot& before,
                 std::vector<data::Grain> changed)
    : workshop_(workshop), fact_(fact), before_(before), changed_(std::move(changed)) {
  std::vector<data::Grain> used;
  for (const star::AggregationDesign& design : workshop.schema.facts[fact].designs) {
    for (const auto& one : design.aggregations) used.append_range(data::grains_of(workshop.schema.facts[fact], one));
  }
  std::erase_if(changed_, [&](data::Grain grain) { return !std::ranges::contains(used, grain); });
}

const std::vector<std::uint32_t>& Amender::ids_by_code(data::Grain grain, bool before) const {
  before = before && std::ranges::contains(changed_, grain);
  return ids_.get({grain, before}, [&] {
    const data::Snapshot& snapshot = before ? before_ : *workshop_.snapshot();
    const star::RoleId role = workshop_.schema.facts[fact_].links[grain.link].role;
    const auto ids = snapshot.dimension(workshop_.schema.roles[role].dimension)->ids(grain.attribute);
    const data::Runs& runs = snapshot.keys(fact_)->runs(grain.link, grain.attribute);
    std::vector<std::uint32_t> by_code;
    by_code.reserve(runs.code_count());
    for (std::size_t r = 0; r < runs.ends.size(); ++r) by_code.resize(runs.ends[r], ids[runs.members[r]]);
    return by_code;
  });
}

const std::vector<CodeFilter>& Amender::moved_codes() const {
  return moved_.get(0, [&] {
    const data::Keys& keys = *workshop_.snapshot()->keys(fact_);
    std::map<std::size_t, std::vector<std::uint32_t>> by_column;
    for (const data::Grain grain : changed_) {
      const std::vector<std::uint32_t>& old_ids = ids_by_code(grain, true);
      const std::vector<std::uint32_t>& new_ids = ids_by_code(grain, false);
      std::vector<std::uint32_t>& codes = by_column[keys.layout().link_columns[grain.link].value()];
      for (std::uint32_t code = 0; code < new_ids.size(); ++code) {
        if (old_ids[code] != new_ids[code]) codes.push_back(code);
      }
    }
    std::vector<CodeFilter> filters;
    for (auto& [column, codes] : by_column) {
      std::ranges::sort(codes);
      filters.emplace_back(column, keys.code_count(column), std::move(codes));
    }
    return filters;
  });
}

std::optional<MovedRows> Amender::read_moved(std::span<const store::Segment> segments,
                                             std::span<const data::Aggregation> aggregations) const {
  const data::Layout& layout = workshop_.snapshot()->keys(fact_)->layout();
  std::vector<bool> wanted(layout.column_count(), true);
  std::fill_n(wanted.begin(), layout.keys.size(), false);
  for (const data::Aggregation& aggregation : aggregations) {
    for (const data::Grain grain : aggregation.grains) wanted[layout.link_columns[grain.link].value()] = true;
  }
  return MovedRows::read(moved_codes(), segments, wanted, workshop_.environment.settings.segment_rows);
}

std::optional<SumTable> Amender::amended(const data::Aggregation& aggregation, const MovedRows& moved,
                                         std::span<const MovedRows::Sum> sums) const {
  const data::Layout& layout = workshop_.snapshot()->keys(fact_)->layout();
  std::vector<MovedRows::Key> keys;
  for (const data::Grain grain : aggregation.grains)
    keys.push_back({layout.link_columns[grain.link].value(), ids_by_code(grain, true), ids_by_code(grain, false)});
  std::vector<store::Segment> segments;
  for (const data::Aggregation::Part& part : aggregation.parts) part.table.append_segments(segments);
  return moved.amend(segments, keys, sums);
}

void Amender::amend(data::Partition& partition, std::vector<data::Aggregation>& outdated) const {
  const std::vector<store::Segment> segments = data::segments_of(partition.loads);
  if (outdated.empty() || segments.empty()) return;
  const auto sums = find_sums(workshop_.schema.facts[fact_], workshop_.snapshot()->keys(fact_)->layout(), segments);
  const auto moved = sums ? read_moved(segments, outdated) : std::nullopt;
  if (!sums || !moved) return;
  if (moved->empty()) return outdated.clear();

  const auto writer = workshop_.transaction.create_file();
  std::vector<data::Aggregation*> written;
  for (data::Aggregation& aggregation : partition.aggregations) {
    const auto listed = std::ranges::find(outdated, aggregation.grains, &data::Aggregation::grains);
    if (listed == outdated.end()) continue;
    workshop_.job.cancellation.poll();
    const auto table = amended(aggregation, *moved, sums->measures);
    if (!table) continue;
    const auto [block, rows] = table->write(sums->positive, workshop_.environment.settings.segment_rows, *writer);
    aggregation.parts = {{{nullptr, block, aggregation.grains.size() + sums->measures.size()}, rows}};
    written.push_back(&aggregation);
    outdated.erase(listed);
  }
  const auto file = writer->finish();
  for (data::Aggregation* aggregation : written) aggregation->parts.front().table.file = file;
}

}  // namespace ck::process
