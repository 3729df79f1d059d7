#include "engine/jobs/notifier.h"

#include "base/date.h"
#include "engine/history/history.h"
#include "engine/jobs/jobs.h"
#include "engine/jobs/settings.h"
#include "source/passwords.h"
#include "source/web.h"

namespace ck::engine::jobs {
namespace {

constexpr int kTries = 3;
constexpr long kMilliseconds = 5000;
constexpr int kMostPending = 64;
constexpr std::int64_t kStaleRetrySeconds = 3600;

json::Value time_value(DateTime utc) { return json::string(to_iso(utc) + 'Z'); }

}  // namespace

struct Notifier::Call {
  std::string folder;
  std::string database;
  Webhook webhook;
  std::string event;
  json::Value body;
  std::optional<DateTime> stale_since;
};

Notifier::Call Notifier::call_of(const DatabaseState& database, const Webhook& webhook, std::string event,
                                 std::string text) const {
  Call call{folder_name(database.model().id), database.model().label.name, webhook, event, json::object()};
  call.body.add("event", json::string(std::move(event)));
  call.body.add("database", json::string(call.database));
  call.body.add("time", time_value(jobs_.crew.now()));
  // The incoming webhooks of chat services show this member.
  call.body.add("text", json::string(std::move(text)));
  return call;
}

void Notifier::tell_failure(const DatabaseState& database, const Record& record) {
  jobs_.try_to([&] {
    const std::optional<Webhook> webhook = webhook_of(*database.definition());
    if (!webhook) return;
    const Message& error = record.error.value();
    const bool refused = error.code == name_of(ErrorKind::Refused);
    Call call = call_of(database, *webhook, refused ? "refreshRefused" : "refreshFailed",
                        ck::format("A refresh of database '{}' {}. {}", database.model().label.name,
                                   refused ? "was refused" : "failed", error.text));
    json::Value& cause = call.body.add("error", json::object());
    cause.add("code", json::string(error.code));
    cause.add("message", json::string(error.text));
    call.body.add("user", json::string(record.user));
    if (!record.schedule.empty()) call.body.add("schedule", json::string(record.schedule));
    if (!record.id.empty()) {
      call.body.add("refreshId", json::string(record.id));
      call.body.add("attempts", json::number(std::ssize(record.attempts)));
    }
    start(std::move(call));
  });
}

void Notifier::tell_if_stale(const DatabaseState& database, const Webhook& webhook) {
  jobs_.try_to([&] {
    Ledger& ledger = jobs_.ledger(database);
    const DateTime now = jobs_.crew.now();
    if (!ledger.notes().watched_since) ledger.amend([&](Notes& notes) { notes.watched_since = now; });
    const Notes notes = ledger.notes();
    const std::optional<DateTime> success = jobs_.catalog.history().last_processed(database.model().id);
    const DateTime since = success.value_or(notes.watched_since.value_or(now));
    if (notes.told_stale_since == since || !jobs_.crew.has_come(seconds_after(since, *webhook.stale_after_seconds))) {
      return;
    }
    const std::string age = write_duration(*webhook.stale_after_seconds);
    Call call =
        call_of(database, webhook, "stale",
                ck::format("Database '{}' has had no successful refresh for {}.", database.model().label.name, age));
    call.body.add("staleAfter", json::string(age));
    call.body.add("lastSuccess", success ? time_value(*success) : json::Value{.text = "null"});
    call.stale_since = since;
    {
      const std::lock_guard lock(mutex_);
      const auto [tried, is_first] = stale_tries_.try_emplace(call.folder, now);
      const bool same_episode = !is_first && tried->second.microseconds > since.microseconds;
      if (same_episode && !jobs_.crew.has_come(seconds_after(tried->second, kStaleRetrySeconds))) return;
      tried->second = now;
    }
    start(std::move(call));
  });
}

void Notifier::begin_anew(const DatabaseState& database) {
  {
    const std::lock_guard lock(mutex_);
    stale_tries_.erase(folder_name(database.model().id));
  }
  jobs_.ledger(database).amend(
      [&](Notes& notes) { notes = {.marks = std::move(notes.marks), .watched_since = jobs_.crew.now()}; });
}

Delivery Notifier::test(const DatabaseState& database, const Webhook& webhook, const Cancellation& cancellation) {
  const std::string text = ck::format("This is a test of the webhook of database '{}'.", database.model().label.name);
  return deliver(call_of(database, webhook, "test", text), 1, cancellation);
}

std::string Notifier::obstacle(const Webhook& webhook) const {
  if (webhook.url.contains(source::kPasswordMask)) {
    return ck::format("Its URL has {} in place of the secret part. Set it again.", source::kPasswordMask);
  }
  const web::Url url(webhook.url);
  if (url.is_among(jobs_.catalog.options().allowed_hosts)) return "";
  return ck::format("Its host is not allowed. Each process that refreshes needs --allow-host {}.", url.authority());
}

void Notifier::start(Call call) {
  if (pending_ >= kMostPending) {
    fail(ErrorKind::Limit, "The webhook of database '{}' was not called: {} other calls are under way.", call.database,
         kMostPending);
  }
  ++pending_;
  const std::shared_ptr<void> counted(nullptr, [this](void*) { --pending_; });
  jobs_.crew.spawn([this, counted, call = std::move(call)] {
    const Delivery delivery = deliver(call, kTries, {});
    if (delivery.failure.empty()) return;
    jobs_.warn(ck::format("The webhook of database '{}' did not get the event {}. {}", call.database, call.event,
                          delivery.failure));
  });
}

Delivery Notifier::deliver(const Call& call, int tries, const Cancellation& cancellation) {
  const web::Url url(call.webhook.url);
  const std::string content = json::write(call.body, false);
  const web::Request request{.headers = {"Content-Type: application/json", "Expect:"},
                             .content = content,
                             .milliseconds = kMilliseconds,
                             .max_answer_bytes = std::size_t{64} << 10};
  std::string failure = obstacle(call.webhook);
  for (int tried = 1, most = failure.empty() ? tries : 0; tried <= most; ++tried) {
    const web::Answer answer = web::send(url, request, cancellation);
    if (answer.status / 100 == 2) {
      failure.clear();
      break;
    }
    failure = answer.status == 0 ? ck::format("{} cannot be reached: {}.", url.origin(), answer.failure)
                                 : ck::format("{} answered with the status {}{}.", url.origin(), answer.status,
                                              answer.status / 100 == 3 ? ", and redirections are not followed" : "");
    const bool may_pass = answer.status == 0 || answer.status == 408 || answer.status == 429 || answer.status >= 500;
    if (!may_pass || tried == most || !jobs_.crew.sleep(std::int64_t{2} * tried, closing_)) break;
  }
  Delivery delivery{jobs_.crew.now(), call.event, std::move(failure)};
  jobs_.try_to([&] {
    jobs_.ledger(call.folder).amend([&](Notes& notes) {
      notes.delivery = delivery;
      if (call.stale_since && delivery.failure.empty()) notes.told_stale_since = call.stale_since;
    });
  });
  return delivery;
}

void Notifier::wait_until_idle(const Cancellation& cancellation) {
  jobs_.crew.wait([&] { return pending_ == 0 || cancellation.cancelled(); });
}

void Notifier::close() {
  closing_.cancel();
  jobs_.crew.wake();
}

}  // namespace ck::engine::jobs
