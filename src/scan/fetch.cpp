#include "scan/fetch.h"

#include <algorithm>
#include <bit>

#include "scan/filters.h"

namespace ck::scan {
namespace {

using Function = star::Measure::Function;

// Batches double, so that a few rows cost little and many rows do not cost a join for each few.
constexpr std::size_t kFirstBatch = std::size_t{1} << 10;
constexpr std::size_t kLargestBatch = std::size_t{1} << 19;

std::vector<std::int64_t> read(const store::Segment& segment, const store::Array& array,
                               std::vector<std::uint32_t> rows) {
  const std::size_t count = rows.size();
  rows.resize(count + store::kSlack);
  std::vector<std::int64_t> values(rows.size());
  store::read_values(segment.open(array), {rows.data(), 0, count}, values.data());
  values.resize(count);
  return values;
}

void append_members(const store::Segment& segment, const Pass::Grouping& grouping,
                    const std::vector<std::uint32_t>& rows, std::vector<star::Member>& out) {
  const data::Runs& map = *grouping.map;
  for (const std::int64_t code : read(segment, segment.columns[grouping.column].low, rows))
    out.push_back(map.members[std::ranges::upper_bound(map.ends, code) - map.ends.begin()]);
}

void append_values(const store::Segment& segment, const Pass::Aggregate& aggregate,
                   const std::vector<std::uint32_t>& rows, std::vector<Value>& out) {
  if (aggregate.function == Function::Count || aggregate.function == Function::DistinctCount) {
    out.resize(out.size() + rows.size(), Value(1));
    return;
  }
  const store::ColumnSegment& column = segment.columns[aggregate.column];
  const std::vector<std::int64_t> low = read(segment, column.low, rows);
  const std::vector<std::int64_t> high = read(segment, column.high, rows);
  const std::vector<std::int64_t> nulls = read(segment, column.nulls, rows);
  const bool exact = column.scale != store::ColumnSegment::kFloating;
  Totals one{aggregate.type, exact, exact ? column.scale : 0};
  one.numbers.resize(1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    one.numbers[0] = {store::join_halves(low[i], high[i])};
    if (!exact) one.numbers[0] = {.floating = {std::bit_cast<double>(low[i]), std::bit_cast<double>(high[i])}};
    out.push_back(nulls[i] != 0 ? Value() : one.value(0));
  }
}

Request held(const Reading& reading, const FactJoiner& joiner) {
  return simplified(reading.snapshot, as_held(reading.snapshot.schema(), joiner.stored()));
}

}  // namespace

Fetch::Fetch(const Reading& reading, const Request& request, const Ask& ask)
    : job_(reading.job),
      fact_(reading.snapshot.schema().facts[request.fact]),
      request_(simplified(reading.snapshot, request)),
      joiner_(reading.snapshot.schema(), request_, ask),
      pass_(pass_over_facts(reading, held(reading, joiner_))),
      batch_size_(kFirstBatch) {
  for (const Pass::Condition& condition : pass_.conditions) bitmaps_.push_back(condition.codes.to_bitmap());
  selector_.emplace(pass_, bitmaps_);
  std::vector live(std::from_range, reading.live);
  std::erase(live, nullptr);
  if (!live.empty()) live_ = reading.remote->fetch(live, held(reading, joiner_), job_);
}

bool Fetch::next() {
  Result facts{0, std::vector<std::vector<star::Member>>(joiner_.stored().group_by.size())};
  places_.clear();
  while (places_.size() < batch_size_ && (!waiting_.empty() || next_segment_ < pass_.segments.size())) {
    job_.cancellation.poll();
    if (waiting_.empty()) {
      const store::Rows passing = selector_->select(pass_.segments[next_segment_], pass_.zones[next_segment_]);
      for (std::uint32_t i = passing.count; i-- > 0;)
        waiting_.push_back(passing.listed != nullptr ? passing.listed[i] : i);
      rows_read_ += rows_in(pass_.zones[next_segment_], pass_.segments[next_segment_]);
      ++next_segment_;
    }
    std::vector<std::uint32_t> rows;
    for (; !waiting_.empty() && places_.size() < batch_size_; waiting_.pop_back()) {
      rows.push_back(waiting_.back());
      places_.push_back({next_segment_ - 1, waiting_.back()});
    }
    for (std::size_t field = 0; field < pass_.groupings.size() && !rows.empty(); ++field)
      append_members(pass_.segments[next_segment_ - 1], pass_.groupings[field], rows, facts.members[field]);
  }
  facts.rows = places_.size();
  const bool has_live_rows = places_.empty() && live_ && live_(facts);
  live_values_ = std::exchange(facts.totals, {});
  batch_ = joiner_.join(std::move(facts));
  batch_size_ = std::min(2 * batch_size_, kLargestBatch);
  return !places_.empty() || has_live_rows;
}

std::vector<Value> Fetch::values(std::size_t measure, std::span<const std::uint32_t> rows) const {
  const auto place = [&](std::size_t i) { return places_[batch_.members.back()[rows[i]]]; };
  std::vector<Value> found;
  found.reserve(rows.size());
  for (std::size_t i = 0; places_.empty() && i < rows.size(); ++i)
    found.push_back(live_values_[measure].value(batch_.members.back()[rows[i]]));
  while (found.size() < rows.size()) {
    const std::uint32_t segment = place(found.size()).segment;
    std::vector<std::uint32_t> own;
    for (std::size_t i = found.size(); i < rows.size() && place(i).segment == segment; ++i) own.push_back(place(i).row);
    append_values(pass_.segments[segment], pass_.aggregates[measure], own, found);
  }
  return found;
}

void Fetch::report() const { job_.emit({Event::Kind::ScanFacts, fact_.name, "", rows_read_}); }

}  // namespace ck::scan
