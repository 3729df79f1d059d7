#pragma once

// The annotations of a database that say when to refresh it, and whom to tell of trouble.

#include <optional>
#include <string>
#include <vector>

#include "engine/database_state.h"
#include "engine/jobs/cron.h"
#include "engine/jobs/order.h"

namespace ck::engine::jobs {

inline constexpr std::string_view kSchedules = "Cubekiln.Schedules";
inline constexpr std::size_t kMostSchedules = 100;

struct Schedule {
  /// SQL that says whether the source is fit to be read.
  struct Readiness {
    std::string query;
    std::string source;
    std::int64_t every_seconds = 60;
    std::int64_t within_seconds = 3600;
  };

  std::string name;
  std::string line;
  Cron cron;
  Zone zone;
  Order order;
  std::optional<Readiness> readiness;
  std::string text;  ///< All of it, as JSON.

  /// Its name as a key of `Notes::marks`.
  std::string key() const;
  /// As in `Mark`.
  std::string timing() const { return line + ' ' + zone.name(); }
};

Schedule read_schedule(const json::Value& value);
/// The annotation's array, with its items unread. Empty if there is none.
json::Value schedule_list(const Definition& definition);
std::vector<Schedule> schedules_of(const Definition& definition);

struct Webhook {
  std::string url;  ///< A secret.
  std::optional<std::int64_t> stale_after_seconds;
};

Webhook read_webhook(const json::Value& value);
std::optional<Webhook> webhook_of(const Definition& definition);

/// Fails if an edit has given either annotation a value that cannot be used, as nobody would notice until it was
/// needed. `before` may be null.
void check_settings(const Definition* before, const Definition& after);

}  // namespace ck::engine::jobs
