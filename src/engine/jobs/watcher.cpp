#include "engine/jobs/watcher.h"

#include <algorithm>

#include "engine/catalog.h"
#include "engine/live/reading.h"
#include "engine/source_environment.h"
#include "refresh/polling.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kLongestPollSeconds = 300;
constexpr std::int64_t kFirstPauseSeconds = 60;
constexpr std::int64_t kLongestPauseSeconds = 3600;

}  // namespace

void Watcher::follow(const std::shared_ptr<const DatabaseState>& database) {
  if (followed_ == database) return;
  followed_ = database;
  objects_ = cached_objects(*database);
  const DateTime now = jobs_.crew.now();
  std::map<std::string, Watch> before = std::exchange(watches_, {});
  for (const Cached& object : objects_) {
    const auto known = before.find(object.entry);
    if (known != before.end() && known->second.caching == *object.caching) {
      Watch& watch = watches_.insert(before.extract(known)).position->second;
      if (std::exchange(watch.built_at, object.built_at).microseconds != object.built_at.microseconds)
        watch.rebuilt_at = now;
      continue;
    }
    // A restart must not put off the next rebuild.
    const DateTime rebuilt_at{std::min(now.microseconds, object.built_at.microseconds)};
    watches_[object.entry] = {*object.caching, now, rebuilt_at, object.built_at};
    // Nobody has been looking. One that polls is examined after its first poll.
    Notices& notices = jobs_.catalog.notices();
    if (object.caching->polls.empty() && !notices.find(*database, object.entry))
      notices.post(*database, object, now, false);
  }
}

bool Watcher::must_poll(const Cached& object) const {
  return !object.caching->polls.empty() && jobs_.crew.has_come(watches_.at(object.entry).next_poll);
}

bool Watcher::must_rebuild(const Cached& object) const {
  const std::optional<std::int64_t>& every = object.caching->rebuild_every;
  return every && jobs_.crew.has_come(seconds_after(watches_.at(object.entry).rebuilt_at, *every));
}

bool Watcher::has_settled(const DatabaseState& database, const Cached& object) const {
  const auto has_passed = [&](DateTime since, std::optional<std::int64_t> seconds) {
    return seconds && jobs_.crew.has_come(seconds_after(since, *seconds));
  };
  const std::optional<Notices::Notice> notice = jobs_.catalog.notices().find(database, object.entry);
  return notice && (has_passed(notice->last, object.caching->silence) ||
                    has_passed(notice->first, object.caching->silence_override));
}

bool Watcher::may_start(const DatabaseState& database) const {
  return jobs_.crew.has_come(next_attempt_) && !runner_.running(folder_name(database.model().id));
}

bool Watcher::is_due(const std::shared_ptr<const DatabaseState>& database) {
  follow(database);
  if (refresh_ && runner_.running(folder_name(database->model().id)) != refresh_->job) return true;
  return std::ranges::any_of(objects_, [&](const Cached& object) {
    return must_poll(object) || ((must_rebuild(object) || has_settled(*database, object)) && may_start(*database));
  });
}

void Watcher::take_turn(const std::shared_ptr<const DatabaseState>& database, const Caller& caller) {
  if (refresh_ && runner_.running(folder_name(database->model().id)) != refresh_->job) return conclude();
  poll_all();
  if (!refresh_ && may_start(*followed_)) start(caller);
}

void Watcher::follow_latest() {
  if (const auto latest = jobs_.catalog.listing()->find(folder_name(followed_->model().id)).state) follow(latest);
}

void Watcher::poll_all() {
  std::map<std::string, bool> changed;  // By entry: whether that is certain.
  for (const Cached& object : objects_) {
    if (!must_poll(object)) continue;
    Watch& watch = watches_.at(object.entry);
    if (const std::optional<std::string> answer = ask(object); answer && answer != watch.answer)
      changed[object.entry] = !std::exchange(watch.answer, *answer).empty();
    watch.next_poll = seconds_after(jobs_.crew.now(), object.caching->poll_every);
  }
  if (changed.empty()) return;
  follow_latest();
  for (const Cached& object : objects_) {
    if (const auto found = changed.find(object.entry); found != changed.end())
      jobs_.catalog.notices().post(*followed_, object, jobs_.crew.now(), found->second);
  }
  forget_live_reads(*followed_);
}

std::optional<std::string> Watcher::ask(const Cached& object) const {
  Job job{Cancellation(&stopping_)};
  const Watchdog::Watch limit(watchdog_, [&, end = seconds_after(jobs_.crew.now(), kLongestPollSeconds)] {
    if (jobs_.crew.has_come(end)) job.cancellation.cancel();
  });
  try {
    const refresh::Sources sources(followed_->model(),
                                   source_environment(jobs_.catalog.options(), *followed_->definition()), job);
    return refresh::poll(*object.caching, object.source, sources);
  } catch (const std::exception&) {
    if (!stopping_.cancelled()) {
      jobs_.warn(ck::format("The polling query of {} in the database '{}' failed: {}", object.reference,
                            followed_->model().label.name, current_error().what()));
    }
    return {};
  }
}

void Watcher::pause() {
  pause_seconds_ = std::clamp(pause_seconds_ * 2, kFirstPauseSeconds, kLongestPauseSeconds);
  next_attempt_ = seconds_after(jobs_.crew.now(), pause_seconds_);
}

void Watcher::conclude() {
  const Refresh ended = *std::exchange(refresh_, std::nullopt);
  follow_latest();
  const std::optional<Record> record = runner_.find(*followed_, ended.job);
  if (!record || record->status != Status::Succeeded) return pause();
  pause_seconds_ = 0;
  for (const Cached& object : objects_) {
    const auto covered = ended.serials.find(object.entry);
    if (covered == ended.serials.end()) continue;
    jobs_.catalog.notices().settle(*followed_, object, covered->second, ended.began);
    if (ended.rebuilds) watches_.at(object.entry).rebuilt_at = jobs_.crew.now();
  }
}

void Watcher::start(const Caller& caller) {
  Refresh refresh{.began = jobs_.crew.now(),
                  .rebuilds = std::ranges::any_of(objects_, std::bind_front(&Watcher::must_rebuild, this))};
  Order order{.type = Order::Type::Changes};
  order.options.add("onlyIfChanged", json::boolean(!refresh.rebuilds));
  json::Value& names = order.options.add("objects", json::array());
  for (const Cached& object : objects_) {
    if (refresh.rebuilds ? !must_rebuild(object) : !has_settled(*followed_, object)) continue;
    names.children.push_back(json::string(object.reference));
    refresh.serials[object.entry] =
        jobs_.catalog.notices().find(*followed_, object.entry).value_or(Notices::Notice()).serial;
  }
  if (refresh.serials.empty()) return;
  try {
    const std::optional<std::string> id = runner_.start(followed_, order, caller, "proactive caching");
    if (!id) return;
    refresh.job = *id;
    refresh_ = std::move(refresh);
  } catch (const std::exception&) {
    pause();
    throw;
  }
}

}  // namespace ck::engine::jobs
