#include "engine/sessions.h"

#include <algorithm>
#include <chrono>

#include "base/date.h"
#include "base/text.h"
#include "engine/outline.h"
#include "engine/session_work.h"
#include "engine/tasks.h"
#include "engine/users.h"

namespace ck::engine {

std::string random_guid() {
  std::string guid = ascii_upper(random_hex(16));
  for (const std::size_t position : {8, 13, 18, 23}) guid.insert(position, 1, '-');
  return guid;
}

struct Sessions::Session {
  SessionInfo info;
  std::vector<Cancellation*> running;
  std::int64_t commands = 0;
  SessionWork work{info.spid};
  std::optional<Properties> identity;  ///< Of its first request.
};

Sessions::Sessions(SessionLimits limits) : limits_(std::move(limits)) {
  if (!limits_.clock) limits_.clock = now_utc;
}

std::shared_ptr<Sessions::Session> Sessions::make(const std::string& user) {
  const DateTime now = limits_.clock();
  return std::make_shared<Session>(
      SessionInfo{.id = random_guid(), .spid = ++last_spid_, .user = user, .started_at = now, .last_used_at = now});
}

bool Sessions::expired(const Session& session) const {
  const std::int64_t idle = limits_.clock().microseconds - session.info.last_used_at.microseconds;
  return session.running.empty() && idle > limits_.idle_seconds * 1'000'000;
}

std::shared_ptr<Sessions::Session> Sessions::find(std::string_view what, std::int64_t spid) const {
  for (const ById* all : {&sessions_, &passing_}) {
    for (const auto& [id, session] : *all) {
      if (session->info.spid == spid) return session;
    }
  }
  fail(ErrorKind::NotFound, "No session has the {} {}. DISCOVER_SESSIONS lists them.", what, spid);
}

void Sessions::forget_expired() {
  // Rolling back removes files, so the sessions outlast the lock.
  std::vector<std::shared_ptr<Session>> retired;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, session] : sessions_) {
    if (expired(*session)) retired.push_back(session);
  }
  for (const auto& session : retired) sessions_.erase(session->info.id);
}

std::string Sessions::begin(const std::string& user) {
  std::unique_lock lock(mutex_);
  if (sessions_.size() >= limits_.count) {
    lock.unlock();
    forget_expired();
    lock.lock();
  }
  if (sessions_.size() >= limits_.count) {
    fail(ErrorKind::Limit,
         "The server has {} open sessions, which is its limit. Close some, or wait until they expire.", limits_.count);
  }
  if (!sweeper_.joinable()) {
    sweeper_ = std::jthread([this](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock asleep(mutex);
      std::condition_variable_any sleep;
      while (!sleep.wait_for(asleep, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
        forget_expired();
      }
    });
  }
  const auto session = make(user);
  sessions_[session->info.id] = session;
  return session->info.id;
}

std::vector<SessionInfo> Sessions::list() {
  forget_expired();
  const std::lock_guard lock(mutex_);
  std::vector<SessionInfo> infos;
  for (const ById* all : {&sessions_, &passing_}) {
    for (const auto& [id, session] : *all) infos.emplace_back(session->info).running = !session->running.empty();
  }
  std::ranges::sort(infos, {}, &SessionInfo::spid);
  return infos;
}

void Sessions::end_all_of(const std::string& user, const std::string& reason, const Cancellation& spared) {
  std::vector<std::shared_ptr<Session>> ended;
  {
    const std::lock_guard lock(mutex_);
    for (const ById* all : {&sessions_, &passing_}) {
      for (const auto& [id, session] : *all) {
        if (session->info.user == user) ended.push_back(session);
      }
    }
    for (const auto& session : ended) {
      sessions_.erase(session->info.id);
      for (Cancellation* request : session->running) {
        if (request != &spared) request->cancel();
      }
    }
  }
  for (const auto& session : ended) session->work.abort(reason);
}

Sessions::Visit::Visit(Sessions& sessions, const std::string& id, const std::string& user, Cancellation& cancellation)
    : sessions_(sessions), cancellation_(cancellation) {
  const std::lock_guard lock(sessions_.mutex_);
  const auto found = sessions_.sessions_.find(ascii_upper(id));
  if (found == sessions_.sessions_.end() || found->second->info.user != user || sessions_.expired(*found->second)) {
    fail(ErrorKind::NotFound, "The session '{:.100}' does not exist, or has expired. Connect again.", id);
  }
  session_ = found->second;
  enter();
}

Sessions::Visit::Visit(Sessions& sessions, const std::string& user, Cancellation& cancellation)
    : sessions_(sessions), cancellation_(cancellation) {
  const std::lock_guard lock(sessions_.mutex_);
  session_ = sessions_.make(user);
  enter();
  sessions_.passing_[session_->info.id] = session_;
}

void Sessions::Visit::enter() {
  session_->running.push_back(&cancellation_);
  ++session_->info.requests;
}

Sessions::Visit::~Visit() {
  const std::lock_guard lock(sessions_.mutex_);
  SessionInfo& info = session_->info;
  std::erase(session_->running, &cancellation_);
  info.last_used_at = sessions_.limits_.clock();
  if (command_number_ > 0 && command_number_ == session_->commands) info.last_command_ended_at = info.last_used_at;
  sessions_.passing_.erase(info.id);
}

SessionWork& Sessions::Visit::work() const { return session_->work; }

std::string Sessions::Visit::database() const {
  const std::lock_guard lock(sessions_.mutex_);
  return session_->info.database;
}

void Sessions::Visit::use_database(std::string_view name) {
  const std::lock_guard lock(sessions_.mutex_);
  session_->info.database = name;
}

void Sessions::Visit::recall_identity(Properties& properties) {
  const std::lock_guard lock(sessions_.mutex_);
  const bool is_first = !session_->identity;
  Properties& identity = is_first ? session_->identity.emplace() : *session_->identity;
  for (const std::string_view name : {"Roles", "EffectiveUserName", "CustomData"}) {
    if (is_first) identity.set(name, properties.get(name));
    if (properties.get(name).empty() && !identity.get(name).empty()) properties.set(name, identity.get(name));
  }
}

SessionInfo Sessions::Visit::introduce(std::string_view host, std::string_view application) {
  const std::lock_guard lock(sessions_.mutex_);
  SessionInfo& info = session_->info;
  info.host = host;
  if (!application.empty()) info.application = outline(application);
  return {.id = info.id, .spid = info.spid, .database = info.database, .application = info.application};
}

void Sessions::Visit::describe(std::string command) {
  const std::lock_guard lock(sessions_.mutex_);
  command_number_ = ++session_->commands;
  session_->info.last_command = std::move(command);
  session_->info.last_command_started_at = sessions_.limits_.clock();
  session_->info.last_command_ended_at.reset();
}

void Sessions::Visit::interrupt(const Session& session) const {
  for (Cancellation* other : session.running) {
    if (other != &cancellation_) other->cancel();
  }
}

void Sessions::Visit::cancel(const Cancel& cancel, const access::Rights& rights) {
  std::map<std::shared_ptr<Session>, bool> targets;  // With whether it is to end.
  {
    const std::lock_guard lock(sessions_.mutex_);
    if (cancel.spid) targets[sessions_.find("SPID", *cancel.spid)] = cancel.associated;
    if (cancel.connection_id) targets[sessions_.find("ConnectionID", *cancel.connection_id)] = true;
    // Some clients name their own session where others send an empty command.
    if (const std::string id = ascii_upper(cancel.session_id); !id.empty() && id != session_->info.id) {
      const ById& all = sessions_.passing_.contains(id) ? sessions_.passing_ : sessions_.sessions_;
      if (!all.contains(id)) {
        fail(ErrorKind::NotFound, "No session has the SessionID '{:.100}'. DISCOVER_SESSIONS lists them.",
             cancel.session_id);
      }
      targets[all.at(id)] = true;
    }
    for (const auto& [target, ends] : targets) {
      if (target == session_ || rights.acts_for(target->info.user)) continue;
      fail(ErrorKind::Denied, "Only an administrator may cancel the session of another user.");
    }
    if (targets.empty()) interrupt(*session_);
    for (const auto& [target, ends] : targets) {
      interrupt(*target);
      if (ends) sessions_.sessions_.erase(target->info.id);
    }
  }
  for (const auto& [target, ends] : targets)
    target->work.abort(ck::format("It was cancelled by '{}'.", rights.login()));
}

void Sessions::Visit::end() {
  {
    const std::lock_guard lock(sessions_.mutex_);
    interrupt(*session_);
    sessions_.sessions_.erase(session_->info.id);
  }
  session_->work.abort("Its session has ended.");
}

}  // namespace ck::engine
