#include "process/aggregation_builder.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/dimension.h"
#include "data/distinct_counts.h"
#include "data/keys.h"
#include "data/ordering.h"
#include "scan/accumulator.h"
#include "scan/remote.h"
#include "scan/roll_up.h"
#include "scan/stored.h"
#include "store/file.h"

namespace ck::process {
namespace {

using data::counts_distinct;

/// `ids` goes by grain.
std::size_t write_table(const star::Fact& fact, const scan::Result& result,
                        std::span<const std::span<const data::MemberId>> ids, std::size_t segment_rows,
                        store::FileWriter& file) {
  const std::vector<std::uint32_t> order = storing_order(result, segment_rows);
  const bool only_distinct = data::aggregates_distinct_counts(fact);
  store::TableWriter table(file);
  for (std::size_t first = 0; first < order.size(); first += segment_rows) {
    const auto rows = std::span(order).subspan(first, std::min(segment_rows, order.size() - first));
    for (std::size_t c = 0; c < result.members.size(); ++c) {
      std::vector<std::uint32_t> column = scan::pick(result.members[c], rows);
      if (c < ids.size() && !ids[c].empty()) {
        for (std::uint32_t& member : column) member = ids[c][member];
      }
      table.add(column);
    }
    for (std::size_t next = 0; const star::Measure& measure : fact.measures) {
      if (only_distinct || counts_distinct(measure)) {
        table.add(std::vector<std::uint32_t>(rows.size()));
      } else {
        store::Numbers numbers = numbers_of(result.totals[next++], rows);
        table.add(numbers);
      }
    }
  }
  return table.finish();
}

}  // namespace

store::Numbers numbers_of(const scan::Totals& totals, std::span<const std::uint32_t> rows) {
  store::Numbers numbers{totals.exact ? totals.scale : store::ColumnSegment::kFloating};
  if (totals.exact && totals.present.empty()) {
    numbers.low.resize(rows.size());
    bool fits = true;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      numbers.low[i] = static_cast<std::int64_t>(totals.numbers[rows[i]].units);
      fits &= numbers.low[i] == totals.numbers[rows[i]].units;
    }
    if (fits) return numbers;
    numbers.clear();
  }
  for (const std::uint32_t row : rows) {
    if (!totals.present.empty() && totals.present[row] == 0) {
      numbers.append_null();
    } else if (totals.exact) {
      numbers.append(totals.numbers[row].units);
    } else {
      numbers.append(totals.numbers[row].floating.sum, totals.numbers[row].floating.error);
    }
  }
  return numbers;
}

std::vector<std::uint32_t> storing_order(const scan::Result& result, std::size_t segment_rows) {
  std::vector<data::Ranks> criteria;
  if (result.rows > segment_rows && !result.members.empty()) {
    criteria.emplace_back().append_range(result.members.front());
  }
  return data::sorted_rows(criteria, result.rows);
}

void build_aggregations(const Workshop& workshop, star::FactId fact, const data::Partition& rows,
                        std::span<data::Aggregation> aggregations, store::FileWriter& file,
                        const star::Partition* live) {
  const data::Snapshot& snapshot = *workshop.snapshot();
  const star::Fact& definition = workshop.schema.facts[fact];
  const bool only_distinct = data::aggregates_distinct_counts(definition);
  std::vector<star::MeasureId> measures;
  std::vector<std::size_t> key_columns;
  for (std::size_t m = 0; m < definition.measures.size(); ++m) {
    if (counts_distinct(definition.measures[m]) == only_distinct) measures.emplace_back(m);
    if (only_distinct) key_columns.push_back(*snapshot.keys(fact)->layout().measure_columns[m]);
  }
  std::vector<scan::Request> requests;
  for (const data::Aggregation& aggregation : aggregations) {
    scan::Request& request = requests.emplace_back(scan::Request{.fact = fact, .measures = measures});
    for (const auto [link, attribute] : aggregation.grains) {
      request.group_by.push_back({definition.links[link].role, attribute});
    }
  }

  const std::shared_ptr<const data::Partition> scanned_rows(std::shared_ptr<void>(), &rows);
  const Job quiet{Cancellation(&workshop.job.cancellation), [&](const Event& event) {
                    if (event.kind == Event::Kind::SourceQuery || event.kind == Event::Kind::Warning)
                      workshop.job.emit(event);
                  }};
  const auto remote = live != nullptr ? workshop.environment.remote(workshop.snapshot()) : nullptr;
  std::vector<std::shared_ptr<const scan::Answer>> scanned;
  std::mutex sharing;
  const std::vector<std::uint32_t> order = scan::finest_first(snapshot, requests);
  parallel_for(order.size(), rows.rows() <= kFewRows && !remote ? worker_count() : 1,
               [&](std::size_t, std::size_t place) {
                 const std::uint32_t a = order[place];
                 std::unique_lock lock(sharing);
                 const auto finer = scanned;
                 lock.unlock();
                 auto answer = only_distinct ? nullptr : scan::roll_up(snapshot, requests[a], finer);
                 if (!answer) {
                   scan::Reading reading{snapshot, {&scanned_rows, 1}, true, quiet, false, 0, {&live, 1}, remote.get()};
                   scan::Result result = (remote ? scan::scan_stored : scan::scan_with_codes)(reading, requests[a]);
                   answer = std::make_shared<scan::Answer>(requests[a], std::move(result), reading.rows_read);
                 }
                 lock.lock();
                 if (scan::is_quick_to_roll_up(*answer)) scanned.push_back(answer);
                 lock.unlock();
                 aggregations[a].key_columns = key_columns;
                 aggregations[a].parts.clear();
                 if (answer->result.rows == 0) return;
                 std::vector<std::span<const data::MemberId>> ids;
                 for (const auto [role, attribute] : requests[a].group_by) {
                   const data::Dimension& dimension = *snapshot.dimension(workshop.schema.roles[role].dimension);
                   ids.push_back(dimension.members_by_id(attribute).empty() ? std::span<const data::MemberId>()
                                                                            : dimension.ids(attribute));
                 }
                 const std::size_t block =
                     write_table(definition, answer->result, ids, workshop.environment.settings.segment_rows, file);
                 const std::size_t columns = ids.size() + key_columns.size() + definition.measures.size();
                 aggregations[a].parts.push_back({{nullptr, block, columns}, answer->result.rows});
               });
}

}  // namespace ck::process
