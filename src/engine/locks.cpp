#include "engine/locks.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "base/date.h"
#include "engine/objects.h"

namespace ck::engine {
namespace {

std::span<const LockMode> opposed_to(LockMode mode) {
  using enum LockMode;
  static constexpr std::array kModes = {Read, Write, CommitRead, CommitWrite};
  const std::span all(kModes);
  switch (mode) {
    case Read: return all.subspan(1, 1);
    case Write: return all.subspan(0, 2);
    case CommitRead: return all.subspan(3, 1);
    case CommitWrite: return all.subspan(2, 1);
  }
  std::unreachable();
}

std::string guid_of(std::uint64_t number) { return format("00000000-0000-0000-0000-{:012X}", number); }

}  // namespace

void LockSet::add(const assl::Path& object, LockMode mode) { items.try_emplace({key_of(object), mode}, object); }

Locks::Owner::Owner(Locks& locks, std::int64_t spid, Cancellation* gives_way)
    : locks_(locks), spid_(spid), gives_way_(gives_way) {}

bool Locks::Owner::acquire(const LockSet& wanted, const Job& job) {
  Holds missing;
  const DateTime now = now_utc();
  for (const auto& [key, object] : wanted.items) {
    if (!held_.contains(key)) missing.emplace_hint(missing.end(), key, Hold{.object = object, .requested_at = now});
  }
  const bool is_new = !missing.empty();
  std::unique_lock lock(locks_.mutex_);
  if (is_new) {
    if (number_ == 0) number_ = ++locks_.last_number_;
    for (auto& [key, hold] : missing) hold.number = ++locks_.last_number_;
    locks_.queue_.push_back(this);
    awaited_ = std::move(missing);
    const auto leave_queue = [&] {
      std::erase(locks_.queue_, this);
      locks_.changed_.notify_all();
      return std::exchange(awaited_, {});
    };
    try {
      wait_for_turn(lock, job);
    } catch (...) {
      leave_queue();
      lock.unlock();
      announce_release();
      throw;
    }
    const DateTime granted_at = now_utc();
    for (auto& [key, hold] : leave_queue()) {
      hold.granted_at = granted_at;
      held_.emplace(key, std::move(hold));
      locks_.holders_[key].insert(this);
    }
  }
  for (const auto& [key, object] : wanted.items) ++held_.at(key).count;
  return is_new;
}

void Locks::Owner::wait_for_turn(std::unique_lock<std::mutex>& lock, const Job& job) {
  // Only a new wait can close a circle, since an owner that is granted its locks waits for nobody.
  for (const auto& [holder, object] : locks_.holders_against(*this)) {
    if (gives_way_ != nullptr || !locks_.waits_for(*holder, *this, false)) continue;
    fail(ErrorKind::Conflict,
         "Deadlock: this transaction needs {}, which the one of SPID {} has locked while it waits for this one. This "
         "transaction was rolled back. Run it again.",
         assl::describe(*object), holder->spid_);
  }
  while (!locks_.may_go(*this)) {
    if (gives_way_ != nullptr) fail(ErrorKind::Cancelled, "The background work gave way to a transaction.");
    for (const auto& [holder, object] : locks_.holders_against(*this)) {
      if (holder->gives_way_ != nullptr) holder->gives_way_->cancel();
    }
    job.cancellation.poll();
    locks_.changed_.wait_for(lock, std::chrono::milliseconds(50));
  }
}

Locks::Owner::Holds::iterator Locks::Owner::drop(Holds::iterator hold) {
  const auto holders = locks_.holders_.find(hold->first);
  if (holders != locks_.holders_.end() && holders->second.erase(this) > 0 && holders->second.empty()) {
    locks_.holders_.erase(holders);
  }
  return held_.erase(hold);
}

void Locks::Owner::release(const LockSet& acquired) {
  {
    const std::lock_guard lock(locks_.mutex_);
    for (const auto& [key, object] : acquired.items) {
      if (const auto hold = held_.find(key); hold != held_.end() && --hold->second.count == 0) drop(hold);
    }
  }
  announce_release();
}

void Locks::Owner::release_all() {
  if (held_.empty()) return;
  {
    const std::lock_guard lock(locks_.mutex_);
    for (auto hold = held_.begin(); hold != held_.end();) hold = drop(hold);
  }
  announce_release();
}

void Locks::Owner::announce_release() {
  locks_.changed_.notify_all();
  if (gives_way_ == nullptr) locks_.on_release_();
}

std::map<const Locks::Owner*, const assl::Path*> Locks::holders_against(const Owner& waiter) const {
  std::map<const Owner*, const assl::Path*> found;
  for (const auto& [key, hold] : waiter.awaited_) {
    for (const LockMode mode : opposed_to(key.second)) {
      const auto holders = holders_.find({key.first, mode});
      if (holders == holders_.end()) continue;
      for (const Owner* holder : holders->second) {
        if (holder != &waiter) found.try_emplace(holder, &hold.object);
      }
    }
  }
  return found;
}

std::vector<const Locks::Owner*> Locks::ahead_of(const Owner& waiter) const {
  std::vector<const Owner*> found;
  if (waiter.awaited_.empty()) return found;
  for (const Owner* earlier : queue_) {
    if (earlier == &waiter) break;
    const bool is_smaller = earlier->awaited_.size() < waiter.awaited_.size();
    const Owner::Holds& larger = (is_smaller ? waiter : *earlier).awaited_;
    const auto is_opposed = [&](const auto& entry) {
      return std::ranges::any_of(opposed_to(entry.first.second),
                                 [&](LockMode mode) { return larger.contains({entry.first.first, mode}); });
    };
    if (std::ranges::any_of((is_smaller ? *earlier : waiter).awaited_, is_opposed)) found.push_back(earlier);
  }
  return found;
}

bool Locks::waits_for(const Owner& waiter, const Owner& target, bool counting_queue) const {
  std::set<const Owner*> seen{&waiter};
  for (std::vector<const Owner*> open{&waiter}; !open.empty();) {
    const Owner& next = *open.back();
    open.pop_back();
    std::vector<const Owner*> awaited = counting_queue ? ahead_of(next) : std::vector<const Owner*>();
    for (const auto& [holder, object] : holders_against(next)) awaited.push_back(holder);
    for (const Owner* other : awaited) {
      if (other == &target) return true;
      if (seen.insert(other).second) open.push_back(other);
    }
  }
  return false;
}

bool Locks::may_go(const Owner& waiter) const {
  // Queueing behind someone who waits for this owner would be a deadlock that only fairness had made.
  return holders_against(waiter).empty() && std::ranges::all_of(ahead_of(waiter), [&](const Owner* earlier) {
           return waiter.holds_any() && waits_for(*earlier, waiter, true);
         });
}

std::vector<LockInfo> Locks::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<LockInfo> all;
  const auto add = [&](const Owner& owner, LockMode mode, const Owner::Hold& hold, bool granted) {
    all.push_back({owner.spid_, guid_of(hold.number), guid_of(owner.number_), hold.object, mode, hold.requested_at,
                   granted ? std::optional(hold.granted_at) : std::nullopt});
  };
  for (const auto& [key, holders] : holders_) {
    for (const Owner* holder : holders) add(*holder, key.second, holder->held_.at(key), true);
  }
  for (const Owner* waiter : queue_) {
    for (const auto& [key, hold] : waiter->awaited_) add(*waiter, key.second, hold, false);
  }
  std::ranges::sort(all, {}, &LockInfo::id);
  return all;
}

}  // namespace ck::engine
