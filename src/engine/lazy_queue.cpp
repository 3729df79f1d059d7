#include "engine/lazy_queue.h"

#include <chrono>

#include "engine/objects.h"

namespace ck::engine {

void LazyQueue::update(const LazyChanges& changes) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, partition] : changes) {
    if (partition) {
      waiting_[key] = *partition;
    } else {
      waiting_.erase(key);
    }
  }
}

void LazyQueue::wake() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return;
  round_due_ = true;
  changed_.notify_all();
}

bool LazyQueue::contains(const assl::Path& partition) const {
  const std::lock_guard lock(mutex_);
  return waiting_.contains(key_of(partition));
}

void LazyQueue::remove(const assl::Path& partition) { update({{key_of(partition), std::nullopt}}); }

std::optional<std::vector<assl::Path>> LazyQueue::next_round() {
  std::unique_lock lock(mutex_);
  in_round_ = false;
  changed_.notify_all();
  changed_.wait(lock, [&] { return round_due_ || closed_; });
  if (closed_) return std::nullopt;
  round_due_ = false;
  in_round_ = true;
  std::vector<assl::Path> round;
  round.reserve(waiting_.size());
  for (const auto& [key, partition] : waiting_) round.push_back(partition);
  return round;
}

void LazyQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

void LazyQueue::wait_until_idle(const Job& job) {
  std::unique_lock lock(mutex_);
  while ((round_due_ || in_round_) && !job.cancellation.cancelled()) {
    changed_.wait_for(lock, std::chrono::milliseconds(50));
  }
}

}  // namespace ck::engine
