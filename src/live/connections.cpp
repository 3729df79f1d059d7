#include "live/connections.h"

#include "source/connectors.h"

namespace ck::live {

Connections::Connections(process::Environment surroundings, std::size_t most_rows)
    : environment(std::move(surroundings)), row_limit(most_rows) {}

std::shared_ptr<source::Source> Connections::open(source::Location location) {
  source::Access access = environment.access;
  access.all_cores = true;
  if (location.url.empty()) return source::connect_parquet_files(access);
  if (!source::local_path(location.url).empty()) return source::connect(location, access);

  // One snapshot would show every later query the same rows.
  location.properties.snapshot_isolation = false;
  const std::time_t now = std::time(nullptr);
  Kept retired;  // Closing connections takes time, so it comes after the lock.
  const std::scoped_lock lock(mutex_);
  Kept& kept = servers_[{location.id, location.url, location.properties.query_seconds}];
  if (!kept.source || std::abs(now - kept.since) > 60)
    retired = std::exchange(kept, {source::connect(location, access), now});
  return kept.source;
}

void Connections::forget() {
  decltype(servers_) retired;
  const std::scoped_lock lock(mutex_);
  retired.swap(servers_);
}

}  // namespace ck::live
