#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ck::engine {

class DatabaseState;
struct ServerView;

struct Metric {
  struct Sample {
    std::string series;  ///< The name with its labels: `cubekiln_sessions{state="idle"}`.
    double value = 0;
  };
  std::string_view name;
  std::string_view type;  ///< `counter`, `gauge` or `histogram`.
  std::string_view help;
  std::vector<Sample> samples;
};

/// It reads no data, and waits for no command.
std::vector<Metric> measure(const ServerView& server);
/// In the text format of Prometheus.
std::string write_metrics(const std::vector<Metric>& metrics);

/// Of its cached scan results.
std::size_t cache_bytes(const DatabaseState& database);

}  // namespace ck::engine
