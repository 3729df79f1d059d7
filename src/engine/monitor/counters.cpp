#include "engine/monitor/counters.h"

#include <algorithm>
#include <utility>

namespace ck::engine {

std::string_view to_string(RequestKind kind) {
  constexpr std::string_view kNames[] = {"query", "discover", "command", "refresh", "subscription"};
  return kNames[std::to_underlying(kind)];
}

std::string_view to_string(Outcome outcome) {
  constexpr std::string_view kNames[] = {"ok", "failed", "cancelled"};
  return kNames[std::to_underlying(outcome)];
}

void Counters::count(const RequestReport& report, bool database_exists) {
  if (report.kind == RequestKind::Subscription) return;
  const std::lock_guard lock(mutex_);
  Requests& requests = totals_.requests[std::to_underlying(report.kind)];
  ++requests.outcomes[std::to_underlying(report.outcome)];
  ++requests.durations[std::ranges::lower_bound(kBounds, report.seconds) - kBounds.begin()];
  requests.seconds += report.seconds;
  if (report.kind != RequestKind::Refresh || !database_exists) return;
  Refreshes& refreshes = totals_.refreshes[std::string(report.database)];
  ++refreshes.outcomes[std::to_underlying(report.outcome)];
  if (report.outcome != Outcome::Ok) return;
  refreshes.succeeded_at = now_utc();
  refreshes.seconds = report.seconds;
}

Counters::Totals Counters::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

}  // namespace ck::engine
