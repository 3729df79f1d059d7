#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/date.h"
#include "base/events.h"
#include "engine/monitor/report.h"

namespace ck::engine {

/// What has happened since the engine was opened. Safe for any number of threads.
class Counters {
 public:
  /// The upper ends, in seconds, of the ranges in which durations are counted.
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 300.0, 1800.0};
  using ByOutcome = std::array<std::uint64_t, 3>;

  struct Requests {
    ByOutcome outcomes{};
    std::array<std::uint64_t, kBounds.size() + 1> durations{};
    double seconds = 0;
  };
  struct Refreshes {
    ByOutcome outcomes{};
    std::optional<DateTime> succeeded_at;
    double seconds = 0;  ///< Of that last success.
  };
  struct Totals {
    std::array<Requests, 4> requests;            ///< By kind. Subscriptions are not counted.
    std::map<std::string, Refreshes> refreshes;  ///< By the name of their database.
  };

  void hear(const Event& event) {
    if (event.kind == Event::Kind::CacheHit) ++cache_hits;
    if (event.kind == Event::Kind::ScanAggregation) ++aggregation_scans;
    if (event.kind == Event::Kind::ScanFacts) ++fact_scans;
  }
  /// A caller can name any database, so only those that exist get counters of their own.
  void count(const RequestReport& report, bool database_exists);
  Totals totals() const;

  const DateTime started_at = now_utc();
  std::atomic<std::uint64_t> cache_hits = 0;
  std::atomic<std::uint64_t> aggregation_scans = 0;
  std::atomic<std::uint64_t> fact_scans = 0;

 private:
  mutable std::mutex mutex_;
  Totals totals_;
};

}  // namespace ck::engine
