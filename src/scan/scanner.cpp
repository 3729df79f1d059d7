#include "scan/scanner.h"

#include <algorithm>

#include "base/date.h"
#include "base/error.h"
#include "base/text.h"
#include "data/partition.h"
#include "scan/cache.h"
#include "scan/fetch.h"
#include "scan/filters.h"
#include "scan/joins.h"
#include "scan/query_log.h"
#include "scan/remote.h"

namespace ck::scan {
namespace {

bool may_be_empty(const data::Snapshot& snapshot, const star::Fact& fact) {
  const auto& cubes = snapshot.model()->cubes;
  const auto cube = std::ranges::find(cubes, fact.cube_id, &model::Cube::id);
  return cube != cubes.end() && snapshot.opening(*cube).value_or(data::Opening()).allows_empty;
}

void require_partitions(const data::Snapshot& snapshot, star::FactId id, const Job& job) {
  const star::Fact& fact = snapshot.schema().facts[id];
  if (!fact.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", fact.unsupported);
  const auto& partitions = snapshot.partitions(id);
  const std::size_t missing = std::ranges::count(partitions, nullptr);
  if (missing == 0) return;
  if (missing == partitions.size() && !may_be_empty(snapshot, fact)) {
    fail(ErrorKind::Unprocessed, "The measure group '{}' is not processed. Process it, then query again.", fact.name);
  }
  const std::size_t first = std::ranges::find(partitions, nullptr) - partitions.begin();
  job.emit({Event::Kind::Warning, fact.name,
            format("Totals of measure group '{}' leave out {} of its {} partitions, such as '{}': not processed.",
                   fact.name, missing, partitions.size(), fact.partitions[first].name)});
}

/// Fails or warns where data is missing. It runs before the cache is asked, so that a repeated query warns too.
void require_data(const data::Snapshot& snapshot, const Request& request, const Job& job) {
  std::vector<star::Field> fields = request.group_by;
  for (const Filter& filter : request.filters) fields.append_range(filter.fields);
  require_partitions(snapshot, snapshot.schema().holder(request.fact), job);
  for (const star::Field field : fields) {
    check(snapshot.schema().reaches(request.fact, field), "the facts reach each field of a scan");
    if (!snapshot.dimension(snapshot.schema().roles[field.role].dimension)) {
      fail(ErrorKind::Unprocessed, "The dimension '{}' is not processed.",
           snapshot.schema().dimension_of(field.role).name);
    }
  }
  for (const Request& pairs : bridge_requests(snapshot.schema(), request)) require_data(snapshot, pairs, job);
}

/// The partitions of a fact table, as `Reading` takes them.
struct Partitions {
  Partitions(const data::Snapshot& snapshot, star::FactId id, const Remote* remote) : stored(snapshot.partitions(id)) {
    const star::Fact& fact = snapshot.schema().facts[id];
    if (!fact.may_be_live) return;
    stored = own.emplace(snapshot.partitions(id));
    for (const star::Partition& partition : fact.partitions) {
      std::shared_ptr<const data::Partition>& data = (*own)[live.size()];
      const bool is_overdue = data && remote != nullptr && remote->is_overdue(partition);
      if (is_overdue) data = std::make_shared<const data::Partition>();
      live.push_back(is_overdue || (data && partition.storage != star::Storage::Molap) ? &partition : nullptr);
      if (live.back() == nullptr || remote != nullptr) continue;
      fail(ErrorKind::Unsupported, "The rows of partition '{}' stay in the source, and cannot be read here.",
           partition.name);
    }
  }
  Partitions(const Partitions&) = delete;
  Partitions& operator=(const Partitions&) = delete;

  std::span<const std::shared_ptr<const data::Partition>> stored;
  std::optional<std::vector<std::shared_ptr<const data::Partition>>> own;
  std::vector<const star::Partition*> live;
};

/// The kernels know no names, so a limit that they meet gets its measures' here.
Result scan_naming_limits(Reading& reading, const Request& request, const Ask& ask) {
  try {
    return scan_joined(reading, request, ask);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Limit || request.measures.empty()) throw;
    const star::Fact& fact = reading.snapshot.schema().facts[request.fact];
    std::vector<std::string> names;
    for (const star::MeasureId measure : request.measures)
      names.push_back(quote(fact.measures[measure].name, '[', ']'));
    fail(ErrorKind::Limit, "{} The query read {} of measure group '{}'.", error.what(), join(names, ", "), fact.name);
  }
}

}  // namespace

Scanner::Scanner(std::shared_ptr<const data::Snapshot> snapshot, const Settings& settings,
                 std::shared_ptr<QueryLog> query_log, std::shared_ptr<const Remote> remote)
    : snapshot_(std::move(snapshot)),
      settings_(settings),
      cache_(std::make_unique<Cache>(settings.cache_bytes)),
      query_log_(std::move(query_log)),
      remote_(std::move(remote)) {}

Scanner::~Scanner() = default;

void Scanner::clear_cache() const { cache_->clear(); }

std::size_t Scanner::cache_bytes() const { return cache_->bytes(); }

std::unique_ptr<Fetch> Scanner::fetch(const Request& request, std::size_t first_partition, const Job& job) const {
  require_data(*snapshot_, request, job);
  Partitions all(*snapshot_, snapshot_->schema().holder(request.fact), remote());
  std::vector partitions(std::from_range, all.stored);
  check(first_partition <= partitions.size(), "a fetch starts at one of the partitions");
  const auto first = static_cast<std::ptrdiff_t>(first_partition);
  std::ranges::rotate(partitions, partitions.begin() + first);
  if (!all.live.empty()) std::ranges::rotate(all.live, all.live.begin() + first);
  const Reading reading{*snapshot_, partitions, false, job, settings_.use_indexes, 0, all.live, remote()};
  return std::make_unique<Fetch>(reading, request, [&](const Request& other) { return run(other, job); });
}

std::shared_ptr<const Result> Scanner::run(const Request& request, const Job& job) const {
  return run({&request, 1}, job).front();
}

std::vector<std::shared_ptr<const Result>> Scanner::run(std::span<const Request> requests, const Job& job) const {
  for (const Request& request : requests) require_data(*snapshot_, request, job);
  std::vector<std::shared_ptr<const Result>> results(requests.size());
  std::vector<std::shared_ptr<const Answer>> siblings;  // They serve each other even where there is no cache.
  for (const std::uint32_t index : finest_first(*snapshot_, requests)) {
    const DateTime started = now_utc();
    Request request = simplified(*snapshot_, requests[index]);
    auto known = cache_->candidates(request);
    known.append_range(siblings);
    auto answer = roll_up(*snapshot_, request, known);
    if (answer) {
      job.emit({Event::Kind::CacheHit, snapshot_->schema().facts[request.fact].name});
    } else {
      const Partitions partitions(*snapshot_, snapshot_->schema().holder(request.fact), remote());
      Reading reading{*snapshot_,      partitions.stored, settings_.use_aggregations, job, settings_.use_indexes, 0,
                      partitions.live, remote()};
      Result result = scan_naming_limits(reading, request, [&](const Request& other) { return run(other, job); });
      answer =
          siblings.emplace_back(std::make_shared<Answer>(std::move(request), std::move(result), reading.rows_read));
    }
    cache_->add(answer);
    if (query_log_) query_log_->record(snapshot_->schema(), answer->request, started);
    results[index] = {answer, &answer->result};
  }
  return results;
}

}  // namespace ck::scan
