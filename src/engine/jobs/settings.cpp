#include "engine/jobs/settings.h"

#include <set>

#include "base/text.h"
#include "model/webhook.h"
#include "refresh/subject.h"
#include "source/web.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kDefaultRetries = 3;
constexpr std::size_t kLongestName = 100;

std::optional<std::string> annotation(const Definition& definition, std::string_view name) {
  const refresh::Annotations all = refresh::annotations_of(definition.assl, definition.tree.get());
  const std::string* text = all.find(name);
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

/// Runs `read`, and says in its error which annotation is at fault.
auto reading(const Definition& definition, std::string_view name, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail(ErrorKind::Invalid, "The annotation {} of database '{}' cannot be used. {}", name,
         definition.model->label.name, error.what());
  }
}

std::optional<Schedule::Readiness> read_readiness(const json::Value& value) {
  const json::Value* query = value.find("readyQuery");
  if (query == nullptr) {
    for (const std::string_view name : {"readySource", "readyEvery", "readyWithin"}) {
      if (const json::Value* member = value.find(name)) member->reject("{} needs a readyQuery.", name);
    }
    return std::nullopt;
  }
  Schedule::Readiness readiness{query->lines()};
  if (trim(readiness.query).empty()) query->reject("readyQuery must not be empty.");
  if (const json::Value* source = value.find("readySource")) readiness.source = source->string();
  if (const json::Value* every = value.find("readyEvery")) readiness.every_seconds = read_duration(*every);
  if (const json::Value* within = value.find("readyWithin")) readiness.within_seconds = read_duration(*within);
  return readiness;
}

}  // namespace

std::string Schedule::key() const { return ascii_lower(name); }

Schedule read_schedule(const json::Value& value) {
  value.allow_only({"name", "cron", "timeZone", "options", "retries", "timeout", "readyQuery", "readySource",
                    "readyEvery", "readyWithin"});
  const json::Value& name = value.required("name");
  if (trim(name.string()).empty() || name.string().size() > kLongestName) {
    name.reject("the name of a schedule must have from 1 to {} bytes.", kLongestName);
  }
  Order order{.type = Order::Type::Changes, .retries = kDefaultRetries};
  if (const json::Value* options = value.find("options")) {
    check_options(*options);
    if (const json::Value* day = options->find("effectiveDate"))
      day->reject("a schedule takes no effectiveDate, which would stop its calendar on that day.");
    order.options = *options;
  }
  if (const json::Value* retries = value.find("retries")) order.retries = read_retries(*retries);
  if (const json::Value* timeout = value.find("timeout")) order.timeout_seconds = read_duration(*timeout);
  const std::string& line = value.required("cron").string();
  const json::Value* zone = value.find("timeZone");
  return {.name = name.string(),
          .line = line,
          .cron = Cron(line),
          .zone = zone != nullptr ? Zone(zone->string()) : Zone::of_server(),
          .order = std::move(order),
          .readiness = read_readiness(value),
          .text = json::write(value, false)};
}

json::Value schedule_list(const Definition& definition) {
  const std::optional<std::string> text = annotation(definition, kSchedules);
  if (!text) return json::array();
  return reading(definition, kSchedules, [&] {
    json::Value list = json::parse(*text);
    list.items();
    return list;
  });
}

std::vector<Schedule> schedules_of(const Definition& definition) {
  const json::Value list = schedule_list(definition);
  return reading(definition, kSchedules, [&] {
    if (list.children.size() > kMostSchedules) list.reject("a database may have up to {} schedules.", kMostSchedules);
    std::vector<Schedule> schedules;
    std::set<std::string> keys;
    for (const json::Value& item : list.children) {
      const Schedule& schedule = schedules.emplace_back(read_schedule(item));
      if (!keys.insert(schedule.key()).second) item.reject("two schedules are named '{}'.", schedule.name);
    }
    return schedules;
  });
}

Webhook read_webhook(const json::Value& value) {
  value.allow_only({"url", "staleAfter"});
  Webhook webhook{value.required("url").string()};
  const web::Url well_formed(webhook.url);
  if (const json::Value* age = value.find("staleAfter")) webhook.stale_after_seconds = read_duration(*age);
  return webhook;
}

std::optional<Webhook> webhook_of(const Definition& definition) {
  const std::optional<std::string> text = annotation(definition, model::kWebhook);
  if (!text) return std::nullopt;
  return reading(definition, model::kWebhook, [&] {
    try {
      return read_webhook(json::parse(*text));
    } catch (const Error&) {
      // What a parser says may quote the secret.
      fail(ErrorKind::Invalid, R"(Write it as in {{"url": "https://host/path", "staleAfter": "26h"}}.)");
    }
  });
}

void check_settings(const Definition* before, const Definition& after) {
  const auto is_new = [&](std::string_view name) {
    return before == nullptr || annotation(*before, name) != annotation(after, name);
  };
  if (is_new(kSchedules)) schedules_of(after);
  if (is_new(model::kWebhook)) webhook_of(after);
}

}  // namespace ck::engine::jobs
