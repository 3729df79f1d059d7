#include "engine/jobs/operations.h"

#include <algorithm>

#include "base/text.h"
#include "engine/jobs/batches.h"
#include "engine/jobs/jobs.h"
#include "engine/jobs/scheduler.h"
#include "engine/refresh/annotate.h"
#include "engine/refresh/cells.h"
#include "model/webhook.h"
#include "source/passwords.h"

namespace ck::engine::jobs {
namespace {

using Type = Rowset::Type;

Rowset schedule_rows(const Operation& operation, const DatabaseState& database, std::span<const Schedule> schedules) {
  Jobs& jobs = *operation.context.jobs;
  const Notes notes = jobs.ledger(database).notes();
  const DateTime now = jobs.crew.now();
  // Errors and readiness queries may quote data.
  const bool sees_all = operation.server.rights.has(access::Need::Administer, database);
  Rowset rowset{.columns = {{"NAME"},
                            {"CRON"},
                            {"TIME_ZONE"},
                            {"STATE"},
                            {"NEXT_RUN", Type::DateTime},
                            {"NEXT_RUN_UTC", Type::DateTime},
                            {"LAST_RUN", Type::DateTime},
                            {"LAST_RUN_UTC", Type::DateTime},
                            {"LAST_STATUS"},
                            {"LAST_JOB"},
                            {"LAST_ERROR"},
                            {"DEFINITION"}}};
  for (const Schedule& schedule : schedules) {
    std::string state = jobs.activity(folder_name(database.model().id), schedule.key());
    const DateTime next = state.empty() ? next_run(schedule, notes, now) : schedule.cron.next(now, schedule.zone);
    if (state.empty()) state = next.microseconds <= now.microseconds ? "due" : "idle";
    Rowset::Row row{schedule.name, schedule.line, schedule.zone.name(), state, schedule.zone.to_local(next), next};
    const auto mark = notes.marks.find(schedule.key());
    if (mark != notes.marks.end() && mark->second.status != Status::NotStarted) {
      const Mark& last = mark->second;
      row.append_range(Rowset::Row{schedule.zone.to_local(last.started_at), last.started_at, name_of(last.status),
                                   text_or_null(last.job), text_or_null(sees_all ? last.error : "")});
    }
    row.resize(rowset.columns.size());
    if (sees_all) row.back() = schedule.text;
    rowset.rows.push_back(std::move(row));
  }
  return rowset;
}

/// By name alone, so that one which cannot be read can still be replaced or removed.
auto find_schedule(json::Value& list, std::string_view name) {
  return std::ranges::find_if(list.children, [&](const json::Value& item) {
    const json::Value* own = item.kind == json::Value::Kind::Object ? item.find("name") : nullptr;
    return own != nullptr && equals_ignoring_case(own->text, name);
  });
}

/// Commits a change to the annotation, and returns the schedules that it then holds.
std::vector<Schedule> change_schedules(const Operation& operation,
                                       const std::function<void(json::Value&, const Definition&)>& change) {
  std::vector<Schedule> schedules;
  operation.change_database([&](Draft& draft) {
    json::Value list = schedule_list(*draft.definition());
    change(list, *draft.definition());
    annotate_database(draft, kSchedules,
                      list.children.empty() ? std::nullopt : std::optional(json::write(list, false)));
    draft.settle(operation.job());
    schedules = schedules_of(*draft.definition());
  });
  if (Jobs& jobs = *operation.context.jobs; !operation.context.dry_run) {
    jobs.try_to([&] { mark_schedules(jobs, *operation.database(), schedules); });
    jobs.crew.wake();
  }
  return schedules;
}

/// A slip is better found now than at night.
void try_readiness(const Schedule::Readiness& readiness, const Definition& definition, const Operation& operation) {
  try {
    is_ready(readiness, definition, operation.context.catalog.options(), operation.job());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Source && error.kind() != ErrorKind::Connection) throw;
    operation.job().emit({.text = ck::format("The readiness query fails now: {}", error.what())});
  }
}

Rowset webhook_rows(const Operation& operation, const std::optional<Webhook>& webhook) {
  Rowset rowset{
      .columns = {
          {"URL"}, {"STALE_AFTER"}, {"OBSTACLE"}, {"LAST_CALL_UTC", Type::DateTime}, {"LAST_EVENT"}, {"LAST_FAILURE"}}};
  if (!webhook) return rowset;
  Jobs& jobs = *operation.context.jobs;
  Rowset::Row row{model::webhook_url_to_show(webhook->url),
                  text_or_null(webhook->stale_after_seconds.transform(write_duration).value_or("")),
                  text_or_null(jobs.notifier.obstacle(*webhook))};
  if (const std::optional<Delivery> last = jobs.ledger(*operation.database()).notes().delivery) {
    row.append_range(Rowset::Row{last->at, last->event, text_or_null(last->failure)});
  }
  row.resize(rowset.columns.size());
  rowset.rows.push_back(std::move(row));
  return rowset;
}

void store_webhook(const Operation& operation, const std::optional<std::string>& text) {
  operation.change_database([&](Draft& draft) { annotate_database(draft, model::kWebhook, text); });
  if (operation.context.dry_run) return;
  Jobs& jobs = *operation.context.jobs;
  jobs.try_to([&] { jobs.notifier.begin_anew(*operation.database()); });
}

}  // namespace

Result add_schedule(const Operation& operation) {
  operation.arguments.allow_only({"database", "schedule", "replace"});
  json::Value given = operation.arguments.required("schedule");
  const Schedule schedule = read_schedule(given);
  batches_for(schedule.order, *operation.database());
  // Written out, so that its times stay the same on another machine.
  if (given.find("timeZone") == nullptr) {
    std::erase_if(given.children, [](const json::Value& member) { return member.kind == json::Value::Kind::Null; });
    given.add("timeZone", json::string(schedule.zone.name()));
  }
  given.name.clear();
  if (schedule.readiness) try_readiness(*schedule.readiness, *operation.database()->definition(), operation);
  const json::Value* replace = operation.arguments.find("replace");
  std::vector<Schedule> all = change_schedules(operation, [&](json::Value& list, const Definition&) {
    if (const auto same = find_schedule(list, schedule.name); same == list.children.end()) {
      list.children.push_back(given);
    } else if (replace != nullptr && replace->boolean()) {
      *same = given;
    } else {
      fail(ErrorKind::Invalid, "There is a schedule '{}' already. Give another name, or --replace.", schedule.name);
    }
  });
  std::erase_if(all, [&](const Schedule& other) { return other.key() != schedule.key(); });
  return {.rowset = schedule_rows(operation, *operation.database(), all)};
}

Result remove_schedule(const Operation& operation) {
  operation.arguments.allow_only({"database", "name"});
  const std::string& name = operation.arguments.required("name").string();
  const std::vector<Schedule> rest = change_schedules(operation, [&](json::Value& list, const Definition& definition) {
    const auto found = find_schedule(list, name);
    if (found == list.children.end()) {
      fail(ErrorKind::NotFound, "Database '{}' has no schedule '{:.100}'.", definition.model->label.name, name);
    }
    list.children.erase(found);
  });
  return {.rowset = schedule_rows(operation, *operation.database(), rest)};
}

Result list_schedules(const Operation& operation) {
  operation.arguments.allow_only({"database"});
  const auto database = operation.database();
  return {.rowset = schedule_rows(operation, *database, schedules_of(*database->definition()))};
}

Result set_webhook(const Operation& operation) {
  operation.arguments.allow_only({"database", "url", "staleAfter"});
  json::Value settings = operation.arguments;
  std::erase_if(settings.children,
                [](const json::Value& member) { return equals_ignoring_case(member.name, "database"); });
  const Webhook webhook = read_webhook(settings);
  if (webhook.url.contains(source::kPasswordMask)) {
    fail(ErrorKind::Invalid, "The URL has {} in place of its secret part. Give all of it.", source::kPasswordMask);
  }
  store_webhook(operation, json::write(settings, false));
  if (const std::string obstacle = operation.context.jobs->notifier.obstacle(webhook); !obstacle.empty()) {
    operation.job().emit({.text = "The webhook cannot be called yet. " + obstacle});
  }
  return {.rowset = webhook_rows(operation, webhook)};
}

Result remove_webhook(const Operation& operation) {
  operation.arguments.allow_only({"database"});
  store_webhook(operation, std::nullopt);
  return {.rowset = webhook_rows(operation, std::nullopt)};
}

Result show_webhook(const Operation& operation) {
  operation.arguments.allow_only({"database"});
  return {.rowset = webhook_rows(operation, webhook_of(*operation.database()->definition()))};
}

Result test_webhook(const Operation& operation) {
  operation.arguments.allow_only({"database"});
  const auto database = operation.database();
  const std::optional<Webhook> webhook = webhook_of(*database->definition());
  if (!webhook) fail(ErrorKind::NotFound, "Database '{}' has no webhook.", database->model().label.name);
  if (!operation.context.dry_run) {
    const Delivery delivery = operation.context.jobs->notifier.test(*database, *webhook, operation.job().cancellation);
    if (!delivery.failure.empty())
      fail(ErrorKind::Connection, "The webhook did not get the test. {}", delivery.failure);
  }
  return {.rowset = webhook_rows(operation, webhook)};
}

}  // namespace ck::engine::jobs
