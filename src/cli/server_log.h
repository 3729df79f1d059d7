#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ck::json {
struct Value;
}
namespace ck::engine {
struct RequestReport;
}

namespace ck::cli {

struct LogOptions {
  std::string format = "text";  ///< Or `json`.
  std::string level = "info";   ///< Or `error`, `warning` or `debug`.
  std::int64_t slow_query_milliseconds = 1000;
};

/// What a server says while it runs: one line on the standard error for each entry. Safe for any number of threads.
class ServerLog {
 public:
  enum class Level : std::uint8_t { Error, Warning, Info, Debug };

  explicit ServerLog(const LogOptions& options);

  /// `event` is one word, by which programs tell entries apart.
  void note(Level level, std::string_view event, std::string_view message) const;
  void report(const engine::RequestReport& request) const;

 private:
  void write(Level level, std::string_view event, std::string_view message, const json::Value& details) const;

  bool is_json_;
  Level level_;
  double slow_seconds_;
};

}  // namespace ck::cli
