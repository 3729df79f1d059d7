#include "engine/monitor/metrics.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <deque>

#include "base/files.h"
#include "base/memory.h"
#include "engine/live/state.h"
#include "engine/monitor/monitor.h"
#include "engine/rowsets/model_status.h"
#include "engine/server_view.h"
#include "scan/scanner.h"
#include "scan/tabular/scanner.h"

namespace ck::engine {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = ck::format("{}=\"", name);
  for (const char c : value) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

/// A metric while it gets its samples.
struct Family : Metric {
  template <typename Number>
  void add(Number value, const std::string& labels = {}, std::string_view suffix = {}) {
    samples.push_back(
        {ck::format("{}{}{}", name, suffix, labels.empty() ? "" : '{' + labels + '}'), static_cast<double>(value)});
  }
  void add_each(const Counters::ByOutcome& counts, const std::string& labels) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      add(counts[i], labels + ',' + label("outcome", to_string(static_cast<Outcome>(i))));
    }
  }
};

struct Families : std::deque<Family> {
  Family& counter(std::string_view name, std::string_view help) { return emplace_back(Metric{name, "counter", help}); }
  Family& gauge(std::string_view name, std::string_view help) { return emplace_back(Metric{name, "gauge", help}); }
};

double seconds(DateTime time) { return static_cast<double>(time.microseconds) / 1e6; }

void measure_requests(const Counters::Totals& totals, Families& all) {
  Family& count = all.counter("cubekiln_requests_total", "Requests that have ended.");
  Family& time = all.emplace_back(Metric{"cubekiln_request_duration_seconds", "histogram", "How long requests took."});
  for (std::size_t k = 0; k < totals.requests.size(); ++k) {
    const Counters::Requests& requests = totals.requests[k];
    const std::string kind = label("kind", to_string(static_cast<RequestKind>(k)));
    count.add_each(requests.outcomes, kind);
    std::uint64_t so_far = 0;
    for (std::size_t i = 0; i < requests.durations.size(); ++i) {
      const std::string bound = i < Counters::kBounds.size() ? ck::format("{}", Counters::kBounds[i]) : "+Inf";
      time.add(so_far += requests.durations[i], kind + ',' + label("le", bound), "_bucket");
    }
    time.add(requests.seconds, kind, "_sum");
    time.add(so_far, kind, "_count");
  }
}

void measure_databases(const ServerView& server, Counters::Totals& totals, Families& all) {
  Family& count = all.counter("cubekiln_refreshes_total", "Refreshes and processing commands that have ended.");
  Family& succeeded = all.gauge("cubekiln_refresh_success_timestamp_seconds", "When the last good refresh ended.");
  Family& took = all.gauge("cubekiln_refresh_duration_seconds", "How long the last good refresh took.");
  Family& age = all.gauge("cubekiln_data_age_seconds", "The time since any part of the database was processed.");
  Family& rows = all.gauge("cubekiln_database_rows", "Rows of facts, or of all tables.");
  Family& bytes = all.gauge("cubekiln_database_bytes", "The size of the current version.");
  Family& cache = all.gauge("cubekiln_cache_bytes", "The size of the cached scan results.");
  for (const auto& database : server.databases) {
    const std::string name = label("database", database->model().label.name);
    const Counters::Refreshes& refreshes = totals.refreshes[database->model().label.name];
    count.add_each(refreshes.outcomes, name);
    if (refreshes.succeeded_at) {
      succeeded.add(seconds(*refreshes.succeeded_at), name);
      took.add(refreshes.seconds, name);
    }
    const data::Snapshot& snapshot = database->snapshot();
    const std::optional<data::Report> report = database->model().tabular
                                                   ? rowsets::condition_of(*snapshot.tables()).report
                                                   : rowsets::database_status(snapshot).report;
    if (report) age.add(std::max(seconds(now_utc()) - seconds(report->processed_at), 0.0), name);
    rows.add(report ? report->rows : 0, name);
    bytes.add(report ? report->bytes : 0, name);
    cache.add(cache_bytes(*database), name);
  }
  all.gauge("cubekiln_damaged_databases", "Databases whose files cannot be read.").add(server.damaged.size());
}

void measure_activity(const ServerView& server, Families& all) {
  const Counters& counters = server.monitor->counters;
  Family& scans = all.counter("cubekiln_scans_total", "Scans, by what answered them.");
  scans.add(counters.cache_hits.load(), label("source", "cache"));
  scans.add(counters.aggregation_scans.load(), label("source", "aggregation"));
  scans.add(counters.fact_scans.load(), label("source", "facts"));
  const std::vector<SessionInfo> sessions = server.sessions();
  Family& open = all.gauge("cubekiln_sessions", "Open sessions, and requests that run outside one.");
  for (const bool running : {true, false}) {
    open.add(std::ranges::count(sessions, running, &SessionInfo::running),
             label("state", running ? "running" : "idle"));
  }
  all.gauge("cubekiln_locks_waiting", "Locks that a command waits for.")
      .add(std::ranges::count_if(server.locks(), [](const LockInfo& lock) { return !lock.granted_at; }));
  all.counter("cubekiln_trace_events_missed_total", "Events that a slow subscriber or log file did not get.")
      .add(server.monitor->traces.hub().missed());
}

void measure_process(const Counters& counters, Families& all) {
  all.gauge("cubekiln_memory_used_bytes", "The heap, which the memory limit governs.").add(memory::used());
  all.gauge("cubekiln_memory_limit_bytes", "The memory limit.").add(memory::limit());
  const std::string pages = read_file("/proc/self/statm");
  all.gauge("process_resident_memory_bytes", "Resident memory, with the mapped files.")
      .add(std::stoll(pages.substr(pages.find(' '))) * ::sysconf(_SC_PAGESIZE));
  all.counter("process_cpu_seconds_total", "Processor time.").add(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  all.gauge("process_start_time_seconds", "When the server started.").add(seconds(counters.started_at));
}

}  // namespace

std::size_t cache_bytes(const DatabaseState& database) {
  if (database.live() != nullptr) return database.live()->cache_bytes();
  return database.table_scanner() ? database.table_scanner()->cache_bytes() : database.scanner()->cache_bytes();
}

std::vector<Metric> measure(const ServerView& server) {
  Counters::Totals totals = server.monitor->counters.totals();
  Families all;
  measure_requests(totals, all);
  measure_databases(server, totals, all);
  measure_activity(server, all);
  measure_process(server.monitor->counters, all);
  return {all.begin(), all.end()};
}

std::string write_metrics(const std::vector<Metric>& metrics) {
  std::string text;
  for (const Metric& metric : metrics) {
    text += ck::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help, metric.type);
    for (const auto& [series, value] : metric.samples) text += ck::format("{} {}\n", series, value);
  }
  return text;
}

}  // namespace ck::engine
