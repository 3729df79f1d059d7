#include "engine/jobs/scheduler.h"

#include <algorithm>

#include "engine/jobs/jobs.h"
#include "engine/jobs/watcher.h"
#include "engine/source_environment.h"
#include "refresh/sources.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kExpirySeconds = 3600;
constexpr std::int64_t kLongestPollSeconds = 300;

Caller steward_of(const DatabaseState& database) {
  return {.user = std::string(access::kScheduleUser), .steward_of = database.model().id};
}

}  // namespace

void mark_schedules(Jobs& jobs, const DatabaseState& database, std::span<const Schedule> schedules) {
  jobs.ledger(database).amend([&](Notes& notes) {
    std::map<std::string, Mark> marks;
    for (const Schedule& schedule : schedules) {
      Mark& mark = marks[schedule.key()] = notes.marks[schedule.key()];
      if (mark.timing == schedule.timing()) continue;
      mark.timing = schedule.timing();
      mark.served = jobs.crew.now();
    }
    notes.marks = std::move(marks);
  });
}

DateTime next_run(const Schedule& schedule, const Notes& notes, DateTime now) {
  const auto mark = notes.marks.find(schedule.key());
  const bool is_marked = mark != notes.marks.end() && mark->second.timing == schedule.timing();
  return schedule.cron.next(is_marked ? mark->second.served : now, schedule.zone);
}

bool is_ready(const Schedule::Readiness& readiness, const Definition& definition, const Options& options,
              const Job& job) {
  const refresh::Sources sources(*definition.model, source_environment(options, definition), job);
  const auto rows = sources.fetch(sources.find(readiness.source), {.name = "readyQuery", .query = readiness.query});
  if (rows.empty()) return false;
  if (rows.size() > 1 || rows[0].size() != 1) {
    fail(ErrorKind::Invalid, "The readiness query must give one value, and not {} rows of {} columns.", rows.size(),
         rows[0].size());
  }
  const Value& value = rows[0][0];
  if (value.is_null()) return false;
  if (value.is_number()) return convert(value, DataType::Double).real() != 0;
  if (const std::optional<Value> flag = try_convert(value, DataType::Boolean)) return flag->boolean();
  fail(ErrorKind::Invalid, "The readiness query gives '{:.100}', and not a number, true or false.", to_text(value));
}

struct Scheduler::Proactive {
  Watcher watcher;
  std::atomic<bool> is_busy = false;
};

Scheduler::Scheduler(Engine& engine, Runner& runner) : jobs_(engine.jobs()), runner_(runner) {
  spawn([this] {
    jobs_.crew.wait([this] {
      if (stopping_.cancelled()) return true;
      jobs_.try_to([this] { look(); });
      return false;
    });
  });
}

Scheduler::~Scheduler() {
  stopping_.cancel();
  jobs_.crew.wake();
  jobs_.crew.wait([this] { return threads_ == 0; });
}

void Scheduler::spawn(std::function<void()> work) {
  ++threads_;
  const std::shared_ptr<void> counted(nullptr, [this, &crew = jobs_.crew](void*) {
    --threads_;
    crew.wake();
  });
  jobs_.crew.spawn([counted, work = std::move(work)] { work(); });
}

void Scheduler::look() {
  const DateTime now = jobs_.crew.now();
  if (jobs_.crew.has_come(next_expiry_)) {
    next_expiry_ = seconds_after(now, kExpirySeconds);
    jobs_.expire_records();
  }
  const auto listing = jobs_.catalog.listing();
  std::erase_if(watched_, [&](const auto& item) {
    if (listing->find(item.first).state) return false;
    for (const auto& entry : item.second.entries) entry->withdrawn.cancel();
    return true;
  });
  std::erase_if(proactive_, [&](const auto& item) {
    const auto database = listing->find(item.first).state;
    return !database || database->live() == nullptr;
  });
  for (const auto& [folder, published] : listing->by_folder) {
    if (!published.state) continue;
    if (published.state->live() != nullptr) look_for_changes(folder, published.state);
    const DatabaseState& database = *published.state;
    Watched& watched = watched_[folder];
    if (watched.definition != database.definition()) read_settings(database, watched);
    if (watched.webhook && watched.webhook->stale_after_seconds)
      jobs_.notifier.tell_if_stale(database, *watched.webhook);
    for (const std::shared_ptr<Entry>& entry : watched.entries) {
      const std::string key = entry->schedule.key();
      // In this order, since a run moves its mark before it gives up being active.
      if (!jobs_.activity(folder, key).empty()) continue;
      if (next_run(entry->schedule, jobs_.ledger(folder).notes(), now).microseconds > now.microseconds) continue;
      jobs_.set_activity(folder, key, "waiting for its turn");
      const std::shared_ptr<void> active(nullptr,
                                         [&jobs = jobs_, folder, key](void*) { jobs.set_activity(folder, key, ""); });
      spawn([this, folder, entry, active] { serve(folder, *entry); });
    }
  }
}

void Scheduler::look_for_changes(const std::string& folder, const std::shared_ptr<const DatabaseState>& database) {
  std::shared_ptr<Proactive>& own = proactive_[folder];
  if (!own) own = std::make_shared<Proactive>(Watcher(jobs_, runner_, watchdog_, stopping_));
  if (own->is_busy || !own->watcher.is_due(database)) return;
  own->is_busy = true;
  const std::shared_ptr<void> busy(nullptr, [own](void*) { own->is_busy = false; });
  spawn([own, database, busy] { own->watcher.take_turn(database, steward_of(*database)); });
}

void Scheduler::read_settings(const DatabaseState& database, Watched& watched) {
  const std::vector<std::shared_ptr<Entry>> before = std::move(watched.entries);
  watched = {database.definition()};
  jobs_.try_to([&] { watched.webhook = webhook_of(*watched.definition); });
  jobs_.try_to([&] {
    const std::vector<Schedule> schedules = schedules_of(*watched.definition);
    for (const Schedule& schedule : schedules) {
      const auto same =
          std::ranges::find_if(before, [&](const auto& old) { return old->schedule.text == schedule.text; });
      watched.entries.push_back(same != before.end() ? *same : std::make_shared<Entry>(schedule, &stopping_));
    }
    mark_schedules(jobs_, database, schedules);
  });
  for (const std::shared_ptr<Entry>& old : before) {
    if (!std::ranges::contains(watched.entries, old)) old->withdrawn.cancel();
  }
}

void Scheduler::serve(const std::string& folder, const Entry& entry) {
  const Schedule& schedule = entry.schedule;
  std::optional<std::string> id;
  try {
    id = start_when_ready(folder, entry);
  } catch (const std::exception&) {
    // Not even a record could be made. The run is given up, or it would be tried without pause.
    Record record{
        .user = std::string(access::kScheduleUser), .schedule = schedule.name, .started_at = jobs_.crew.now()};
    record.end(Status::Failed, Message::of(current_error()), record.started_at);
    if (const auto database = jobs_.catalog.listing()->find(folder).state) runner_.note_end(*database, record);
  }
  if (!id) return;
  jobs_.set_activity(folder, schedule.key(), "running");
  jobs_.crew.wait([&] { return runner_.running(folder) != id || stopping_.cancelled(); });
}

std::optional<std::string> Scheduler::start_when_ready(const std::string& folder, const Entry& entry) {
  const Schedule& schedule = entry.schedule;
  std::optional<DateTime> deadline;
  while (true) {
    // The source is asked last, since its answer may not hold until another job has ended.
    jobs_.crew.wait([&] { return entry.withdrawn.cancelled() || !runner_.running(folder); });
    auto database = jobs_.catalog.listing()->find(folder).state;
    if (entry.withdrawn.cancelled() || !database) return std::nullopt;
    const Caller caller = steward_of(*database);
    std::string obstacle;
    if (schedule.readiness) {
      if (!deadline) deadline = seconds_after(jobs_.crew.now(), schedule.readiness->within_seconds);
      jobs_.set_activity(folder, schedule.key(), "waiting for the source");
      obstacle = poll(entry, *database);
      if (entry.withdrawn.cancelled()) return std::nullopt;
    }
    if (obstacle.empty()) {
      if (auto id = runner_.start(database, schedule.order, caller, schedule.name)) return id;
    } else if (jobs_.crew.has_come(*deadline)) {
      const Error cause(ErrorKind::Source, ck::format("The source was not ready within {}. {}",
                                                      write_duration(schedule.readiness->within_seconds), obstacle));
      if (auto id = runner_.record_failure(database, caller, schedule.name, cause)) return id;
    } else {
      database.reset();
      const DateTime again = seconds_after(jobs_.crew.now(), schedule.readiness->every_seconds);
      jobs_.crew.wait(
          [&] { return entry.withdrawn.cancelled() || jobs_.crew.has_come(again) || jobs_.crew.has_come(*deadline); });
    }
  }
}

std::string Scheduler::poll(const Entry& entry, const DatabaseState& database) {
  Job job{Cancellation(&entry.withdrawn)};
  const Watchdog::Watch watch(watchdog_, [&, end = seconds_after(jobs_.crew.now(), kLongestPollSeconds)] {
    if (jobs_.crew.has_come(end)) job.cancellation.cancel();
  });
  try {
    const bool ready = is_ready(*entry.schedule.readiness, *database.definition(), jobs_.catalog.options(), job);
    return ready ? "" : "The readiness query was still false.";
  } catch (const std::exception&) {
    // A table that is being replaced may be missing for a while.
    if (job.cancellation.cancelled()) return "The readiness query did not answer.";
    return ck::format("The readiness query failed: {}", current_error().what());
  }
}

}  // namespace ck::engine::jobs
