#include "engine/access/throttle.h"

#include <algorithm>

namespace ck::engine::access {
namespace {

constexpr std::int64_t kSecond = 1'000'000;
constexpr std::size_t kRemembered = 16;
constexpr std::size_t kMaxRecords = 100'000;

}  // namespace

std::int64_t Throttle::Stock::wait_seconds(Allowance allowance, std::int64_t now) const {
  const std::int64_t wait = full_at - now - (allowance.guesses - 1) * allowance.refill_seconds * kSecond;
  return wait > 0 ? (wait + kSecond - 1) / kSecond : 0;
}

void Throttle::Stock::take(Allowance allowance, std::int64_t now) {
  full_at = std::max(full_at, now) + allowance.refill_seconds * kSecond;
}

void Throttle::Stock::give_back(Allowance allowance) { full_at -= allowance.refill_seconds * kSecond; }

std::int64_t Throttle::admit(const Attempt& attempt, DateTime now) {
  const std::int64_t tick = now.microseconds;
  const std::lock_guard lock(mutex_);
  make_room(tick);
  const auto known = records_.find({attempt.address, attempt.user});
  // Even the right password waits: if it did not, the answer would tell a guesser that it is right.
  std::int64_t wait = known != records_.end() ? known->second.stock.wait_seconds(kPerUser, tick) : 0;
  // A user who has logged in from there does not suffer for guesses at other names.
  if (known == records_.end() || !known->second.confirmed) {
    wait = std::max(wait, addresses_[attempt.address].wait_seconds(kPerAddress, tick));
  }
  if (wait > 0) return wait;

  Record& record = records_[{attempt.address, attempt.user}];
  if (record.confirmed == attempt.guess || find(attempt) != nullptr) return 0;
  record.stock.take(kPerUser, tick);
  addresses_[attempt.address].take(kPerAddress, tick);
  if (record.recent.size() == kRemembered) record.recent.erase(record.recent.begin());
  record.recent.push_back({attempt.guess});
  return 0;
}

void Throttle::confirm(const Attempt& attempt) {
  const std::lock_guard lock(mutex_);
  Record& record = records_[{attempt.address, attempt.user}];
  record.confirmed = attempt.guess;
  if (std::erase_if(record.recent, [&](const Tried& tried) { return tried.guess == attempt.guess; }) == 0) return;
  record.stock.give_back(kPerUser);
  addresses_[attempt.address].give_back(kPerAddress);
}

void Throttle::refute(const Attempt& attempt) {
  const std::lock_guard lock(mutex_);
  if (Tried* tried = find(attempt)) tried->refuted = true;
}

bool Throttle::is_refuted(const Attempt& attempt) {
  const std::lock_guard lock(mutex_);
  const Tried* tried = find(attempt);
  return tried != nullptr && tried->refuted;
}

Throttle::Tried* Throttle::find(const Attempt& attempt) {
  const auto record = records_.find({attempt.address, attempt.user});
  if (record == records_.end()) return nullptr;
  const auto found = std::ranges::find(record->second.recent, attempt.guess, &Tried::guess);
  return found == record->second.recent.end() ? nullptr : &*found;
}

void Throttle::make_room(std::int64_t now) {
  if (records_.size() < kMaxRecords) return;
  std::erase_if(records_, [&](const auto& entry) { return entry.second.stock.full_at <= now; });
  std::erase_if(addresses_, [&](const auto& entry) { return entry.second.full_at <= now; });
  // Otherwise each further attempt would walk them all again. The addresses keep their debts.
  if (records_.size() > kMaxRecords / 2) records_.clear();
}

}  // namespace ck::engine::access
