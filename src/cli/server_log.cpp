#include "cli/server_log.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/date.h"
#include "base/utf8.h"
#include "cli/terminal.h"
#include "engine/monitor/report.h"
#include "model/tabular/json.h"
#include "source/passwords.h"

namespace ck::cli {
namespace {

constexpr std::array<std::string_view, 4> kLevels = {"error", "warning", "info", "debug"};
constexpr std::size_t kMaxTextBytes = 4000;

json::Value shown(std::string_view text) { return json::string(valid_utf8(text.substr(0, kMaxTextBytes))); }

/// Of fixed width, so that lines sort by it.
std::string time_now() {
  const DateTime now = now_utc();
  const std::int64_t fraction = now.microseconds % 1'000'000;
  return ck::format("{}.{:03}Z", to_iso({now.microseconds - fraction}), fraction / 1000);
}

}  // namespace

ServerLog::ServerLog(const LogOptions& options)
    : is_json_(options.format == "json"),
      level_(static_cast<Level>(std::ranges::find(kLevels, options.level) - kLevels.begin())),
      slow_seconds_(static_cast<double>(options.slow_query_milliseconds) / 1000) {}

void ServerLog::note(Level level, std::string_view event, std::string_view message) const {
  if (level <= level_) write(level, event, source::without_passwords(message), json::object());
}

void ServerLog::report(const engine::RequestReport& request) const {
  using engine::RequestKind;
  const bool reads = request.kind == RequestKind::Query || request.kind == RequestKind::Discover;
  const std::vector<std::string> warnings = request.response.warnings();
  // A failed query is its sender's affair, unless the server is at fault.
  const Error* error = request.outcome != engine::Outcome::Ok ? request.response.error() : nullptr;
  const bool is_grave = request.outcome == engine::Outcome::Failed &&
                        (!reads || error->kind() == ErrorKind::Internal || error->kind() == ErrorKind::Storage);
  const Level level = is_grave                                            ? Level::Error
                      : error != nullptr || (!reads && !warnings.empty()) ? Level::Warning
                      : !reads || request.seconds >= slow_seconds_        ? Level::Info
                                                                          : Level::Debug;
  if (level > level_) return;
  json::Value details = json::object();
  const auto add = [&](const char* name, std::string_view text) {
    if (!text.empty()) details.add(name, shown(text));
  };
  add("outcome", to_string(request.outcome));
  details.add("milliseconds", json::number(static_cast<std::int64_t>(request.seconds * 1000)));
  add("database", request.database);
  add("user", request.user);
  add("host", request.host);
  if (request.spid != 0) details.add("spid", json::number(request.spid));
  if (error != nullptr) add("error", source::without_passwords(error->what()));
  if (!warnings.empty()) {
    details.add("warnings", json::number(static_cast<std::int64_t>(warnings.size())));
    add("first_warning", source::without_passwords(warnings.front()));
  }
  write(level, to_string(request.kind), request.text(), details);
}

void ServerLog::write(Level level, std::string_view event, std::string_view message, const json::Value& details) const {
  const std::string_view level_name = kLevels[std::to_underlying(level)];
  if (!is_json_) {
    std::string line = ck::format("{} {:<7} {}: {}", time_now(), level_name, event, shown(message).text);
    for (const json::Value& detail : details.children) {
      const bool is_plain = detail.text.find_first_of(" =\"") == std::string::npos;
      line += ck::format(" {}={}", detail.name, is_plain ? detail.text : json::write(detail, false));
    }
    return tell(printable(line));
  }
  json::Value entry = json::object();
  entry.add("time", json::string(time_now()));
  entry.add("level", shown(level_name));
  entry.add("event", shown(event));
  entry.add("message", shown(message));
  entry.children.append_range(details.children);
  tell(json::write(entry, false));
}

}  // namespace ck::cli
