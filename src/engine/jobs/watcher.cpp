#include "engine/jobs/watcher.h"

#include <algorithm>

#include "engine/catalog.h"
#include "engine/live/reading.h"
#include "engine/source_environment.h"
#include "refresh/polling.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kLongestPollSeconds = 300;
constexpr std::int64_t kSecondsAfterFailure = 60;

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
      watches_.insert(before.extract(known));
      continue;
    }
    watches_[object.entry] = {*object.caching, now, now};
    // Nobody has been looking. One that polls is examined after its first poll.
    if (object.caching->polls.empty()) jobs_.catalog.notices().post(*database, object, now, false);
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
  const std::string folder = folder_name(database->model().id);
  if (refresh_ && runner_.running(folder) != refresh_->job) {
    const auto latest = jobs_.catalog.listing()->find(folder).state;
    return conclude(latest ? *latest : *database);
  }
  for (const Cached& object : objects_) {
    if (must_poll(object)) poll(*database, object);
  }
  if (!refresh_ && may_start(*database)) start(database, caller);
}

void Watcher::poll(const DatabaseState& database, const Cached& object) {
  Watch& watch = watches_.at(object.entry);
  Job job{Cancellation(&stopping_)};
  const Watchdog::Watch limit(watchdog_, [&, end = seconds_after(jobs_.crew.now(), kLongestPollSeconds)] {
    if (jobs_.crew.has_come(end)) job.cancellation.cancel();
  });
  try {
    const refresh::Sources sources(database.model(),
                                   source_environment(jobs_.catalog.options(), *database.definition()), job);
    const std::string earlier = std::exchange(watch.answer, refresh::poll(*object.caching, object.source, sources));
    if (earlier != watch.answer) {
      jobs_.catalog.notices().post(database, object, jobs_.crew.now(), !earlier.empty());
      forget_live_reads(database);
    }
  } catch (const std::exception&) {
    if (!stopping_.cancelled()) {
      jobs_.warn(ck::format("The polling query of {} in the database '{}' failed: {}", object.reference,
                            database.model().label.name, current_error().what()));
    }
  }
  watch.next_poll = seconds_after(jobs_.crew.now(), object.caching->poll_every);
}

void Watcher::conclude(const DatabaseState& database) {
  const Refresh ended = *std::exchange(refresh_, std::nullopt);
  const std::optional<Record> record = runner_.find(database, ended.job);
  if (!record || record->status != Status::Succeeded) {
    next_attempt_ = seconds_after(jobs_.crew.now(), kSecondsAfterFailure);
    return;
  }
  for (const auto& [entry, serial] : ended.serials)
    jobs_.catalog.notices().settle(database, entry, serial, ended.began);
}

void Watcher::start(const std::shared_ptr<const DatabaseState>& database, const Caller& caller) {
  const bool rebuilds = std::ranges::any_of(objects_, std::bind_front(&Watcher::must_rebuild, this));
  Refresh refresh{.began = jobs_.crew.now()};
  Order order{.type = Order::Type::Changes};
  order.options.add("onlyIfChanged", json::boolean(!rebuilds));
  json::Value& names = order.options.add("objects", json::array());
  for (const Cached& object : objects_) {
    if (rebuilds ? !must_rebuild(object) : !has_settled(*database, object)) continue;
    names.children.push_back(json::string(object.reference));
    refresh.serials[object.entry] =
        jobs_.catalog.notices().find(*database, object.entry).value_or(Notices::Notice()).serial;
  }
  if (refresh.serials.empty()) return;
  // Should it fail, it is not tried without pause.
  const DateTime earlier = std::exchange(next_attempt_, seconds_after(refresh.began, kSecondsAfterFailure));
  const std::optional<std::string> id = runner_.start(database, order, caller, "proactive caching");
  next_attempt_ = earlier;
  if (!id) return;
  for (const auto& [entry, serial] : refresh.serials) {
    if (rebuilds) watches_.at(entry).rebuilt_at = refresh.began;
  }
  refresh.job = *id;
  refresh_ = std::move(refresh);
}

}  // namespace ck::engine::jobs
