#include "process/amender.h"

#include <algorithm>

#include "data/keys.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Function = star::Measure::Function;

/// Once one row in so many has moved, a rebuild is as quick.
constexpr std::uint64_t kMostMoved = 16;

/// How a fact table's measures can be added and subtracted in one partition.
struct Sums {
  std::vector<std::int32_t> scales;  ///< By measure.
  std::size_t positive = 0;          ///< The measure that is above zero in every row.
};

bool is_plain(const store::ColumnSegment& column, std::int32_t scale) {
  return column.scale == scale && column.high.all_zero() && column.nulls.all_zero();
}

std::optional<Sums> find_sums(const star::Fact& fact, const data::Layout& layout,
                              std::span<const store::Segment> segments) {
  Sums sums{std::vector<std::int32_t>(fact.measures.size()), fact.measures.size()};
  for (std::size_t m = 0; m < fact.measures.size(); ++m) {
    const Function function = fact.measures[m].function;
    if (function == Function::Min || function == Function::Max) return {};
    if (function == Function::DistinctCount) continue;
    bool is_positive = true;
    if (const auto column = layout.measure_columns[m]) {
      sums.scales[m] = segments.front().columns[*column].scale;
      if (sums.scales[m] == store::ColumnSegment::kFloating) return {};
      for (const store::Segment& segment : segments) {
        if (!is_plain(segment.columns[*column], sums.scales[m])) return {};
        is_positive = is_positive && segment.columns[*column].low.bounds.min > 0;
      }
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

std::optional<Amender::Columns> Amender::read_moved(std::span<const store::Segment> segments,
                                                    std::span<const data::Aggregation> aggregations) const {
  const data::Layout& layout = workshop_.snapshot()->keys(fact_)->layout();
  std::vector<bool> wanted(layout.column_count(), true);
  std::fill_n(wanted.begin(), layout.keys.size(), false);
  for (const data::Aggregation& aggregation : aggregations) {
    for (const data::Grain grain : aggregation.grains) wanted[layout.link_columns[grain.link].value()] = true;
  }
  std::uint64_t allowed = 0;
  for (const store::Segment& segment : segments) allowed += segment.rows();
  allowed = allowed / kMostMoved + workshop_.environment.settings.segment_rows / kMostMoved + 1;

  std::vector<std::vector<std::uint32_t>> rows(segments.size());
  std::size_t count = 0;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    CodeFilter::find(moved_codes(), segments[s], rows[s]);
    count += rows[s].size();
    if (count > allowed) return {};
  }
  Columns moved(wanted.size());
  for (std::size_t c = 0; c < moved.size(); ++c) {
    if (!wanted[c]) continue;
    moved[c].resize(count + store::kSlack);
    std::int64_t* out = moved[c].data();
    for (std::size_t s = 0; s < segments.size(); out += rows[s++].size()) {
      if (rows[s].empty()) continue;
      store::read_values(segments[s].open(segments[s].columns[c].low), {rows[s].data(), 0, rows[s].size()}, out);
    }
    moved[c].resize(count);
  }
  return moved;
}

SumTable Amender::find_groups(const data::Aggregation& aggregation, std::span<const store::Segment> segments,
                              const Columns& moved) const {
  const data::Layout& layout = workshop_.snapshot()->keys(fact_)->layout();
  std::vector<std::vector<std::uint32_t>> keys;
  for (const data::Grain grain : aggregation.grains) {
    const std::vector<std::int64_t>& codes = moved[layout.link_columns[grain.link].value()];
    const std::size_t column = keys.size();
    const std::size_t rows = aggregation.rows() + 2 * codes.size();
    std::uint32_t* out = keys.emplace_back(rows + store::kSlack).data();
    for (const store::Segment& segment : segments) {
      const store::Packed ids = segment.open(segment.columns[column].low);
      store::read_offsets(ids, {.count = segment.rows()}, out);
      for (std::uint32_t& id : std::span(out, segment.rows())) id += static_cast<std::uint32_t>(ids.base);
      out += segment.rows();
    }
    const std::uint32_t* old_ids = ids_by_code(grain, true).data();
    const std::uint32_t* new_ids = ids_by_code(grain, false).data();
    for (std::size_t row = 0; row < codes.size(); ++row) {
      out[row] = old_ids[codes[row]];
      out[row + codes.size()] = new_ids[codes[row]];
    }
    keys.back().resize(rows);
  }
  return {std::move(keys), workshop_.schema.facts[fact_].measures.size()};
}

std::optional<SumTable> Amender::amended(const data::Aggregation& aggregation, const Columns& moved,
                                         std::span<const std::int32_t> scales) const {
  const data::Layout& layout = workshop_.snapshot()->keys(fact_)->layout();
  std::vector<store::Segment> segments;
  for (const data::Aggregation::Part& part : aggregation.parts) part.table.append_segments(segments);
  SumTable table = find_groups(aggregation, segments, moved);

  const std::size_t count = moved[layout.link_columns[aggregation.grains.front().link].value()].size();
  std::vector<std::int64_t> values;
  for (std::size_t m = 0; m < scales.size(); ++m) {
    if (workshop_.schema.facts[fact_].measures[m].function == Function::DistinctCount) continue;
    std::size_t row = 0;
    for (const store::Segment& segment : segments) {
      const store::ColumnSegment& column = segment.columns[aggregation.grains.size() + m];
      if (!is_plain(column, scales[m])) return {};
      values.resize(std::max(values.size(), segment.rows() + store::kSlack));
      store::read_values(segment.open(column.low), {.count = segment.rows()}, values.data());
      table.add(m, row, std::span(values).first(segment.rows()));
      row += segment.rows();
    }
    const auto column = layout.measure_columns[m];
    if (!column) values.assign(count, 1);
    table.add(m, row, column ? moved[*column] : values, true);
    table.add(m, row + count, column ? moved[*column] : values);
  }
  if (table.has_overflowed()) return {};
  return table;
}

void Amender::amend(data::Partition& partition, std::vector<data::Aggregation>& outdated) const {
  const std::vector<store::Segment> segments = data::segments_of(partition.loads);
  if (outdated.empty() || segments.empty()) return;
  const auto sums = find_sums(workshop_.schema.facts[fact_], workshop_.snapshot()->keys(fact_)->layout(), segments);
  const auto moved = sums ? read_moved(segments, outdated) : std::nullopt;
  if (!sums || !moved) return;
  if (std::ranges::all_of(*moved, &std::vector<std::int64_t>::empty)) return outdated.clear();

  const auto writer = workshop_.transaction.create_file();
  std::vector<data::Aggregation*> written;
  for (data::Aggregation& aggregation : partition.aggregations) {
    const auto listed = std::ranges::find(outdated, aggregation.grains, &data::Aggregation::grains);
    if (listed == outdated.end()) continue;
    workshop_.job.cancellation.poll();
    const auto table = amended(aggregation, *moved, sums->scales);
    if (!table) continue;
    const auto [block, rows] =
        table->write(sums->positive, sums->scales, workshop_.environment.settings.segment_rows, *writer);
    aggregation.parts = {{{nullptr, block, aggregation.grains.size() + sums->scales.size()}, rows}};
    written.push_back(&aggregation);
    outdated.erase(listed);
  }
  const auto file = writer->finish();
  for (data::Aggregation* aggregation : written) aggregation->parts.front().table.file = file;
}

}  // namespace ck::process
